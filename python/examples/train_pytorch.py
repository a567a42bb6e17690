"""Trains a small PyTorch net on a run's newest games: python train_pytorch.py RUN [GAMES]."""

import sys

import torch
from torch import Tensor, nn

import vibria

CHANNELS = 32
BATCH_SIZE = 256
EPOCHS = 3
HELD_OUT_SHARE = 0.1
NO_MOVE = -1e9


class Net(nn.Module):
    """A value, and a logit for each move from what the tower makes of its origin and its destination."""

    def __init__(self, planes: int, cells: int) -> None:
        super().__init__()
        self.tower = nn.Sequential(
            nn.Conv2d(planes, CHANNELS, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1),
            nn.ReLU(),
        )
        self.value = nn.Linear(CHANNELS * cells, 1)
        self.ends = nn.Conv2d(CHANNELS, 2, 1)

    def forward(self, planes: Tensor, moves: Tensor) -> tuple[Tensor, Tensor]:
        image = self.tower(planes.float())
        value = self.value(image.flatten(1)).squeeze(1).tanh()
        origins_and_destinations = moves[:, :, :2].clamp(min=0).long().transpose(1, 2)
        logits = self.ends(image).flatten(2).gather(2, origins_and_destinations).sum(1)
        return value, logits.masked_fill(moves[:, :, 0] < 0, NO_MOVE)


def main() -> None:
    last = int(sys.argv[2]) if len(sys.argv) > 2 else 2000
    data = {name: torch.from_numpy(array) for name, array in vibria.read_games(sys.argv[1], last).items()}
    count, planes, rows, columns = data["planes"].shape
    net = Net(planes, rows * columns)
    optimiser = torch.optim.AdamW(net.parameters(), lr=0.002)

    def losses(batch: Tensor) -> Tensor:
        value, logits = net(data["planes"][batch], data["moves"][batch])
        value_loss = nn.functional.mse_loss(value, data["values"][batch])
        return torch.stack([value_loss, nn.functional.cross_entropy(logits, data["policies"][batch])])

    # A game's rows lie together, so the last rows are of games that the net never learns from.
    first_held_out = int((1 - HELD_OUT_SHARE) * count)
    for epoch in range(1, EPOCHS + 1):
        for batch in torch.randperm(first_held_out).split(BATCH_SIZE):
            optimiser.zero_grad()
            torch.autograd.backward(losses(batch).sum())
            optimiser.step()
        with torch.no_grad():
            held_out = [losses(batch) for batch in torch.arange(first_held_out, count).split(BATCH_SIZE)]
        value_loss, policy_loss = torch.stack(held_out).mean(0).tolist()
        print(f"epoch {epoch}: held-out value loss {value_loss:.3f}, policy loss {policy_loss:.3f}")


if __name__ == "__main__":
    main()
