//! A MuZero net that is ready to play on one device.

use std::sync::{Mutex, PoisonError};

use tch::{Kind, Tensor};
use vibria_model::{
    BatchedNet, Dynamics, Encoding, EvaluationError, Evaluations, GridBatch, Imagined, MoveAddress, Pending,
    Steps, Weights,
};

use super::functions::{Functions, Heads, Moves, Shape};
use crate::convert::{to_torch, upload, values_of};
use crate::execution::{Role, keep_freed_memory};
use crate::parameters::Named;
use crate::{Device, Precision, set_threads};

/// Below the root a node has at most this many moves: the likeliest destinations, each from its likeliest origin.
const MAX_PROPOSED_MOVES: usize = 9;
/// A move this far below the likeliest in its logit is left out. It is often illegal, and then its state is nonsense.
const MAX_LOGIT_GAP: f32 = 6.0;

pub(super) struct MuZeroEvaluator {
    /// Each batch takes clones, so no lock is held while it is computed.
    named: Mutex<Named>,
    shape: Shape,
    encoding: Encoding,
    device: Device,
}

impl MuZeroEvaluator {
    /// Copies the net to the device.
    pub fn new(weights: &Weights, device: Device, precision: Precision) -> Result<Self, EvaluationError> {
        keep_freed_memory();
        let on_device = |(name, tensor): (&String, _)| (name.clone(), to_torch(tensor, device.0));
        let named = device.attempt(|| weights.tensors().iter().map(on_device).collect())?;
        let encoding = weights.encoding();
        let kind = precision.kind_in_play(device);
        let shape = Shape { grid: encoding.grid(), size: weights.spec().size, device: device.0, kind };
        Ok(Self { named: Mutex::new(named), shape, encoding, device })
    }

    fn compute<T: Send>(&self, pass: impl FnOnce(Functions<'_>) -> T + Send) -> Result<T, EvaluationError> {
        set_threads(1);
        let mut named = Named::new();
        for (name, tensor) in self.named.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            named.insert(name.clone(), tensor.shallow_clone());
        }
        let shape = self.shape;
        self.device.compute(Role::Playing, move || pass(Functions { named: &named, shape }))
    }
}

impl BatchedNet for MuZeroEvaluator {
    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn submit(&self, batch: &GridBatch) -> Result<Pending, EvaluationError> {
        let (numbers, states) = self.compute(|functions| {
            let states = functions.representation(&functions.planes(batch));
            let heads = functions.prediction(&states);
            let numbers = Tensor::cat(&[chances(&heads), functions.log_policy(&heads, batch)], 0);
            (values_of(&numbers), values_of(&states))
        })?;
        let evaluations = Evaluations::new(batch.len(), numbers)?.with_states(states);
        Ok(Box::new(|| Ok(evaluations)))
    }

    fn dynamics(&self) -> Option<&dyn Dynamics> {
        Some(self)
    }
}

impl Dynamics for MuZeroEvaluator {
    fn imagine(&self, steps: &Steps) -> Result<Vec<Imagined>, EvaluationError> {
        let count = steps.moves.len();
        let (states, end_logits, numbers, moves) = self.compute(|functions| {
            let Shape { grid, device, .. } = functions.shape;
            let before = upload(&steps.states, device).view([count as i64, grid.cell_count() as i64, -1]);
            let states = functions.dynamics(&before, &Moves::new(&steps.moves, 1, device));
            let heads = functions.prediction(&states);
            let (moves, logits) = likeliest_moves(&functions, &heads);
            let numbers = Tensor::cat(&[chances(&heads), logits], 0);
            (values_of(&states), values_of(&heads.end_logits), values_of(&numbers), moves)
        })?;

        let evaluations = Evaluations::new(count, numbers)?.with_states(states);
        let each = moves.len() / count;
        let mut all = Vec::with_capacity(count);
        for (step, wdl) in evaluations.wdls().enumerate() {
            let state = evaluations.state(step).to_vec();
            let mut imagined = Imagined { state, wdl, moves: Vec::new(), logits: Vec::new() };
            let logits = &evaluations.logits()[step * each..][..each];
            let lowest = logits.iter().copied().fold(f32::MIN, f32::max) - MAX_LOGIT_GAP;
            let is_over = end_logits[step] > 0.0;
            for (&address, &logit) in moves[step * each..].iter().zip(logits) {
                if !is_over && logit >= lowest {
                    imagined.moves.push(address);
                    imagined.logits.push(logit);
                }
            }
            all.push(imagined);
        }
        Ok(all)
    }
}

fn chances(heads: &Heads) -> Tensor {
    heads.wdl_logits.softmax(1, Kind::Float).view([-1])
}

/// As many moves for each state, one state after another, and their logits.
fn likeliest_moves(functions: &Functions<'_>, heads: &Heads) -> (Vec<MoveAddress>, Tensor) {
    let each = MAX_PROPOSED_MOVES.min(functions.shape.grid.cell_count()) as i64;
    let (log_destinations, destinations) = heads.log_destinations.topk(each, 1, true, false);
    let (log_origins, origins) = heads.log_origins(&destinations).max_dim(2, false);
    let kinds = functions.log_kinds(heads, &origins, &destinations).argmax(2, false);

    let parts = values_of(&Tensor::stack(&[origins, destinations, kinds], 2).to_kind(Kind::Float));
    let mut moves = Vec::with_capacity(parts.len() / 3);
    for &[origin, destination, kind] in parts.as_chunks().0 {
        moves.push(MoveAddress { origin: origin as u16, destination: destination as u16, kind: kind as u16 });
    }
    (moves, (log_destinations + log_origins).view([-1]))
}
