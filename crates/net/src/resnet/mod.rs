//! The `resnet` architecture in libtorch: learning here, and batched evaluation beside it.

mod evaluator;
#[cfg(test)]
mod tests;
mod tower;

use tch::{Device, Kind, Tensor};
use vibria_model::{CheckpointError, ResnetWeights, Tensors, Weights};

pub use self::evaluator::ResnetEvaluator;
use self::tower::{Board, Named, Norm, Tower};
use crate::adam::Moments;
use crate::convert::{to_plain, to_torch, upload};
use crate::learner::Trainable;
use crate::loss::{LossTensors, Prediction};
use crate::{Batch, NetError, OptimiserSettings};

pub(crate) struct Resnet {
    template: ResnetWeights,
    board: Board,
    /// Every parameter, end to end in order of name. A step then launches a dozen kernels, not hundreds.
    all: Tensor,
    /// The parameters, as views of `all`, and the running statistics.
    named: Named,
    moments: Moments,
}

impl Resnet {
    pub fn new(
        weights: &ResnetWeights,
        optimiser: &Tensors,
        device: Device,
        kind: Kind,
    ) -> Result<Self, NetError> {
        let parameters = weights.tensors().iter().filter(|(name, _)| !ResnetWeights::is_statistic(name));
        let values: Vec<f32> = parameters.flat_map(|(_, tensor)| tensor.values()).copied().collect();
        let all = upload(&values, device);
        let mut start = 0;
        let named = weights.tensors().iter().map(|(name, tensor)| {
            if ResnetWeights::is_statistic(name) {
                return (name.clone(), to_torch(tensor, device));
            }
            let shape: Vec<i64> = tensor.shape().iter().map(|&length| length as i64).collect();
            let view = all.narrow(0, start, tensor.values().len() as i64).view(shape.as_slice());
            start += tensor.values().len() as i64;
            (name.clone(), view.detach().set_requires_grad(true))
        });
        Ok(Self {
            template: weights.clone(),
            board: Board::new(weights.grid(), device, kind),
            named: named.collect(),
            moments: Moments::restore("all", &all, optimiser)?,
            all,
        })
    }

    fn forward(&self, batch: &Batch, norm: Norm) -> Prediction {
        let heads =
            Tower::new(&self.named, &self.board, norm).forward(&self.board, batch.grid(), batch.len());
        Prediction::new(batch, &heads.value.narrow(1, 0, 3), &heads.policy, Some(heads.value.select(1, 3)))
    }
}

impl Trainable for Resnet {
    fn predict(&self, batch: &Batch) -> Prediction {
        self.forward(batch, Norm::Frozen)
    }

    fn learn(&mut self, batch: &Batch, step: u64, rate: f64, settings: &OptimiserSettings) -> LossTensors {
        let losses = self.forward(batch, Norm::Training).losses(batch);
        let main = &losses.value + &losses.policy * settings.policy_gradient_share;
        let total = losses.moves_left.iter().fold(main, |sum, loss| sum + loss * settings.moves_left_share);
        let parameters: Vec<_> = self.named.values().filter(|tensor| tensor.requires_grad()).collect();
        let gradients = Tensor::run_backward(&[total], &parameters, false, false);
        let gradient = Tensor::cat(&gradients.iter().map(|part| part.reshape([-1])).collect::<Vec<_>>(), 0);
        self.moments.update(&self.all, gradient, step, rate, settings);
        losses
    }

    fn weights(&self) -> Result<Weights, CheckpointError> {
        let tensors = self.named.iter().map(|(name, tensor)| (name.clone(), to_plain(tensor)));
        self.template.with_tensors(tensors.collect()).map(Weights::Resnet)
    }

    fn optimiser(&self) -> Tensors {
        let mut saved = Tensors::new();
        self.moments.save(&mut saved);
        saved
    }
}
