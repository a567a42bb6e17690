//! What the tests of both architectures share.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use vibria_model::{Architecture, Encode, Tensors, Weights};
use vibria_rules::{Game, History};

use crate::{Batch, BatchBuilder, Device, Learner, OptimiserSettings, Precision, Target, set_threads};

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
pub fn batch<G: Encode>(architecture: Architecture, positions: &[G]) -> Batch {
    let mut builder = BatchBuilder::new(architecture);
    for (ply, position) in positions.iter().enumerate() {
        let moves = position.legal_moves();
        let policy = (0..moves.len()).map(|index| f32::from(index == 0)).collect();
        let plies_left = Some((positions.len() - ply) as u32);
        builder.push(position, &moves, &Target { wdl: [1.0, 0.0, 0.0], policy, plies_left });
    }
    builder.build()
}

pub fn learner(weights: &Weights, precision: Precision) -> Learner {
    set_threads(1);
    Learner::new(weights, &Tensors::new(), OptimiserSettings::default(), Device::CPU, precision).unwrap()
}

pub fn largest_difference(found: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
}

pub fn assert_close(found: &[f32], expected: &[f32]) {
    let worst = largest_difference(found, expected);
    assert!(worst < 2e-5, "they differ by {worst}");
}
