import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import vibria

ROOT = Path(__file__).parents[2]
TOLERANCE = 0.001
SHORT_RUN = (
    "--run run --iterations 1 --threads 1 --set selfplay.games_per_iteration=4 --set selfplay.simulations=2 "
    "--set selfplay.most_plies=30 --set replay.least_positions=1 --set training.batch_size=16 --set training.reuse=4 "
    "--set optimiser.warmup_steps=0 --set optimiser.averaged_steps=1 --set net.blocks=2 --set net.channels=16 "
    "--set net.precision=f32 --set gate.work_share=0 --set gate.most_openings=1 --set gate.simulations=1"
)
LATEST = "run/checkpoints/latest.safetensors"


def onnx_outputs(path, games):
    session = onnxruntime.InferenceSession(path)
    about = session.get_modelmeta().custom_metadata_map
    encoder = vibria.Encoder(about["game"], about["inputs"], int(about["encoding_version"]))
    return session.run(["value", "policy"], encoder.encode(games))


def check_outputs(path, games, opinion_of):
    for game, value, policy in zip(games, *onnx_outputs(path, games), strict=True):
        our_value, our_policy = opinion_of(game)
        expected = [our_policy[move] for move in game.legal_moves()]
        assert value == pytest.approx(our_value, abs=TOLERANCE)
        assert policy.tolist() == pytest.approx(expected + [0] * (len(policy) - len(expected)), abs=TOLERANCE)


@pytest.mark.parametrize("name", vibria.GAMES)
def test_onnx_runtime_agrees_with_each_shipped_net(name, run, random_games):
    Path("net.safetensors").symlink_to(ROOT / f"checkpoints/{name}.safetensors")
    run("export-net net.safetensors net.onnx")
    check_outputs("net.onnx", random_games(name, 30), vibria.Net(name).evaluate)


@pytest.mark.parametrize("name", ["connect4", "mini-hexchess"])
@pytest.mark.parametrize("architecture", ["sparse", "nnue", "resnet", "muzero"])
def test_onnx_runtime_agrees_with_the_program_in_every_architecture(name, architecture, run, random_games):
    run(f"train {name} {SHORT_RUN} --set net.architecture={architecture}")
    run(f"export-net {LATEST} net.onnx")

    def opinion_of(game):
        player = f"net:{LATEST},nodes=1,temperature=1,history=0,precision=f32"
        table = json.loads(run(f"analyse {name} {player} --json --position", game.position))
        return table["net"]["value"], {row["move"]: row["prior"] for row in table["moves"]}

    check_outputs("net.onnx", random_games(name, 3), opinion_of)


def test_a_resnet_is_refused_with_the_way_to_run_it(run):
    run("train tictactoe --run run --iterations 0 --preset resnet")
    with pytest.raises(ValueError, match="export-net"):
        vibria.Net("tictactoe", "run")


def test_a_runs_arrays_are_its_games_with_their_targets(run):
    run("train connect4 --run run --iterations 2 --threads 1 --set selfplay.random_plies=0 --set gate.work_share=0")
    run("export-games run games.npz --last 300")
    data = dict(np.load("games.npz"))
    for name, array in vibria.read_games("run", last=300).items():
        assert np.array_equal(data[name], array)
    assert np.unique(data["games"]).tolist() == list(range(212, 512))
    assert np.allclose(data["policies"].sum(1), 1, atol=0.01)

    game = vibria.Game("connect4")
    rows = np.flatnonzero(data["games"] == 400)
    for row in rows:
        assert np.array_equal(vibria.Encoder("connect4").encode(game)["planes"][0], data["planes"][row])
        game.play(str(data["move_codes"][row, data["played"][row]] + 1))
    assert data["values"][rows].tolist() == [game.result() * (-1) ** ply for ply in data["plies"][rows]]

    features = vibria.read_games("run", 300, vibria.Net("connect4").encoder)
    assert features["move_features"].shape[:2] == data["policies"].shape

    subprocess.run([sys.executable, ROOT / "python/examples/plot_run.py", "run", "run.png"], check=True)
    assert Path("run.png").read_bytes().startswith(b"\x89PNG")
