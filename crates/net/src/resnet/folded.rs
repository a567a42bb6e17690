//! The forward pass of the `resnet` architecture in play. A test holds it to the one in learning.
//!
//! A launch costs a GPU as much as a small layer does, so all that can be is worked out beforehand: each batch norm
//! is folded into its kernel, and cuDNN does a convolution, its sum and its ReLU in one launch.

use tch::{Kind, Tensor};
use vibria_model::resnet::NORM_EPSILON;

use super::board::{Board, PackedBatch, Shared, by_cell, convolve};
use crate::parameters::Named;

#[derive(Clone)]
struct Convolution {
    kernel: Shared,
    bias: Shared,
}

#[derive(Clone)]
struct Block {
    first: Convolution,
    second: Convolution,
    pool: Option<Shared>,
}

/// A net whose weights never change. Clones share them.
#[derive(Clone)]
pub(super) struct FoldedNet {
    pub board: Board,
    /// Whether cuDNN's fused convolutions are used.
    pub is_fused: bool,
    stem: Convolution,
    place: Shared,
    blocks: Vec<Block>,
    value: [Shared; 4],
    policy: [Shared; 3],
}

impl Convolution {
    fn new(named: &Named, name: &str, board: &Board) -> Self {
        let [kernel, scale, shift, mean, variance] =
            ["kernel", "scale", "shift", "mean", "variance"].map(|part| &named[&format!("{name}.{part}")]);
        let factor = scale * (variance + NORM_EPSILON).rsqrt();
        Self {
            kernel: Shared(board.square_kernels(&(kernel * factor.view([-1, 1, 1])))),
            bias: Shared((shift - mean * factor).to_kind(board.kind)),
        }
    }
}

impl FoldedNet {
    pub fn new(named: &Named, board: Board, block_count: usize) -> Self {
        let mut blocks = Vec::new();
        for block in 0..block_count {
            let pool = named.get(&format!("block{block}.pool"));
            blocks.push(Block {
                first: Convolution::new(named, &format!("block{block}.first"), &board),
                second: Convolution::new(named, &format!("block{block}.second"), &board),
                pool: pool.map(|weights| Shared(for_means_of_grid(weights, &board).to_kind(board.kind))),
            });
        }
        // Play has no use for the plies left.
        let chances = |name: &str| named[name].narrow(0, 0, 3);
        let value = [
            for_means_of_grid(&named["value.hidden"], &board),
            named["value.hidden_bias"].shallow_clone(),
            chances("value.head"),
            chances("value.bias"),
        ];
        let policy = [
            named["policy.ends"].to_kind(board.kind),
            named["policy.kind"].shallow_clone(),
            named["policy.head"].shallow_clone(),
        ];
        Self {
            is_fused: board.device.is_cuda(),
            stem: Convolution::new(named, "stem", &board),
            place: Shared(board.place(&named["place"])),
            blocks,
            value: value.map(Shared),
            policy: policy.map(Shared),
            board,
        }
    }

    /// The logits of a win, a draw and a loss for each of the first `positions`, and then the logit of every move.
    /// They are one tensor, since each copy from a GPU waits for it.
    pub fn forward(&self, batch: &PackedBatch, positions: usize) -> Tensor {
        let (planes, move_rows) = self.board.upload(batch);
        let x = self.body(&planes);
        let value_count = 3 * positions as i64;
        let move_count = move_rows.size()[1];
        let logits = Tensor::empty([value_count + move_count], (Kind::Float, self.board.device));
        self.write_value_logits(
            &x.narrow(0, 0, positions as i64),
            &logits.narrow(0, 0, value_count).view([-1, 3]),
        );
        self.write_policy_logits(&x, &move_rows, &logits.narrow(0, value_count, move_count));
        logits
    }

    /// Only the convolutions, to see whether they work.
    pub fn try_convolutions(&self, batch: &PackedBatch) {
        let _ = self.body(&self.board.upload(batch).0);
    }

    fn body(&self, planes: &Tensor) -> Tensor {
        let positions = planes.size()[0];
        let edge = self.board.edge.as_ref().map(|edge| self.for_each_position(edge, positions));
        let mut x = self.layer(&self.stem, planes, Some(&self.for_each_position(&self.place, positions)));
        for block in &self.blocks {
            let hidden = self.layer(&block.first, &x, edge.as_ref());
            if let Some(weights) = &block.pool {
                x += pool(&hidden).linear(weights, None::<Tensor>).view([positions, -1, 1, 1]);
            }
            if let Some(edge) = &self.board.edge {
                x += &edge.0;
            }
            x = self.layer(&block.second, &hidden, Some(&x));
        }
        x
    }

    /// cuDNN adds only a tensor of the output's own size.
    fn for_each_position(&self, image: &Tensor, positions: i64) -> Tensor {
        if !self.is_fused {
            return image.shallow_clone();
        }
        self.board.image(&by_cell(image).expand([positions, -1, -1], false).contiguous(), image.size()[1])
    }

    /// relu(convolution + addend).
    fn layer(&self, convolution: &Convolution, input: &Tensor, addend: Option<&Tensor>) -> Tensor {
        const ONES: [i64; 2] = [1, 1];
        let kernel = &convolution.kernel;
        let bias = Some(&convolution.bias.0);
        match (self.is_fused, addend) {
            (true, Some(addend)) => {
                input.cudnn_convolution_add_relu(kernel, addend, 1.0, bias, ONES, ONES, ONES, 1)
            }
            (true, None) => input.cudnn_convolution_relu(kernel, bias, ONES, ONES, ONES, 1),
            (false, Some(addend)) => convolve(input, kernel, bias).g_add_(addend).relu_(),
            (false, None) => convolve(input, kernel, bias).relu_(),
        }
    }

    fn write_value_logits(&self, x: &Tensor, logits: &Tensor) {
        let [hidden, hidden_bias, head, bias] = &self.value;
        let pooled = pool(x).to_kind(Kind::Float);
        let _ = bias.addmm_out(logits, &pooled.linear(hidden, Some(&hidden_bias.0)).relu_(), &head.tr());
    }

    fn write_policy_logits(&self, x: &Tensor, move_rows: &Tensor, logits: &Tensor) {
        let [ends, kinds, head] = &self.policy;
        let width = head.size()[0];
        let ends = by_cell(x).linear(ends, None::<Tensor>).view([-1, width]);
        let both_ends = ends.index_select(0, &move_rows.narrow(0, 0, 2).view([-1])).view([2, -1, width]);
        let mut moves = kinds.index_select(0, &move_rows.get(2));
        moves += both_ends.get(0);
        moves += both_ends.get(1);
        let _ = moves.relu_().mv_out(logits, head);
    }
}

/// Each channel's mean over the whole grid, and its maximum.
fn pool(image: &Tensor) -> Tensor {
    let cells = by_cell(image);
    let pooled = Tensor::empty([image.size()[0], 2, image.size()[1]], (image.kind(), image.device()));
    let _ = cells.mean_out(&pooled.select(1, 0), 1, false, None);
    let _ = cells.amax_out(&pooled.select(1, 1), 1, false);
    pooled.flatten(1, 2)
}

/// Turns the weights for means over the board into those for [`pool`]'s.
fn for_means_of_grid(weights: &Tensor, board: &Board) -> Tensor {
    let halves = weights.chunk(2, 1);
    let factor = board.grid.cell_count() as f64 / board.cells_on_board;
    Tensor::cat(&[&(&halves[0] * factor), &halves[1]], 1)
}
