//! The `resnet` architecture in libtorch: learning here, and batched evaluation beside it.

mod board;
mod evaluator;
mod folded;
#[cfg(test)]
mod tests;
mod tower;

use std::sync::Arc;

use tch::{Kind, Tensor};
use vibria_model::{Tensors, Weights};

use self::board::{Board, PackedBatch};
use self::evaluator::ResnetEvaluator;
use self::tower::{Norm, Tower};
use crate::adam::Step;
use crate::architecture::{TorchArchitecture, Trainable};
use crate::loss::{Prediction, TargetTensors};
use crate::parameters::Parameters;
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
    parameters: Parameters,
}

impl Resnet {
    fn new(
        weights: &Weights,
        optimiser: &Tensors,
        device: tch::Device,
        kind: Kind,
    ) -> Result<Self, NetError> {
        let size = weights.spec().size;
        let board = Board::new(weights.encoding().grid(), size.channels, device, kind);
        Ok(Self { board, blocks: size.blocks, parameters: Parameters::new(weights, optimiser, device)? })
    }

    /// Also gives how far below zero a position's hidden units in the value head are, in all.
    fn forward(&self, batch: &Batch, norm: Norm) -> (Prediction, Tensor) {
        let targets = TargetTensors::new(batch, self.board.device);
        let tower = Tower { named: &self.parameters.named, board: &self.board, blocks: self.blocks, norm };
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
