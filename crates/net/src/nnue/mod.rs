//! The `nnue` architecture in libtorch. `vibria_model` gives its formulas and evaluates it inline.

mod cpu_step;
mod gradient;
#[cfg(test)]
mod tests;

use tch::{Device, Kind, Tensor};
use vibria_model::nnue::{TENSOR_NAMES, perspectives};
use vibria_model::{Tensors, Weights};

use self::gradient::Gradients;
use crate::adam::{Moments, Step};
use crate::architecture::{TorchArchitecture, Trainable};
use crate::bags::FeatureBags;
use crate::convert::{restore, to_plain, to_torch, upload};
use crate::loss::{Prediction, TargetTensors};
use crate::{Batch, NetError, OptimiserSettings};

pub(crate) const ARCHITECTURE: TorchArchitecture = TorchArchitecture {
    of: &vibria_model::nnue::Nnue,
    trainable: |weights, optimiser, device, _precision| {
        Ok(Box::new(Nnue::new(weights, optimiser, device.0)?))
    },
    batched: None,
};

/// Early on the weights change fast, so their average looks back over only this share of the steps so far.
const AVERAGED_SHARE_OF_RUN: f64 = 0.125;

const POLICY_TENSORS: [&str; 3] = ["context", "move_embedding", "policy_head"];

/// In the order of [`TENSOR_NAMES`].
type Parameters = [Tensor; 7];

struct Nnue {
    /// What the optimiser moves.
    current: Parameters,
    /// Their moving average, which is the net that plays. It lacks the noise of the last few batches.
    average: Parameters,
    /// On the CPU, one for each thread. They are zero between steps.
    gradient_shares: Vec<Gradients>,
    moments: Vec<Moments>,
    perspectives: usize,
    device: Device,
}

struct Pass {
    prediction: Prediction,
    /// The cross-entropy of the quiet value, which only positions with a quiet move teach.
    quiet_loss: Tensor,
    /// How far below zero a position's hidden units are, in all.
    shortfall: Tensor,
}

impl Trainable for Nnue {
    fn predict(&self, batch: &Batch) -> Prediction {
        self.forward(&self.average, batch, 1.0).prediction
    }

    fn learn(&mut self, batch: &Batch, step: Step<'_>) -> Tensor {
        if self.device != Device::Cpu {
            return self.step_in_libtorch(batch, step);
        }
        let losses = cpu_step::take(self, batch, step);
        Tensor::from_slice(&[losses.value as f32, losses.policy as f32])
    }

    fn tensors(&self) -> Tensors {
        to_plain(TENSOR_NAMES.into_iter().zip(&self.average))
    }

    fn optimiser(&self) -> Tensors {
        let names = TENSOR_NAMES.map(|name| format!("{name}.current"));
        let mut saved = to_plain(names.into_iter().zip(&self.current));
        for moments in &self.moments {
            moments.save(&mut saved);
        }
        saved
    }
}

/// The step as one of the tensors takes it.
fn step_of_tensor(mut step: Step<'_>, tensor: usize) -> Step<'_> {
    let name = TENSOR_NAMES[tensor];
    if name == "move_embedding" {
        step.speed = step.settings.move_rate_factor;
    }
    if POLICY_TENSORS.contains(&name) {
        step.decay_share = step.settings.policy_decay_share;
    }
    step
}

/// The share of the way that the average moves towards the current weights.
fn averaging_rate(step: Step<'_>) -> f64 {
    (AVERAGED_SHARE_OF_RUN * step.number as f64).min(step.settings.averaged_steps).max(1.0).recip()
}

impl Nnue {
    fn new(weights: &Weights, optimiser: &Tensors, device: Device) -> Result<Self, NetError> {
        let stored = || TENSOR_NAMES.map(|name| to_torch(&weights.tensors()[name], device));
        let mut current = stored();
        let mut moments = Vec::new();
        for (name, parameter) in TENSOR_NAMES.into_iter().zip(&mut current) {
            moments.push(Moments::restore(name, parameter, optimiser)?);
            if !optimiser.is_empty() {
                *parameter = restore(optimiser, format!("{name}.current"), parameter)?;
            }
        }
        Ok(Self {
            current,
            average: stored(),
            gradient_shares: Vec::new(),
            moments,
            perspectives: perspectives(weights.encoding()),
            device,
        })
    }

    /// Only `policy_share` of the policy's gradient gets through to the hidden layer.
    fn forward(&self, parameters: &Parameters, batch: &Batch, policy_share: f64) -> Pass {
        let [position_embedding, position_bias, value_head, value_bias, context, move_embedding, policy_head] =
            parameters;
        let targets = TargetTensors::new(batch, self.device);
        let is_quiet = upload(&batch.targets.is_quiet, self.device).unsqueeze(1);
        let quiet_targets = targets.wdl.view([-1, 3]) * is_quiet;
        let bags = FeatureBags::new(&batch.inputs);
        let mut sums = vec![bags.positions.sum(position_embedding, self.device)];
        if self.perspectives == 2 {
            sums.push(bags.positions.twins().sum(position_embedding, self.device));
        }
        let inputs = Tensor::stack(&sums, 1) + position_bias.view([self.perspectives as i64, -1]);
        let hidden = activate(&inputs).flatten(1, 2);
        let shortfall = (-inputs.slice(-1, 1, None, 1)).relu().sum(Kind::Float) / batch.len() as f64;

        // A position's context is one more row in the sum of each of its moves.
        let shared = &hidden * policy_share + hidden.detach() * (1.0 - policy_share);
        let table = Tensor::cat(&[move_embedding, &shared.matmul(context)], 0);
        let move_hidden = activate(&bags.moves.sum(&table, self.device));
        let value_logits = hidden.linear(value_head, Some(value_bias)).chunk(2, 1);
        let logits = move_hidden.mv(policy_head);
        let log_quiet_wdl = value_logits[1].log_softmax(1, Kind::Float);
        let quiet_loss = -(log_quiet_wdl * quiet_targets).sum(Kind::Float) / batch.len() as f64;
        let prediction = Prediction::new(targets, &value_logits[0], &logits, None, vec![hidden, move_hidden]);
        Pass { prediction, quiet_loss, shortfall }
    }

    /// The losses and their gradients, by autograd.
    fn differentiate(&self, batch: &Batch, settings: &OptimiserSettings) -> (Tensor, Vec<Tensor>) {
        let parameters = self.current.each_ref().map(|parameter| parameter.detach().set_requires_grad(true));
        let Pass { prediction, quiet_loss, shortfall } =
            self.forward(&parameters, batch, settings.policy_gradient_share);
        let losses = prediction.losses();
        let mut total = &losses.value + &losses.policy;
        total += quiet_loss * settings.quiet_value_weight;
        total += shortfall * settings.revival_weight;
        (losses.stacked(), Tensor::run_backward(&[total], &parameters, false, false))
    }

    fn step_in_libtorch(&mut self, batch: &Batch, step: Step<'_>) -> Tensor {
        let (losses, gradients) = self.differentiate(batch, step.settings);
        for (tensor, gradient) in gradients.iter().enumerate() {
            let weights = &self.current[tensor];
            self.moments[tensor].update_in_libtorch(weights, gradient, step_of_tensor(step, tensor));
            let _ = self.average[tensor].lerp_(weights, averaging_rate(step));
        }
        losses
    }
}

/// A ReLU of all but lane 0 of the last dimension.
fn activate(inputs: &Tensor) -> Tensor {
    Tensor::cat(&[inputs.narrow(-1, 0, 1), inputs.slice(-1, 1, None, 1).relu()], -1)
}
