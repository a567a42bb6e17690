//! What the tests of both architectures share.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use vibria_model::{
    Checkpoint, Encode, Encodings, EvaluationError, InputKind, Inputs, NetSpec, Provenance, Tensors, Weights,
};
use vibria_rules::{Game, History};

use crate::convert::values_of;
use crate::{Batch, Device, Learner, OptimiserSettings, Outputs, Precision, Targets, set_threads, to_device};

pub fn random_game<G: Game>() -> Vec<G> {
    let mut history = History::<G>::default();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut positions = Vec::new();
    while history.ending().is_none() && positions.len() < 60 {
        positions.push(history.position().clone());
        history.play(*history.position().legal_moves().choose(&mut random).unwrap());
    }
    positions
}

/// Every position is a win, by its first move. The game ends after the last.
pub fn batch<G: Encode>(kind: InputKind, positions: &[G]) -> Batch {
    let mut inputs = Inputs::new(Encodings::of::<G>().newest(kind));
    let mut targets = Targets::default();
    for (ply, position) in positions.iter().enumerate() {
        let moves = position.legal_moves();
        inputs.push(position, &moves);
        targets.wdl.push([1.0, 0.0, 0.0]);
        targets.is_quiet.push(true);
        targets.policy.extend((0..moves.len()).map(|index| f32::from(index == 0)));
        targets.plies_left.push(Some((positions.len() - ply) as u32));
    }
    Batch::new(inputs, targets)
}

/// One position in three has a policy, one has only zeros for it, and one has no moves.
pub fn batch_with_some_policies<G: Encode>(positions: &[G]) -> Batch {
    let mut inputs = Inputs::new(Encodings::of::<G>().newest(InputKind::Features));
    let mut targets = Targets::default();
    for (ply, position) in positions.iter().enumerate() {
        let moves = if ply % 3 == 2 { Vec::new() } else { position.legal_moves() };
        let total = (moves.len() * (moves.len() + 1) / 2) as f32;
        inputs.push(position, &moves);
        targets.wdl.push([0.5, 0.3, 0.2]);
        targets.is_quiet.push(ply % 2 == 0);
        targets
            .policy
            .extend((1..=moves.len()).map(|weight| if ply % 3 == 0 { weight as f32 / total } else { 0.0 }));
        targets.plies_left.push(None);
    }
    Batch::new(inputs, targets)
}

pub fn untrained<G: Encode>(spec: NetSpec) -> Weights {
    let encoding = Encodings::of::<G>().newest(spec.architecture.input_kind());
    Weights::random(spec, encoding, &mut Xoshiro256PlusPlus::seed_from_u64(1))
}

/// The weights with `change` applied to each number, given its tensor's name, its row and its index there.
pub fn changed(weights: &Weights, mut change: impl FnMut(&str, usize, usize, f32) -> f32) -> Weights {
    let mut tensors = Tensors::new();
    for (name, tensor) in weights.tensors() {
        let row_length = tensor.values().len() / tensor.shape()[0];
        let numbered = tensor.values().iter().enumerate();
        let values = numbered.map(|(index, &value)| change(name, index / row_length, index, value));
        tensors.insert(name.clone(), vibria_model::Tensor::new(tensor.shape().into(), values.collect()));
    }
    Weights::new(weights.spec(), weights.encoding(), tensors).unwrap()
}

pub fn stored_and_read<G: Encode>(weights: Weights) -> Weights {
    let bytes = Checkpoint::new(weights, Provenance::default()).to_bytes();
    Checkpoint::from_bytes(&bytes, &Encodings::of::<G>()).unwrap().weights
}

/// What a net that is ready to play makes of a batch.
pub fn evaluate(weights: &Weights, precision: Precision, batch: &Batch) -> Result<Outputs, EvaluationError> {
    let evaluations = to_device(weights, Device::CPU, precision)?.evaluate(batch.inputs())?;
    let counts: Vec<i64> = batch.inputs().move_counts().iter().map(|&count| count as i64).collect();
    let logits = tch::Tensor::from_slice(evaluations.logits()).split_with_sizes(counts.as_slice(), 0);
    Ok(Outputs {
        wdl: evaluations.wdls().flat_map(|wdl| wdl.probabilities()).collect(),
        policy: logits.iter().flat_map(|logits| values_of(&logits.softmax(0, tch::Kind::Float))).collect(),
    })
}

/// These tests take too few steps for a warm-up.
pub fn settings() -> OptimiserSettings {
    OptimiserSettings { warmup_steps: 0, ..OptimiserSettings::default() }
}

pub fn learner(weights: &Weights, precision: Precision) -> Learner {
    set_threads(1);
    Learner::new(weights, &Tensors::new(), settings(), Device::CPU, precision).unwrap()
}

pub fn largest_difference(found: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
}

pub fn assert_close(found: &[f32], expected: &[f32]) {
    let worst = largest_difference(found, expected);
    assert!(worst < 2e-5, "they differ by {worst}");
}
