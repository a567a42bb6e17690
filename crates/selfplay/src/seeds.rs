//! Every random choice follows from the run's seed and a count, so there is no random state to save.

use std::hash::{BuildHasher, RandomState};
use std::process;
use std::time::SystemTime;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use vibria_rules::mix;

/// What the numbers are for. The values are part of what makes a stored run reproducible.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Weights = 1,
    Game = 2,
    Batch = 3,
    HeldOut = 4,
    Gate = 5,
    Teacher = 6,
    ReanalysisChoice = 7,
    Reanalysis = 8,
    Data = 9,
    Hybrid = 10,
}

pub(crate) fn seed(run_seed: u64, purpose: Purpose, number: u64) -> u64 {
    mix(mix(mix(run_seed) ^ purpose as u64) ^ number)
}

pub(crate) fn random(run_seed: u64, purpose: Purpose, number: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed(run_seed, purpose, number))
}

/// For names that must differ between processes.
pub(crate) fn unrepeatable() -> u64 {
    RandomState::new().hash_one((process::id(), SystemTime::now()))
}
