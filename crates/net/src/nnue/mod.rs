//! The `nnue` architecture in libtorch. `vibria_model` gives its formulas and evaluates it inline.

mod gradient;
#[cfg(test)]
mod tests;

use tch::{Device, Kind, Tensor};
use vibria_model::nnue::{TENSOR_NAMES, perspectives};
use vibria_model::{Tensors, Weights};

use crate::adam::{Moments, Step};
use crate::architecture::{TorchArchitecture, Trainable};
use crate::bags::FeatureBags;
use crate::convert::{restore, to_plain, to_torch};
use crate::loss::Prediction;
use crate::{Batch, Losses, NetError, OptimiserSettings};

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
    gradients: Parameters,
    moments: Vec<Moments>,
    perspectives: usize,
    device: Device,
}

impl Trainable for Nnue {
    fn predict(&self, batch: &Batch) -> Prediction {
        self.forward(&self.average, batch, 1.0).0
    }

    fn learn(&mut self, batch: &Batch, step: Step<'_>) -> Losses {
        let losses = if self.device == Device::Cpu {
            gradient::compute(&self.current, self.perspectives, batch, step.settings, &mut self.gradients)
        } else {
            self.differentiate(batch, step.settings)
        };
        let window = (AVERAGED_SHARE_OF_RUN * step.number as f64).min(step.settings.averaged_steps).max(1.0);
        for (index, name) in TENSOR_NAMES.into_iter().enumerate() {
            let speed = if name == "move_embedding" { step.settings.move_rate_factor } else { 1.0 };
            let mut settings = *step.settings;
            if POLICY_TENSORS.contains(&name) {
                settings.weight_decay *= settings.policy_decay_share;
            }
            self.moments[index].update(
                &mut self.current[index],
                &self.gradients[index],
                Step { speed, settings: &settings, ..step },
            );
            let _ = self.average[index].lerp_(&self.current[index], window.recip());
        }
        losses
    }

    fn tensors(&self) -> Tensors {
        TENSOR_NAMES.map(String::from).into_iter().zip(self.average.iter().map(to_plain)).collect()
    }

    fn optimiser(&self) -> Tensors {
        let mut saved = Tensors::new();
        for (index, name) in TENSOR_NAMES.into_iter().enumerate() {
            self.moments[index].save(&mut saved);
            saved.insert(format!("{name}.current"), to_plain(&self.current[index]));
        }
        saved
    }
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
        let gradients = current.each_ref().map(Tensor::zeros_like);
        Ok(Self {
            current,
            average: stored(),
            gradients,
            moments,
            perspectives: perspectives(weights.encoding()),
            device,
        })
    }

    /// Also gives how far below zero a position's hidden units are, in all. Only `policy_share` of the policy's
    /// gradient gets through to them.
    fn forward(&self, parameters: &Parameters, batch: &Batch, policy_share: f64) -> (Prediction, Tensor) {
        let [position_embedding, position_bias, value_head, value_bias, context, move_embedding, policy_head] =
            parameters;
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
        let wdl_logits = hidden.linear(value_head, Some(value_bias));
        let logits = move_hidden.mv(policy_head);
        (Prediction::new(batch, &wdl_logits, &logits, None, vec![hidden, move_hidden]), shortfall)
    }

    /// Finds the gradients by autograd.
    fn differentiate(&mut self, batch: &Batch, settings: &OptimiserSettings) -> Losses {
        let parameters = self.current.each_ref().map(|parameter| parameter.detach().set_requires_grad(true));
        let (prediction, shortfall) = self.forward(&parameters, batch, settings.policy_gradient_share);
        let losses = prediction.losses(batch);
        let total = &losses.value + &losses.policy + shortfall * settings.revival_weight;
        let gradients = Tensor::run_backward(&[total], &parameters, false, false);
        self.gradients = gradients.try_into().expect("one gradient for each parameter");
        losses.read()
    }
}

/// A ReLU of all but lane 0 of the last dimension.
fn activate(inputs: &Tensor) -> Tensor {
    Tensor::cat(&[inputs.narrow(-1, 0, 1), inputs.slice(-1, 1, None, 1).relu()], -1)
}
