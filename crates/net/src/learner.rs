use tch::{Kind, Tensor};
use vibria_model::{SparseShape, SparseWeights, Tensors};

use crate::adam::Moments;
use crate::convert::{to_plain, values_of};
use crate::device::keep_freed_memory;
use crate::sparse::{Pass, Sparse};
use crate::{Batch, Device, NetError, OptimiserSettings};

/// A net in training, with its optimiser.
pub struct Learner {
    net: Sparse,
    shape: SparseShape,
    moments: Vec<Moments>,
    settings: OptimiserSettings,
    device: tch::Device,
}

/// Means over a batch. Each loss is a Kullback–Leibler divergence from the target, so its best is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Losses {
    /// Of the win, draw and loss head.
    pub value: f64,
    /// Of the policy.
    pub policy: f64,
}

/// What libtorch makes of a batch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outputs {
    /// Three chances for each position: win, draw and loss.
    pub wdl: Vec<f32>,
    /// The probability of each move, position after position.
    pub policy: Vec<f32>,
}

impl Learner {
    /// Carries on from `weights` and a saved `optimiser`, which is empty for a fresh start.
    pub fn new(
        weights: &SparseWeights,
        optimiser: &Tensors,
        settings: OptimiserSettings,
        device: Device,
    ) -> Result<Self, NetError> {
        keep_freed_memory();
        let net = Sparse::new(weights, device.0);
        let named = SparseWeights::NAMES.into_iter().zip(&net.parameters);
        let moments = named
            .map(|(name, tensor)| Moments::restore(name, tensor, optimiser))
            .collect::<Result<_, _>>()?;
        Ok(Self { net, shape: weights.shape(), moments, settings, device: device.0 })
    }

    /// Takes the run's `step`-th step, counted from 1, at `rate_share` of the learning rate.
    pub fn train(&mut self, batch: &Batch, step: u64, rate_share: f64) -> Result<Losses, NetError> {
        let pass = self.net.forward(batch);
        let [value, policy] = self.divergences(batch, &pass);
        let losses = Losses { value: value.double_value(&[]), policy: policy.double_value(&[]) };
        if !(losses.value + losses.policy).is_finite() {
            return Err(NetError::Diverged(format!("the loss is not a number at step {step}")));
        }
        let gradients =
            self.net.gradients(batch, &pass, [&value, &policy], self.settings.policy_gradient_share);
        for (index, gradient) in gradients.into_iter().enumerate() {
            let factor = if Sparse::IS_MOVE_TABLE[index] { self.settings.move_rate_factor } else { 1.0 };
            let rate = self.settings.learning_rate * rate_share * factor;
            self.moments[index].update(&self.net.parameters[index], gradient, step, rate, &self.settings);
        }
        Ok(losses)
    }

    /// The losses on a batch, without learning from it.
    pub fn losses(&self, batch: &Batch) -> Losses {
        let [value, policy] = tch::no_grad(|| self.divergences(batch, &self.net.forward(batch)));
        Losses { value: value.double_value(&[]), policy: policy.double_value(&[]) }
    }

    /// The net's predictions.
    pub fn outputs(&self, batch: &Batch) -> Outputs {
        let pass = tch::no_grad(|| self.net.forward(batch));
        Outputs { wdl: values_of(&pass.log_wdl.exp()), policy: values_of(&pass.log_policy.exp()) }
    }

    /// A copy of the weights, unless they have diverged.
    pub fn weights(&self) -> Result<SparseWeights, NetError> {
        let tensors =
            SparseWeights::NAMES.map(String::from).into_iter().zip(self.net.parameters.iter().map(to_plain));
        SparseWeights::new(self.shape, tensors.collect())
            .map_err(|error| NetError::Diverged(error.to_string()))
    }

    /// A copy of the optimiser's state.
    pub fn optimiser(&self) -> Tensors {
        let mut saved = Tensors::new();
        self.moments.iter().for_each(|moments| moments.save(&mut saved));
        saved
    }

    fn divergences(&self, batch: &Batch, pass: &Pass) -> [Tensor; 2] {
        [(&pass.log_wdl, &batch.wdl_targets), (&pass.log_policy, &batch.policy_targets)].map(
            |(log_predicted, target)| {
                let target = Tensor::from_slice(target).to(self.device);
                let log_ratio = target.clamp_min(1e-30).log() - log_predicted.view([-1]);
                (target * log_ratio).sum(Kind::Float) / batch.positions.len() as f64
            },
        )
    }
}
