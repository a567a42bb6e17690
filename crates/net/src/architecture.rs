//! The architectures in libtorch. Each is one module here and one in `vibria_model`, and joins [`ARCHITECTURES`].

use std::sync::Arc;

use tch::Tensor;
use vibria_model::{BatchedNet, EvaluationError, Net, Tensors, Weights};

use crate::adam::Step;
use crate::loss::Prediction;
use crate::{Batch, Device, NetError, Precision, muzero, nnue, resnet, sparse};

const ARCHITECTURES: &[TorchArchitecture] =
    &[nnue::ARCHITECTURE, sparse::ARCHITECTURE, resnet::ARCHITECTURE, muzero::ARCHITECTURE];

/// Makes a net to train from its weights and a saved optimiser, which is empty for a fresh start.
type NewTrainable = fn(&Weights, &Tensors, Device, Precision) -> Result<Box<dyn Trainable>, NetError>;
type NewBatched = fn(&Weights, Device, Precision) -> Result<Arc<dyn BatchedNet>, EvaluationError>;

pub(crate) struct TorchArchitecture {
    pub of: &'static dyn vibria_model::Architecture,
    pub trainable: NewTrainable,
    /// None for an architecture that is evaluated inline.
    pub batched: Option<NewBatched>,
}

impl TorchArchitecture {
    pub fn of(weights: &Weights) -> &'static Self {
        let wanted = weights.spec().architecture;
        ARCHITECTURES.iter().find(|known| known.of == wanted).expect("every architecture can be trained")
    }
}

/// A net in training, with its optimiser's moments.
pub(crate) trait Trainable: Send {
    /// Changes nothing, not even a batch norm's statistics.
    fn predict(&self, batch: &Batch) -> Prediction;
    /// Gives its [losses](crate::loss::LossTensors::stacked) without waiting for the device.
    fn learn(&mut self, batch: &Batch, step: Step<'_>) -> Tensor;
    fn tensors(&self) -> Tensors;
    fn optimiser(&self) -> Tensors;
}

/// Makes a net ready to play. One that is evaluated inline has no use for the device.
pub fn to_device(weights: &Weights, device: Device, precision: Precision) -> Result<Net, EvaluationError> {
    match TorchArchitecture::of(weights).batched {
        Some(new_batched) => new_batched(weights, device, precision).map(Net::Batched),
        None => Ok(Net::Inline(weights.inline_net().expect("a net that is not batched is inline"))),
    }
}
