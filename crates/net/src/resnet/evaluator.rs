use std::sync::{Mutex, PoisonError};

use tch::{Kind, Tensor};
use vibria_model::{BatchedNet, Encoding, EvaluationError, Evaluations, GridBatch, Pending, Weights};

use super::tower::{Board, Named, Norm, Tower};
use crate::convert::{to_torch, values_of};
use crate::device::keep_freed_memory;
use crate::{Device, Precision, set_threads};

/// A residual net on one device, with its batch norms folded away. Its weights never change.
///
/// On the CPU a batch is computed by the thread that submits it, alone.
pub(super) struct ResnetEvaluator {
    /// Tensors cannot be shared between threads, but their storage can. So each caller takes a set of
    /// handles to the one copy of the weights, and no lock is held while it computes.
    original: Mutex<(Board, Tower)>,
    encoding: Encoding,
    device: Device,
}

impl ResnetEvaluator {
    /// Copies the net to the device.
    pub fn new(weights: &Weights, device: Device, precision: Precision) -> Result<Self, EvaluationError> {
        keep_freed_memory();
        let original = device.attempt(|| {
            let on_device = |(name, tensor): (&String, _)| (name.clone(), to_torch(tensor, device.0));
            let named: Named = weights.tensors().iter().map(on_device).collect();
            let board = Board::new(weights.encoding().grid(), device.0, precision.kind(device));
            let tower = Tower::new(&named, &board, Norm::Folded);
            Mutex::new((board, tower))
        })?;
        Ok(Self { original, encoding: weights.encoding(), device })
    }
}

impl BatchedNet for ResnetEvaluator {
    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn submit(&self, batch: &GridBatch) -> Result<Pending, EvaluationError> {
        set_threads(1);
        let device = self.device;
        let positions = batch.len();
        let (board, tower) = {
            let original = self.original.lock().unwrap_or_else(PoisonError::into_inner);
            (original.0.share(), original.1.share())
        };
        // One tensor comes back, since each copy from a GPU waits for it.
        let outputs = device.attempt(|| {
            let heads = tower.forward(&board, batch, padded(positions));
            Tensor::cat(&[heads.value.narrow(1, 0, 3).softmax(1, Kind::Float).view([-1]), heads.policy], 0)
        })?;
        Ok(Box::new(move || Evaluations::new(positions, device.attempt(|| values_of(&outputs))?)))
    }
}

/// Rounds a batch's size up to one of four in each doubling, as libtorch plans afresh for every new size.
fn padded(positions: usize) -> usize {
    positions.next_multiple_of((positions.next_power_of_two() / 8).max(1))
}
