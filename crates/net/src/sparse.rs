//! The `sparse` architecture in libtorch. `vibria_model` gives its formulas and evaluates it inline.

use tch::{Device, Kind, Tensor};
use vibria_model::SparseWeights;

use crate::Batch;
use crate::convert::to_torch;

/// The logit that pads a position's moves to the batch's most. Nothing real comes near it.
const NO_MOVE: f64 = -1e30;

pub(crate) struct Sparse {
    /// In the order of [`SparseWeights::NAMES`].
    pub parameters: [Tensor; 6],
    device: Device,
}

/// A forward pass, with what its backward pass needs.
pub(crate) struct Pass {
    /// Log-probabilities of win, draw and loss, a row for each position.
    pub log_wdl: Tensor,
    /// The log-probability of each move among its position's.
    pub log_policy: Tensor,
    position_sums: Tensor,
    hidden: Tensor,
    move_sums: Tensor,
}

impl Sparse {
    /// Which parameters belong to the move layer's table.
    pub const IS_MOVE_TABLE: [bool; 6] = [false, false, false, false, true, false];

    pub fn new(weights: &SparseWeights, device: Device) -> Self {
        Self {
            parameters: weights.in_order().map(|tensor| to_torch(tensor, device).set_requires_grad(true)),
            device,
        }
    }

    pub fn forward(&self, batch: &Batch) -> Pass {
        let [position_embedding, value_head, value_bias, context, move_embedding, policy_head] =
            &self.parameters;
        let position_sums = batch.positions.sum(position_embedding, self.device).set_requires_grad(true);
        let hidden = position_sums.clamp_min_tensor(&floors(&position_sums));
        let log_wdl = hidden.linear(value_head, Some(value_bias)).log_softmax(1, Kind::Float);

        // A position's context is one more row in the sum of each of its moves.
        let table = tch::no_grad(|| Tensor::cat(&[move_embedding, &hidden.matmul(context)], 0));
        let move_sums = batch.moves.sum(&table, self.device).set_requires_grad(true);
        // The linear lane is its ReLU less the ReLU of its negative. A plain ReLU is the fastest way through.
        let linear_lane = move_sums.select(1, 0).clamp_max(0.0) * policy_head.select(0, 0);
        let logits = move_sums.relu().mv(policy_head) + linear_lane;

        let places = Tensor::from_slice(&batch.move_places).to(self.device);
        let shape = [batch.positions.len() as i64, batch.most_moves as i64];
        let padded = Tensor::full([shape[0] * shape[1]], NO_MOVE, (Kind::Float, self.device))
            .scatter(0, &places, &logits);
        let log_policy = padded.view(shape).log_softmax(1, Kind::Float).view([-1]).gather(0, &places, false);
        Pass { log_wdl, log_policy, position_sums, hidden, move_sums }
    }

    /// The gradient of `loss` for each parameter, with the policy's share in the position layer scaled.
    pub fn gradients(
        &self,
        batch: &Batch,
        pass: &Pass,
        losses: [&Tensor; 2],
        policy_share: f64,
    ) -> [Tensor; 6] {
        let [_, value_head, value_bias, context, move_embedding, policy_head] = &self.parameters;
        let [value_loss, policy_loss] = losses;
        let [of_move_sums, of_policy_head] = differentiate(policy_loss, [&pass.move_sums, policy_head]);
        let of_table = batch.moves_by_feature.sum(&of_move_sums, self.device);
        let move_rows = move_embedding.size()[0];
        let of_contexts = of_table.slice(0, move_rows, None, 1);

        let of_context = pass.hidden.detach().tr().matmul(&of_contexts);
        let policy_pull = of_contexts.matmul(&context.detach().tr()) * policy_share;
        let position_loss = value_loss + (&pass.hidden * policy_pull).sum(Kind::Float);
        let [of_position_sums, of_value_head, of_value_bias] =
            differentiate(&position_loss, [&pass.position_sums, value_head, value_bias]);
        let of_position_embedding = batch.positions_by_feature.sum(&of_position_sums, self.device);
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

/// The activation's lower limit for each lane: none for lane 0, and zero for the rest.
fn floors(layer: &Tensor) -> Tensor {
    let mut floors = vec![0.0; layer.size()[1] as usize];
    floors[0] = f32::MIN;
    Tensor::from_slice(&floors).to(layer.device())
}

fn differentiate<const N: usize>(loss: &Tensor, inputs: [&Tensor; N]) -> [Tensor; N] {
    Tensor::run_backward(&[loss], &inputs, false, false).try_into().expect("one gradient for each input")
}
