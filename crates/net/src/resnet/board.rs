//! A batch of positions on a device, as the `resnet` architecture reads them.
//!
//! Activations are channels-last throughout, which both oneDNN and tensor cores prefer.

use std::ops::Deref;

use tch::{Device, Kind, Tensor};
use vibria_model::{Grid, GridBatch};

use crate::convert::upload;

/// Added to the cells that are off the board, so that the next ReLU clears them. It is finite in f16.
const OFF_BOARD: f32 = -3e4;

/// A tensor whose clones share its numbers. Threads cannot share a tensor, but each can have a clone.
pub(super) struct Shared(pub Tensor);

impl Clone for Shared {
    fn clone(&self) -> Self {
        Self(self.0.shallow_clone())
    }
}

impl Deref for Shared {
    type Target = Tensor;

    fn deref(&self) -> &Tensor {
        &self.0
    }
}

/// The constants of one board on one device.
#[derive(Clone)]
pub(super) struct Board {
    pub grid: Grid,
    /// What the tower computes in.
    pub kind: Kind,
    pub device: Device,
    /// For each cell and channel, 0 or `OFF_BOARD`; none if every cell is on the board.
    pub edge: Option<Shared>,
    pub cells_on_board: f64,
    bit_masks: Shared,
}

/// A batch as the host has it ready. Planes stay packed, eight to a byte.
pub(super) struct PackedBatch {
    positions: usize,
    bytes: Vec<u8>,
    /// The row of every move's origin, then of every destination, then of every kind. A cell has two rows.
    move_rows: Vec<i32>,
}

impl PackedBatch {
    pub fn new(batch: &GridBatch, grid: Grid) -> Self {
        let mut move_rows = vec![0; 3 * batch.moves().len()];
        let (origins, rest) = move_rows.split_at_mut(batch.moves().len());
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
        Self { positions: batch.len(), bytes: batch.planes().to_vec(), move_rows }
    }

    /// Some batches one after another, and then empty boards up to this many `positions`.
    pub fn joined(batches: &[&Self], grid: Grid, positions: usize) -> Self {
        let mut bytes = Vec::with_capacity(positions * grid.position_bytes());
        let mut origins = Vec::new();
        let mut destinations = Vec::new();
        let mut kinds = Vec::new();
        let mut base = 0;
        for batch in batches {
            let (own_origins, rest) = batch.move_rows.split_at(batch.move_count());
            let (own_destinations, own_kinds) = rest.split_at(batch.move_count());
            bytes.extend_from_slice(&batch.bytes);
            origins.extend(own_origins.iter().map(|row| base + row));
            destinations.extend(own_destinations.iter().map(|row| base + row));
            kinds.extend_from_slice(own_kinds);
            base += (2 * batch.positions * grid.cell_count()) as i32;
        }
        bytes.resize(positions * grid.position_bytes(), 0);
        Self { positions, bytes, move_rows: [origins, destinations, kinds].concat() }
    }

    pub fn positions(&self) -> usize {
        self.positions
    }

    pub fn move_count(&self) -> usize {
        self.move_rows.len() / 3
    }
}

impl Board {
    pub fn new(grid: Grid, channels: usize, device: Device, kind: Kind) -> Self {
        let mut edge = Vec::new();
        let mut cells_on_board = 0;
        for cell in 0..grid.cell_count() {
            cells_on_board += usize::from(grid.is_on_board(cell));
            edge.resize(edge.len() + channels, if grid.is_on_board(cell) { 0.0 } else { OFF_BOARD });
        }
        let bit_masks = Shared(upload(&[1u8, 2, 4, 8, 16, 32, 64, 128], device));
        let mut board =
            Self { grid, kind, device, edge: None, cells_on_board: cells_on_board as f64, bit_masks };
        if cells_on_board < grid.cell_count() {
            board.edge = Some(Shared(board.image(&upload(&edge, device).to_kind(kind), channels as i64)));
        }
        board
    }

    /// From a row of channels for each cell to libtorch's order of dimensions, without moving a number.
    pub fn image(&self, rows: &Tensor, channels: i64) -> Tensor {
        rows.view([-1, self.grid.rows as i64, self.grid.columns as i64, channels]).permute([0, 3, 1, 2])
    }

    /// A batch's planes as an image, and the three lists of its moves' rows.
    pub fn upload(&self, batch: &PackedBatch) -> (Tensor, Tensor) {
        let bytes = upload(&batch.bytes, self.device);
        let move_rows = upload(&batch.move_rows, self.device).view([3, batch.move_count() as i64]);
        let bits = bytes.unsqueeze(1).bitwise_and_tensor(&self.bit_masks);
        let planes = bits.ne_scalar_out(&Tensor::empty(bits.size(), (self.kind, self.device)), 0);
        (self.image(&planes, self.grid.planes as i64), move_rows)
    }

    /// Kernels of (…, outputs, taps, inputs) as squares of 3 × 3. A hexagon's two corners get zeros.
    pub fn square_kernels(&self, kernels: &Tensor) -> Tensor {
        let corners = (9 - self.grid.kernel_size() as i64) / 2;
        let padded = kernels.to_kind(self.kind).constant_pad_nd([0, 0, corners, corners]).contiguous();
        padded.unflatten(-2, [3, 3]).movedim([-1], [-3])
    }

    /// The stem's learned offset for each cell and channel, as an image that also has the edge.
    pub fn place(&self, rows: &Tensor) -> Tensor {
        let image = self.image(&rows.to_kind(self.kind), rows.size()[1]);
        match &self.edge {
            Some(edge) => image + &edge.0,
            None => image,
        }
    }
}

/// Positions × cells × channels.
pub(super) fn by_cell(image: &Tensor) -> Tensor {
    image.permute([0, 2, 3, 1]).flatten(1, 2)
}

/// A convolution that keeps the board's size.
pub(super) fn convolve(input: &Tensor, kernel: &Tensor, bias: Option<&Tensor>) -> Tensor {
    input.conv2d(kernel, bias, [1, 1], [1, 1], [1, 1], 1)
}
