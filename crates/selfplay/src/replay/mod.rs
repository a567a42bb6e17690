//! The replay buffer: the most recent games. Positions are rebuilt and encoded when they are sampled.

mod calibration;
mod game;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, VecDeque};

use rand::{Rng, RngExt};
use rayon::prelude::*;
use vibria_model::{Encoding, Inputs};
use vibria_net::{Batch, Targets};
use vibria_storage::run::{Shard, StoredGame};

use self::calibration::Calibration;
pub use self::game::ReplayGame;
use crate::settings::Settings;

/// What a net's batches hold.
#[derive(Clone, Copy)]
pub(crate) struct BatchShape {
    pub encoding: Encoding,
    /// In samples.
    pub size: usize,
    /// At least this many of them have their policy.
    pub policies: usize,
    /// The most positions that follow each.
    pub unroll_steps: usize,
}

impl BatchShape {
    pub fn new(settings: &Settings, encoding: Encoding) -> Self {
        let training = &settings.training;
        Self {
            encoding,
            size: training.batch_size,
            policies: (training.policy_share * training.batch_size as f64).ceil() as usize,
            unroll_steps: if settings.net.architecture.has_dynamics() { training.unroll_steps } else { 0 },
        }
    }
}

/// The new games of an iteration, each as `replay` makes it. If `hybrid` played some, only those teach the quiet value.
pub(crate) fn replay_games(
    shard: &Shard,
    replay: impl Fn(&StoredGame) -> Result<ReplayGame, String> + Sync,
) -> Result<Vec<ReplayGame>, String> {
    let has_hybrid_games = shard.games.iter().any(StoredGame::is_by_hybrid);
    let replay_one = |stored: &StoredGame| {
        let mut game = replay(stored)?;
        if has_hybrid_games && !stored.is_by_hybrid() {
            game.leave_out_quiet_value();
        }
        Ok(game)
    };
    shard.games.par_iter().map(replay_one).collect()
}

/// Samples are numbered from the first that was ever added.
#[derive(Default)]
pub(crate) struct ReplayBuffer {
    /// Each game, after the number of its first sample.
    games: VecDeque<(u64, ReplayGame)>,
    /// The number of the next sample to be added.
    end: u64,
    /// For each game's id, the number of its first sample.
    starts: HashMap<u64, u64>,
    calibration: Calibration,
}

impl ReplayBuffer {
    /// The samples that it holds.
    pub fn len(&self) -> u64 {
        self.games.front().map_or(0, |(oldest, _)| self.end - oldest)
    }

    pub fn push(&mut self, game: ReplayGame) {
        if game.sample_count() == 0 {
            return;
        }
        let start = self.end;
        self.end += game.sample_count() as u64;
        self.starts.insert(game.id, start);
        self.games.push_back((start, game));
    }

    pub fn has_game(&self, id: u64) -> bool {
        self.starts.contains_key(&id)
    }

    /// Puts a reanalysed game in the place of its older self, if that is still here.
    pub fn replace(&mut self, game: ReplayGame) {
        let Some(&start) = self.starts.get(&game.id) else { return };
        let index = self.index_of(start);
        let (_, old) = &mut self.games[index];
        if old.sample_count() == game.sample_count() {
            *old = game;
        }
    }

    /// Keeps the fewest recent games that hold `capacity` samples, and calibrates their targets.
    pub fn trim(&mut self, capacity: u64) {
        while self.games.get(1).is_some_and(|(next, _)| self.end - next >= capacity) {
            self.starts.remove(&self.games[0].1.id);
            self.games.pop_front();
        }
        self.calibration =
            Calibration::fit(self.games.iter().filter_map(|(_, game)| game.evidence.as_deref()));
    }

    /// A batch drawn from the `newest` samples, each under a random symmetry.
    pub fn batch(&self, shape: BatchShape, newest: u64, random: &mut impl Rng) -> Batch {
        let BatchShape { encoding, size, policies, unroll_steps } = shape;
        let mut inputs = Inputs::new(encoding);
        let mut targets = Targets::default();
        for place in 0..size {
            let sample = self.end - 1 - random.random_range(0..newest.min(self.len()));
            let (start, game) = &self.games[self.index_of(sample)];
            let choose_symmetry = &mut |count| random.random_range(0..count);
            let index = (sample - start) as usize;
            if unroll_steps > 0 {
                game.add_unrolled(index, unroll_steps, choose_symmetry, &mut inputs, &mut targets);
            } else {
                game.add_sample(index, place < policies, choose_symmetry, &mut inputs, &mut targets);
                if let Some(target) = game.calibrated_target(index, &self.calibration) {
                    targets.wdl[place] = target.probabilities();
                }
            }
        }
        Batch::new(inputs, targets)
    }

    /// The index of the game that a sample is of.
    fn index_of(&self, sample: u64) -> usize {
        self.games.partition_point(|&(start, _)| start <= sample) - 1
    }
}
