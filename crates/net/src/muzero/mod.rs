//! The `muzero` architecture in libtorch: learning from unrolled games here, and batched evaluation beside it.

mod evaluator;
mod functions;
#[cfg(test)]
mod tests;
mod unrolling;

use std::sync::Arc;

use tch::{Kind, Reduction, Tensor};
use vibria_model::Tensors;

use self::evaluator::MuZeroEvaluator;
use self::functions::{Functions, Shape};
use self::unrolling::Unrolling;
use crate::Batch;
use crate::adam::Step;
use crate::architecture::{TorchArchitecture, Trainable};
use crate::convert::upload;
use crate::loss::{Prediction, TargetTensors};
use crate::parameters::Parameters;

pub(crate) const ARCHITECTURE: TorchArchitecture = TorchArchitecture {
    of: &vibria_model::muzero::MuZero,
    trainable: |weights, optimiser, device, precision| {
        let shape = Shape {
            grid: weights.encoding().grid(),
            size: weights.spec().size,
            device: device.0,
            kind: precision.kind_in_learning(device),
        };
        Ok(Box::new(MuZero { shape, parameters: Parameters::new(weights, optimiser, device.0)? }))
    },
    batched: Some(|weights, device, precision| {
        Ok(Arc::new(MuZeroEvaluator::new(weights, device, precision)?))
    }),
};

struct MuZero {
    shape: Shape,
    parameters: Parameters,
}

/// A prediction, and the losses that only a learned model has.
struct Pass {
    prediction: Prediction,
    /// Of the chance that the game is over.
    ending_loss: Tensor,
    /// How far the foreseen states are from those of the real positions, as in EfficientZero (Ye and others, 2021).
    consistency_loss: Tensor,
    /// How far below zero a position's hidden units in the value head are, in all.
    shortfall: Tensor,
}

impl MuZero {
    fn forward(&self, batch: &Batch) -> Pass {
        let device = self.shape.device;
        let functions = Functions { named: &self.parameters.named, shape: self.shape };
        let targets = TargetTensors::new(batch, device);
        let positions = batch.inputs.planes();
        let (states, consistency_loss) =
            Unrolling::new(batch).states(&functions, &functions.planes(positions));

        let mut is_over = vec![0.0f32; batch.len()];
        for step in &batch.targets.steps {
            is_over[step.from + 1] = step.ends_game.into();
        }
        let heads = functions.prediction(&states);
        let ending_loss = heads.end_logits.binary_cross_entropy_with_logits::<Tensor>(
            &upload(&is_over, device),
            None,
            None,
            Reduction::Mean,
        );

        let log_policy = functions.log_policy(&heads, positions);
        let mut prediction =
            Prediction::new(targets, &heads.wdl_logits, &log_policy, None, vec![heads.value_sums.relu()]);
        prediction.log_policy_of_all = Some(log_policy);
        let shortfall = (-heads.value_sums).relu().sum(Kind::Float) / batch.len() as f64;
        Pass { prediction, ending_loss, consistency_loss, shortfall }
    }
}

impl Trainable for MuZero {
    fn predict(&self, batch: &Batch) -> Prediction {
        self.forward(batch).prediction
    }

    fn learn(&mut self, batch: &Batch, step: Step<'_>) -> Tensor {
        let settings = step.settings;
        let Pass { prediction, ending_loss, consistency_loss, shortfall } = self.forward(batch);
        let losses = prediction.losses();
        let mut total = &losses.value + &losses.policy * settings.policy_gradient_share;
        total += ending_loss;
        total += consistency_loss * settings.consistency_weight;
        total += shortfall * settings.revival_weight;
        self.parameters.descend(total, step);
        losses.stacked()
    }

    fn tensors(&self) -> Tensors {
        self.parameters.tensors()
    }

    fn optimiser(&self) -> Tensors {
        self.parameters.optimiser()
    }
}
