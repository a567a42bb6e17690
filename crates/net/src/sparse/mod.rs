//! The `sparse` architecture in libtorch. `vibria_model` gives its formulas and evaluates it inline.

#[cfg(test)]
mod tests;

use tch::{Device, Kind, Tensor};
use vibria_model::sparse::TENSOR_NAMES;
use vibria_model::{Tensors, Weights};

use crate::adam::{Moments, Step};
use crate::architecture::{TorchArchitecture, Trainable};
use crate::bags::FeatureBags;
use crate::convert::{to_plain, to_torch, upload};
use crate::loss::{Prediction, TargetTensors};
use crate::{Batch, NetError};

pub(crate) const ARCHITECTURE: TorchArchitecture = TorchArchitecture {
    of: &vibria_model::sparse::Sparse,
    trainable: |weights, optimiser, device, _precision| {
        Ok(Box::new(Sparse::new(weights, optimiser, device.0)?))
    },
    batched: None,
};

struct Sparse {
    /// In the order of [`TENSOR_NAMES`].
    parameters: [Tensor; 6],
    moments: Vec<Moments>,
    has_twins: bool,
    device: Device,
}

/// A forward pass, with what its backward pass needs.
struct Pass {
    prediction: Prediction,
    bags: FeatureBags,
    position_sums: Tensor,
    hidden: Tensor,
    move_sums: Tensor,
}

impl Trainable for Sparse {
    fn predict(&self, batch: &Batch) -> Prediction {
        self.forward(batch).prediction
    }

    fn learn(&mut self, batch: &Batch, step: Step<'_>) -> Tensor {
        let pass = self.forward(batch);
        let losses = pass.prediction.losses();
        let gradients =
            self.gradients(&pass, [&losses.value, &losses.policy], step.settings.policy_gradient_share);
        for (index, gradient) in gradients.into_iter().enumerate() {
            let parameter = &mut self.parameters[index];
            let moments = &mut self.moments[index];
            match TENSOR_NAMES[index] {
                "position_embedding" if self.has_twins => {
                    let [mut even, mut odd] = twins(parameter);
                    let [of_even, of_odd] = twins(&gradient);
                    moments.update(&mut even, &(of_even + exchanged_halves(&of_odd)), step);
                    odd.copy_(&exchanged_halves(&even));
                }
                "move_embedding" => {
                    moments.update(
                        parameter,
                        &gradient,
                        Step { speed: step.settings.move_rate_factor, ..step },
                    );
                }
                _ => moments.update(parameter, &gradient, step),
            }
        }
        losses.stacked()
    }

    fn tensors(&self) -> Tensors {
        to_plain(TENSOR_NAMES.into_iter().zip(&self.parameters))
    }

    fn optimiser(&self) -> Tensors {
        let mut saved = Tensors::new();
        for moments in self.moments.iter() {
            moments.save(&mut saved);
        }
        saved
    }
}

impl Sparse {
    fn new(weights: &Weights, optimiser: &Tensors, device: Device) -> Result<Self, NetError> {
        let parameters =
            TENSOR_NAMES.map(|name| to_torch(&weights.tensors()[name], device).set_requires_grad(true));
        let has_twins = weights.encoding().input_shape().has_twins;
        let mut moments = Vec::new();
        for (name, parameter) in TENSOR_NAMES.into_iter().zip(&parameters) {
            if name == "position_embedding" && has_twins {
                let [even, _] = twins(parameter);
                moments.push(Moments::restore(name, &even, optimiser)?);
            } else {
                moments.push(Moments::restore(name, parameter, optimiser)?);
            }
        }
        Ok(Self { parameters, moments, has_twins, device })
    }

    fn forward(&self, batch: &Batch) -> Pass {
        let [position_embedding, value_head, value_bias, context, move_embedding, policy_head] =
            &self.parameters;
        let targets = TargetTensors::new(batch, self.device);
        let bags = FeatureBags::new(&batch.inputs);
        let position_sums =
            bags.positions.sum(&position_embedding.detach(), self.device).set_requires_grad(true);
        let hidden = position_sums.clamp_min_tensor(&floors(&position_sums));

        // A position's context is one more row in the sum of each of its moves.
        let table = tch::no_grad(|| Tensor::cat(&[move_embedding, &hidden.matmul(context)], 0));
        let move_sums = bags.moves.sum(&table, self.device).set_requires_grad(true);
        // The linear lane is its ReLU less the ReLU of its negative. A plain ReLU is the fastest way through.
        let linear_lane = move_sums.select(1, 0).clamp_max(0.0) * policy_head.select(0, 0);
        let logits = move_sums.relu().mv(policy_head) + linear_lane;

        let wdl_logits = hidden.linear(value_head, Some(value_bias));
        let prediction = Prediction::new(targets, &wdl_logits, &logits, None, vec![hidden.detach()]);
        Pass { prediction, bags, position_sums, hidden, move_sums }
    }

    /// The gradient of `loss` for each parameter, with the policy's share in the position layer scaled.
    fn gradients(&self, pass: &Pass, losses: [&Tensor; 2], policy_share: f64) -> [Tensor; 6] {
        let [position_embedding, value_head, value_bias, context, move_embedding, policy_head] =
            &self.parameters;
        let [value_loss, policy_loss] = losses;
        let [of_move_sums, of_policy_head] = differentiate(policy_loss, [&pass.move_sums, policy_head]);
        let move_rows = move_embedding.size()[0];
        let moves_by_row = pass.bags.moves.transposed(move_rows as usize + pass.bags.positions.len());
        let of_table = moves_by_row.sum(&of_move_sums, self.device);
        let of_contexts = of_table.slice(0, move_rows, None, 1);

        let of_context = pass.hidden.detach().tr().matmul(&of_contexts);
        let policy_pull = of_contexts.matmul(&context.detach().tr()) * policy_share;
        let position_loss = value_loss + (&pass.hidden * policy_pull).sum(Kind::Float);
        let [of_position_sums, of_value_head, of_value_bias] =
            differentiate(&position_loss, [&pass.position_sums, value_head, value_bias]);
        let positions_by_row = pass.bags.positions.transposed(position_embedding.size()[0] as usize);
        let of_position_embedding = positions_by_row.sum(&of_position_sums, self.device);
        [
            of_position_embedding,
            of_value_head,
            of_value_bias,
            of_context,
            of_table.narrow(0, 0, move_rows),
            of_policy_head,
        ]
    }
}

/// Views of a table's even rows and of its odd ones.
fn twins(table: &Tensor) -> [Tensor; 2] {
    [0, 1].map(|first| table.detach().slice(0, first, None, 2))
}

fn exchanged_halves(rows: &Tensor) -> Tensor {
    rows.roll([rows.size()[1] / 2], [1])
}

/// The activation's lower limit for each lane: none for lane 0, and zero for the rest.
fn floors(layer: &Tensor) -> Tensor {
    let mut floors = vec![0.0; layer.size()[1] as usize];
    floors[0] = f32::MIN;
    upload(&floors, layer.device())
}

fn differentiate<const N: usize>(loss: &Tensor, inputs: [&Tensor; N]) -> [Tensor; N] {
    Tensor::run_backward(&[loss], &inputs, false, false).try_into().expect("one gradient for each input")
}
