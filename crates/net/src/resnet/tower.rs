//! The forward pass of the `resnet` architecture in learning. `vibria_model` gives its formulas.
//!
//! The tower may run in bf16; the heads are always f32.

use tch::{Kind, Tensor};
use vibria_model::resnet::NORM_EPSILON;

use super::board::{Board, PackedBatch, by_cell, convolve};
use crate::parameters::Named;

const NORM_MOMENTUM: f64 = 0.05;

/// What the batch norms do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Norm {
    /// They use the batch's statistics, and update the running ones.
    Training,
    /// They use the running statistics.
    Frozen,
}

/// A net's tensors on a board. Gradients flow back to them.
pub(super) struct Tower<'a> {
    pub named: &'a Named,
    pub board: &'a Board,
    pub blocks: usize,
    pub norm: Norm,
}

/// Raw outputs.
pub(super) struct Heads {
    /// For each position, the logits of a win, a draw and a loss, then ln(1 + the plies left).
    pub value: Tensor,
    /// A logit for each move.
    pub policy: Tensor,
    /// The value head's hidden layer before its ReLU.
    pub value_sums: Tensor,
    /// The tower's pooled output, and the hidden layer of each head.
    pub hidden_layers: Vec<Tensor>,
}

impl Tower<'_> {
    pub fn forward(&self, batch: &PackedBatch) -> Heads {
        let Self { named, board, .. } = *self;
        let (planes, rows) = board.upload(batch);
        let x = self.body(&planes);

        let pooled = self.pool(&x);
        let value_sums = pooled.linear(&named["value.hidden"], Some(&named["value.hidden_bias"]));
        let value_hidden = value_sums.relu();
        let value = value_hidden.linear(&named["value.head"], Some(&named["value.bias"]));

        let head = &named["policy.head"];
        let ends = by_cell(&x).linear(&named["policy.ends"].to_kind(board.kind), None::<Tensor>);
        let ends = ends.to_kind(Kind::Float).view([-1, head.size()[0]]);
        let mut moves = named["policy.kind"].index_select(0, &rows.get(2));
        moves += ends.index_select(0, &rows.get(0));
        moves += ends.index_select(0, &rows.get(1));
        let policy = moves.relu_().mv(head);
        Heads { value, policy, value_sums, hidden_layers: vec![pooled, value_hidden, moves] }
    }

    fn body(&self, planes: &Tensor) -> Tensor {
        let Self { named, board, .. } = *self;
        let edge = board.edge.as_deref();
        let stem = board.square_kernels(&named["stem.kernel"]);
        let mut x = self.layer("stem", planes, &stem, Some(&board.place(&named["place"]))).relu_();
        for (block, [first, second]) in self.block_kernels().as_chunks().0.iter().enumerate() {
            let hidden = self.layer(&format!("block{block}.first"), &x, first, edge).relu_();
            let mut sum = self.layer(&format!("block{block}.second"), &hidden, second, edge);
            if let Some(weights) = named.get(&format!("block{block}.pool")) {
                let bias = self.pool(&hidden).linear(weights, None::<Tensor>).to_kind(board.kind);
                sum += bias.unsqueeze(2).unsqueeze(3);
            }
            sum += x;
            x = sum.relu_();
        }
        x
    }

    /// They are cast and padded together, in a few launches instead of several for each.
    fn block_kernels(&self) -> Vec<Tensor> {
        let mut kernels = Vec::new();
        for block in 0..self.blocks {
            kernels.push(&self.named[&format!("block{block}.first.kernel")]);
            kernels.push(&self.named[&format!("block{block}.second.kernel")]);
        }
        self.board.square_kernels(&Tensor::stack(&kernels, 0)).unbind(0)
    }

    /// A convolution, its batch norm, and an offset that differs from cell to cell.
    fn layer(&self, name: &str, input: &Tensor, kernel: &Tensor, offset: Option<&Tensor>) -> Tensor {
        let [scale, shift, mean, variance] =
            ["scale", "shift", "mean", "variance"].map(|part| Some(&self.named[&format!("{name}.{part}")]));
        let is_training = self.norm == Norm::Training;
        let sums = convolve(input, kernel, None);
        let mut output =
            sums.batch_norm(scale, shift, mean, variance, is_training, NORM_MOMENTUM, NORM_EPSILON, true);
        if let Some(offset) = offset {
            output += offset;
        }
        output
    }

    /// Each channel's mean and maximum. Cells off the board hold 0 and none holds less, so they do not count.
    fn pool(&self, image: &Tensor) -> Tensor {
        let cells = by_cell(image);
        let mean = cells.sum_dim_intlist(1, false, None).to_kind(Kind::Float) / self.board.cells_on_board;
        Tensor::cat(&[mean, cells.amax(1, false).to_kind(Kind::Float)], 1)
    }
}
