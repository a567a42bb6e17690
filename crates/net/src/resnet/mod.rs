//! The `resnet` architecture in libtorch: learning here, and batched evaluation beside it.

mod board;
mod evaluator;
mod folded;
#[cfg(test)]
mod tests;
mod tower;

use std::sync::Arc;

use tch::{Kind, Tensor};
use vibria_model::resnet::is_statistic;
use vibria_model::{Tensors, Weights};

use self::board::{Board, PackedBatch};
use self::evaluator::ResnetEvaluator;
use self::tower::{Named, Norm, Tower};
use crate::adam::{Moments, Step};
use crate::architecture::{TorchArchitecture, Trainable};
use crate::convert::{to_plain, to_torch, upload};
use crate::loss::{Prediction, TargetTensors};
use crate::{Batch, NetError};

pub(crate) const ARCHITECTURE: TorchArchitecture = TorchArchitecture {
    of: &vibria_model::resnet::Resnet,
    trainable: |weights, optimiser, device, precision| {
        Ok(Box::new(Resnet::new(weights, optimiser, device.0, precision.kind_in_learning(device))?))
    },
    batched: Some(|weights, device, precision| {
        Ok(Arc::new(ResnetEvaluator::new(weights, device, precision)?))
    }),
};

struct Resnet {
    board: Board,
    blocks: usize,
    /// Every parameter, end to end in order of name. A step then launches a dozen kernels, not hundreds.
    all: Tensor,
    /// The parameters, as views of `all`, and the running statistics.
    named: Named,
    moments: Moments,
}

impl Resnet {
    fn new(
        weights: &Weights,
        optimiser: &Tensors,
        device: tch::Device,
        kind: Kind,
    ) -> Result<Self, NetError> {
        let parameters = weights.tensors().iter().filter(|(name, _)| !is_statistic(name));
        let values: Vec<f32> = parameters.flat_map(|(_, tensor)| tensor.values()).copied().collect();
        let all = upload(&values, device);
        let mut named = Named::new();
        let mut start = 0;
        for (name, tensor) in weights.tensors() {
            if is_statistic(name) {
                named.insert(name.clone(), to_torch(tensor, device));
                continue;
            }
            let shape: Vec<i64> = tensor.shape().iter().map(|&length| length as i64).collect();
            let length = tensor.values().len() as i64;
            let view = all.narrow(0, start, length).view(shape.as_slice());
            named.insert(name.clone(), view.detach().set_requires_grad(true));
            start += length;
        }
        let size = weights.spec().size;
        let board = Board::new(weights.encoding().grid(), size.channels, device, kind);
        Ok(Self {
            board,
            blocks: size.blocks,
            named,
            moments: Moments::restore("all", &all, optimiser)?,
            all,
        })
    }

    /// Also gives how far below zero a position's hidden units in the value head are, in all.
    fn forward(&self, batch: &Batch, norm: Norm) -> (Prediction, Tensor) {
        let targets = TargetTensors::new(batch, self.board.device);
        let tower = Tower { named: &self.named, board: &self.board, blocks: self.blocks, norm };
        let heads = tower.forward(&PackedBatch::new(batch.inputs.planes(), self.board.grid));
        let length = Some(heads.value.select(1, 3));
        let shortfall = (-heads.value_sums).relu().sum(Kind::Float) / batch.len() as f64;
        let wdl_logits = heads.value.narrow(1, 0, 3);
        (Prediction::new(targets, &wdl_logits, &heads.policy, length, heads.hidden_layers), shortfall)
    }
}

impl Trainable for Resnet {
    fn predict(&self, batch: &Batch) -> Prediction {
        self.forward(batch, Norm::Frozen).0
    }

    fn learn(&mut self, batch: &Batch, step: Step<'_>) -> Tensor {
        let settings = step.settings;
        let (prediction, shortfall) = self.forward(batch, Norm::Training);
        let losses = prediction.losses();
        let mut total = &losses.value + &losses.policy * settings.policy_gradient_share;
        total += shortfall * settings.revival_weight;
        if let Some(moves_left) = &losses.moves_left {
            total += moves_left * settings.moves_left_share;
        }
        let parameters: Vec<_> = self.named.values().filter(|tensor| tensor.requires_grad()).collect();
        let gradients = Tensor::run_backward(&[total], &parameters, false, false);
        let gradient = Tensor::cat(&gradients.iter().map(|part| part.reshape([-1])).collect::<Vec<_>>(), 0);
        self.moments.update(&mut self.all, &gradient, step);
        losses.stacked()
    }

    fn tensors(&self) -> Tensors {
        to_plain(&self.named)
    }

    fn optimiser(&self) -> Tensors {
        let mut saved = Tensors::new();
        self.moments.save(&mut saved);
        saved
    }
}
