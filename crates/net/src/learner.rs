use tch::Tensor;
use vibria_model::{Encoding, NetSpec, Tensors, Weights};

use crate::adam::Step;
use crate::architecture::{TorchArchitecture, Trainable};
use crate::convert::values_of;
use crate::execution::{Role, keep_freed_memory};
use crate::loss::Prediction;
use crate::{Batch, Device, Losses, NetError, OptimiserSettings, Precision};

/// A net in training, with its optimiser.
pub struct Learner {
    net: Box<dyn Trainable>,
    spec: NetSpec,
    encoding: Encoding,
    settings: OptimiserSettings,
    device: Device,
    /// Each with its step's number. They stay on the device until they are asked for.
    unread_losses: Vec<(u64, Tensor)>,
}

/// What libtorch makes of a batch.
#[derive(Clone, Debug, PartialEq)]
pub struct Outputs {
    /// Three chances for each position: win, draw and loss.
    pub wdl: Vec<f32>,
    /// The probability of each move, position after position.
    pub policy: Vec<f32>,
}

impl Learner {
    /// Carries on from `weights` and a saved `optimiser`, which is empty for a fresh start.
    pub fn new(
        weights: &Weights,
        optimiser: &Tensors,
        settings: OptimiserSettings,
        device: Device,
        precision: Precision,
    ) -> Result<Self, NetError> {
        keep_freed_memory();
        let new_trainable = TorchArchitecture::of(weights).trainable;
        let net = device.attempt(|| new_trainable(weights, optimiser, device, precision))??;
        let encoding = weights.encoding();
        Ok(Self { net, spec: weights.spec(), encoding, settings, device, unread_losses: Vec::new() })
    }

    /// What its batches must be in.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// Takes the run's `step`-th step, counted from 1, at `rate_share` of the learning rate. It does not wait for a
    /// GPU. On the CPU an NNUE uses every thread of the current rayon pool.
    pub fn train(&mut self, batch: &Batch, step: u64, rate_share: f64) -> Result<(), NetError> {
        let rate = self.settings.rate_at(step) * rate_share;
        let this_step = Step { number: step, rate, speed: 1.0, decay_share: 1.0, settings: &self.settings };
        let losses = self.device.compute(Role::Learning, || self.net.learn(batch, this_step))?;
        self.unread_losses.push((step, losses));
        Ok(())
    }

    /// The losses of each step since the last call, unless training has diverged.
    pub fn take_losses(&mut self) -> Result<Vec<Losses>, NetError> {
        let (steps, rows): (Vec<_>, Vec<_>) = self.unread_losses.drain(..).unzip();
        let all = self.device.attempt(|| Losses::read(&rows))?;
        for (step, losses) in steps.into_iter().zip(&all) {
            if !(losses.value + losses.policy + losses.moves_left.unwrap_or(0.0)).is_finite() {
                return Err(NetError::Diverged(format!("the loss is not a number at step {step}")));
            }
        }
        Ok(all)
    }

    /// The losses on a batch, without learning from it.
    pub fn losses(&mut self, batch: &Batch) -> Result<Losses, NetError> {
        self.inspect(batch, |prediction| Losses {
            live_units: prediction.live_units(),
            ..Losses::read(&[prediction.losses().stacked()])[0]
        })
    }

    /// The net's predictions.
    pub fn outputs(&mut self, batch: &Batch) -> Result<Outputs, NetError> {
        self.inspect(batch, |prediction| Outputs {
            wdl: values_of(&prediction.log_wdl.exp()),
            policy: values_of(&prediction.log_policy.exp()),
        })
    }

    /// A copy of the weights, unless they have diverged.
    pub fn weights(&self) -> Result<Weights, NetError> {
        let tensors = self.device.attempt(|| self.net.tensors())?;
        Weights::new(self.spec, self.encoding, tensors).map_err(|error| NetError::Diverged(error.to_string()))
    }

    /// A copy of the optimiser's state.
    pub fn optimiser(&self) -> Result<Tensors, NetError> {
        Ok(self.device.attempt(|| self.net.optimiser())?)
    }

    fn inspect<T: Send>(&mut self, batch: &Batch, read: fn(Prediction) -> T) -> Result<T, NetError> {
        let net = &mut self.net;
        Ok(self.device.compute(Role::Learning, move || {
            let _no_gradients = tch::no_grad_guard();
            read(net.predict(batch))
        })?)
    }
}
