//! The forward pass of the `resnet` architecture. `vibria_model` gives its formulas.
//!
//! Activations are channels-last throughout, which both oneDNN and tensor cores prefer. The tower may run in
//! bf16; the heads are always f32.

use std::collections::BTreeMap;

use tch::{Device, Kind, Tensor};
use vibria_model::{Grid, GridBatch};

use crate::convert::upload;

const NORM_EPSILON: f64 = 1e-5;
const NORM_MOMENTUM: f64 = 0.05;
/// Added to the cells that are off the board, so that the next ReLU clears them.
const OFF_BOARD: f32 = -1e30;

pub(super) type Named = BTreeMap<String, Tensor>;

/// What the batch norms do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Norm {
    /// They use the batch's statistics, and update the running ones.
    Training,
    /// They use the running statistics.
    Frozen,
    /// They are multiplied into the kernels beforehand, and cost nothing.
    Folded,
}

/// The constants of one board on one device.
pub(super) struct Board {
    grid: Grid,
    kind: Kind,
    /// Row `n` holds the bits of the byte `n`, so that planes cross to the device packed.
    bits: Tensor,
    /// For each cell, 0 or `OFF_BOARD`; none if every cell is on the board.
    edge: Option<Tensor>,
    cells_on_board: f64,
}

impl Board {
    pub fn new(grid: Grid, device: Device, kind: Kind) -> Self {
        let bits: Vec<f32> = (0..256 * 8).map(|place| ((place / 8) >> (place % 8) & 1) as f32).collect();
        let edge: Vec<f32> =
            (0..grid.cell_count()).map(|cell| if grid.is_on_board(cell) { 0.0 } else { OFF_BOARD }).collect();
        let cells_on_board = edge.iter().filter(|&&offset| offset == 0.0).count();
        Self {
            grid,
            kind,
            bits: upload(&bits, device).view([256, 8]).to_kind(kind),
            edge: if cells_on_board < edge.len() { Some(upload(&edge, device).view([-1, 1])) } else { None },
            cells_on_board: cells_on_board as f64,
        }
    }

    pub fn share(&self) -> Self {
        Self { bits: self.bits.shallow_clone(), edge: share(&self.edge), ..*self }
    }

    /// From a row of channels for each cell to libtorch's order of dimensions, without moving a number.
    fn image(&self, rows: &Tensor, channels: i64) -> Tensor {
        rows.view([-1, self.grid.rows as i64, self.grid.columns as i64, channels]).permute([0, 3, 1, 2])
    }
}

struct Convolution {
    kernel: Tensor,
    bias: Option<Tensor>,
    /// Scale, shift, mean and variance.
    norm: Option<[Tensor; 4]>,
    /// Added last, and different from cell to cell.
    offset: Option<Tensor>,
}

impl Convolution {
    fn new(named: &Named, name: &str, offset: Option<&Tensor>, board: &Board, norm: Norm) -> Self {
        let part = |part: &str| named[&format!("{name}.{part}")].shallow_clone();
        let mut kernel = part("kernel");
        let mut offset = offset.map(Tensor::shallow_clone);
        let mut bias = None;
        let mut statistics = Some(["scale", "shift", "mean", "variance"].map(part));
        if norm == Norm::Folded
            && let Some([scale, shift, mean, variance]) = statistics.take()
        {
            let factor = scale * (variance + NORM_EPSILON).rsqrt();
            kernel = kernel.g_mul(&factor.view([-1, 1, 1]));
            let shift = shift - mean * factor;
            match &mut offset {
                Some(offset) => *offset = &*offset + shift,
                None => bias = Some(shift.to_kind(board.kind)),
            }
        }
        let outputs = kernel.size()[0];
        let corners = (9 - board.grid.kernel_size() as i64) / 2;
        let square = kernel.to_kind(board.kind).constant_pad_nd([0, 0, corners, corners]).contiguous();
        let spread = |offset: Tensor| offset.expand([-1, outputs], false).contiguous().to_kind(board.kind);
        Self {
            kernel: square.view([outputs, 3, 3, -1]).permute([0, 3, 1, 2]),
            bias,
            norm: statistics,
            offset: offset.map(|offset| board.image(&spread(offset), outputs)),
        }
    }

    fn share(&self) -> Self {
        Self {
            kernel: self.kernel.shallow_clone(),
            bias: share(&self.bias),
            norm: self.norm.as_ref().map(share_all),
            offset: share(&self.offset),
        }
    }

    fn apply(&self, input: &Tensor, norm: Norm) -> Tensor {
        let mut output = input.conv2d(&self.kernel, self.bias.as_ref(), [1, 1], [1, 1], [1, 1], 1);
        if let Some(parts) = &self.norm {
            let [scale, shift, mean, variance] = parts.each_ref().map(Some);
            let is_training = norm == Norm::Training;
            output = output.batch_norm(
                scale,
                shift,
                mean,
                variance,
                is_training,
                NORM_MOMENTUM,
                NORM_EPSILON,
                true,
            );
        }
        if let Some(offset) = &self.offset {
            output += offset;
        }
        output
    }
}

struct Block {
    first: Convolution,
    second: Convolution,
    pool: Option<Tensor>,
}

