use std::sync::{Mutex, PoisonError};

use vibria_mcts::softmax;
use vibria_model::{BatchedNet, Encoding, EvaluationError, Evaluations, GridBatch, Pending, Weights};

use super::board::{Board, PackedBatch};
use super::folded::FoldedNet;
use super::tower::Named;
use crate::convert::{to_torch, values_of};
use crate::execution::keep_freed_memory;
use crate::{Device, Precision, set_threads};

/// A GPU takes no longer for this many positions than for one.
const MIN_GPU_BATCH: usize = 64;

/// A residual net that is ready to play on one device. On the CPU a batch is computed by the thread that submits it.
pub(super) struct ResnetEvaluator {
    /// Each batch takes a clone, so no lock is held while it is computed.
    net: Mutex<FoldedNet>,
    encoding: Encoding,
    device: Device,
}

impl ResnetEvaluator {
    /// Copies the net to the device.
    pub fn new(weights: &Weights, device: Device, precision: Precision) -> Result<Self, EvaluationError> {
        keep_freed_memory();
        let size = weights.spec().size;
        let grid = weights.encoding().grid();
        let mut net = device.attempt(|| {
            let on_device = |(name, tensor): (&String, _)| (name.clone(), to_torch(tensor, device.0));
            let named: Named = weights.tensors().iter().map(on_device).collect();
            let board = Board::new(grid, size.channels, device.0, precision.kind_in_play(device));
            FoldedNet::new(&named, board, size.blocks)
        })?;
        if net.is_fused {
            // cuDNN does not have a fused kernel for every card, precision and shape.
            let trial = net.clone();
            let empty_boards = PackedBatch::new(&GridBatch::default(), grid, MIN_GPU_BATCH);
            net.is_fused = device.compute(move || trial.try_convolutions(&empty_boards)).is_ok();
        }
        Ok(Self { net: Mutex::new(net), encoding: weights.encoding(), device })
    }

    /// Rounds a batch's size up to one of four in each doubling, as libtorch plans afresh for every new size.
    fn padded(&self, positions: usize) -> usize {
        let positions = if self.device.is_gpu() { positions.max(MIN_GPU_BATCH) } else { positions };
        positions.next_multiple_of((positions.next_power_of_two() / 8).max(1))
    }
}

impl BatchedNet for ResnetEvaluator {
    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn submit(&self, batch: &GridBatch) -> Result<Pending, EvaluationError> {
        set_threads(1);
        let positions = batch.len();
        let packed = PackedBatch::new(batch, self.encoding.grid(), self.padded(positions));
        let net = self.net.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let logits = self.device.begin(move || values_of(&net.forward(&packed, positions)));
        Ok(Box::new(move || {
            let mut numbers = logits()?;
            for chances in numbers[..3 * positions].chunks_exact_mut(3) {
                softmax(chances, 1.0);
            }
            Evaluations::new(positions, numbers)
        }))
    }
}