/// A net's tensors, laid out for computing. Gradients flow back to the named tensors that it was made from.
pub(super) struct Tower {
    stem: Convolution,
    blocks: Vec<Block>,
    value: [Tensor; 4],
    policy: [Tensor; 3],
    norm: Norm,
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

impl Tower {
    pub fn new(named: &Named, board: &Board, norm: Norm) -> Self {
        let get = |name: &str| named[name].shallow_clone();
        let convolution = |name: String| Convolution::new(named, &name, board.edge.as_ref(), board, norm);
        let blocks = (0..).take_while(|block| named.contains_key(&format!("block{block}.first.kernel"))).map(
            |block| Block {
                first: convolution(format!("block{block}.first")),
                second: convolution(format!("block{block}.second")),
                pool: named.get(&format!("block{block}.pool")).map(Tensor::shallow_clone),
            },
        );
        let place = match &board.edge {
            Some(edge) => get("place") + edge,
            None => get("place"),
        };
        Self {
            stem: Convolution::new(named, "stem", Some(&place), board, norm),
            blocks: blocks.collect(),
            value: ["value.hidden", "value.hidden_bias", "value.head", "value.bias"].map(get),
            policy: [get("policy.ends").to_kind(board.kind), get("policy.kind"), get("policy.head")],
            norm,
        }
    }

    /// Other handles to the same numbers.
    pub fn share(&self) -> Self {
        let block = |block: &Block| Block {
            first: block.first.share(),
            second: block.second.share(),
            pool: share(&block.pool),
        };
        Self {
            stem: self.stem.share(),
            blocks: self.blocks.iter().map(block).collect(),
            value: share_all(&self.value),
            policy: share_all(&self.policy),
            norm: self.norm,
        }
    }

    /// Computes `padded_len` positions, of which those beyond the batch's are empty boards.
    pub fn forward(&self, board: &Board, batch: &GridBatch, padded_len: usize) -> Heads {
        let device = board.bits.device();
        let padding = (padded_len - batch.len()) * board.grid.position_bytes();
        let rows = upload(&move_rows(batch, board.grid), device).view([3, -1]);
        let bytes = upload(batch.planes(), device).to_kind(Kind::Int).constant_pad_nd([0, padding as i64]);
        let planes =
            board.image(&Tensor::embedding(&board.bits, &bytes, -1, false, false), board.grid.planes as i64);

        let mut x = self.stem.apply(&planes, self.norm).relu_();
        for block in &self.blocks {
            let hidden = block.first.apply(&x, self.norm).relu_();
            let mut sum = block.second.apply(&hidden, self.norm);
            if let Some(weights) = &block.pool {
                let bias = pool(&hidden, board).linear(weights, None::<Tensor>).to_kind(board.kind);
                sum += bias.view([padded_len as i64, -1, 1, 1]);
            }
            sum += x;
            x = sum.relu_();
        }

        let [hidden, hidden_bias, head, bias] = &self.value;
        let pooled = pool(&x, board);
        let value_sums = pooled.linear(hidden, Some(hidden_bias));
        let value_hidden = value_sums.relu();
        let value = value_hidden.linear(head, Some(bias)).narrow(0, 0, batch.len() as i64);
        let [ends, kinds, head] = &self.policy;
        let ends = by_cell(&x).linear(ends, None::<Tensor>).to_kind(Kind::Float).view([-1, head.size()[0]]);
        let mut moves = kinds.index_select(0, &rows.get(2));
        moves += ends.index_select(0, &rows.get(0));
        moves += ends.index_select(0, &rows.get(1));
        let policy = moves.relu_().mv(head);
        Heads { value, policy, value_sums, hidden_layers: vec![pooled, value_hidden, moves] }
    }
}

fn share(tensor: &Option<Tensor>) -> Option<Tensor> {
    tensor.as_ref().map(Tensor::shallow_clone)
}

fn share_all<const N: usize>(tensors: &[Tensor; N]) -> [Tensor; N] {
    tensors.each_ref().map(Tensor::shallow_clone)
}

/// Positions × cells × channels.
fn by_cell(image: &Tensor) -> Tensor {
    image.permute([0, 2, 3, 1]).flatten(1, 2)
}

/// Each channel's mean and maximum. Cells off the board hold 0 and none holds less, so they do not count.
fn pool(image: &Tensor, board: &Board) -> Tensor {
    let cells = by_cell(image);
    let mean = cells.sum_dim_intlist(1, false, None).to_kind(Kind::Float) / board.cells_on_board;
    Tensor::cat(&[mean, cells.amax(1, false).to_kind(Kind::Float)], 1)
}

/// The row of every move's origin, then of every destination, then of every kind. A cell has two rows.
fn move_rows(batch: &GridBatch, grid: Grid) -> Vec<i32> {
    let mut rows = vec![0; 3 * batch.moves().len()];
    let (origins, rest) = rows.split_at_mut(batch.moves().len());
    let (destinations, kinds) = rest.split_at_mut(origins.len());
    let mut first = 0;
    for (position, &count) in batch.move_counts().iter().enumerate() {
        let base = (2 * position * grid.cell_count()) as i32;
        for (index, address) in batch.moves().iter().enumerate().skip(first).take(count) {
            origins[index] = base + 2 * i32::from(address.origin);
            destinations[index] = base + 2 * i32::from(address.destination) + 1;
            kinds[index] = address.kind.into();
        }
        first += count;
    }
    rows
}
