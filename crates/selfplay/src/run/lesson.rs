//! The learning job: store an iteration, take the steps it calls for, and make the new weights ready to play.

use std::time::Instant;

use rand::RngExt;
use rand::seq::SliceRandom;
use vibria_model::Encode;
use vibria_net::Devices;
use vibria_rules::Oracle;

use super::budget::Budget;
use super::journal::Snapshot;
use crate::folder::{RunFolder, read_shard, write_atomically};
use crate::seeds::{self, Purpose};
use crate::settings::Settings;
use crate::shard::{Shard, StoredGame};
use crate::speed::Work;
use crate::trainer::Trainer;
use crate::{IterationMetrics, TrainError};

pub(super) struct Lesson<'a, G: Encode> {
    pub trainer: Trainer<'a, G>,
    /// None if there are only steps left over from an interrupted iteration.
    pub shard: Option<Shard>,
    pub tables: Option<&'a dyn Oracle<G>>,
    pub threads: usize,
    pub folder: &'a RunFolder,
    pub settings: &'a Settings,
    pub budget: &'a Budget,
    pub devices: &'a Devices,
}

pub(super) struct Learned<'a, G: Encode> {
    pub trainer: Trainer<'a, G>,
    pub snapshot: Snapshot,
    pub metrics: Option<IterationMetrics>,
    /// The games that are now on disk.
    pub stored_ids: Vec<u64>,
    pub to_refresh: Vec<StoredGame>,
    pub work: Work,
}

impl<'a, G: Encode> Lesson<'a, G> {
    pub fn run(self, should_stop: &impl Fn() -> bool) -> Result<Learned<'a, G>, TrainError> {
        let Self { mut trainer, mut shard, tables, threads, folder, settings, budget, devices } = self;
        let started = Instant::now();
        let iteration = trainer.counters.iterations + u64::from(shard.is_some());
        let rate_share = settings.training.rate_share(budget.progress(iteration.saturating_sub(1)));
        let mut held_out = None;
        if let Some(shard) = &mut shard {
            let path = folder.shard(iteration);
            // Doing this here spares the workers from having the tables.
            if let Some(tables) = tables {
                let cut = shard.games.iter_mut().try_for_each(|game| game.cut_short(tables));
                cut.map_err(|cause| TrainError::file(&path, cause))?;
            }
            write_atomically(&path, &shard.to_bytes())?;
            trainer.take_in(shard).map_err(|cause| TrainError::file(&path, cause))?;
            held_out = trainer.losses_on_newest(shard.sample_count())?;
        }
        let losses = trainer.catch_up(rate_share, threads, should_stop)?;
        let stored_ids = shard.iter().flat_map(|shard| &shard.games).map(|game| game.id).collect();
        let metrics = shard.map(|shard| IterationMetrics {
            window: trainer.window(),
            learning_rate: rate_share * settings.optimiser.learning_rate,
            value_loss: losses.map(|mean| mean.value),
            policy_loss: losses.map(|mean| mean.policy),
            moves_left_loss: losses.and_then(|mean| mean.moves_left),
            held_out_value_loss: held_out.map(|mean| mean.value),
            held_out_policy_loss: held_out.map(|mean| mean.policy),
            ..IterationMetrics::of_shard(&shard)
        });
        Ok(Learned {
            snapshot: Snapshot::new::<G>(
                trainer.weights()?,
                trainer.counters,
                budget.core_seconds(),
                settings,
                devices,
            )?,
            to_refresh: games_to_refresh(&trainer, folder, settings),
            stored_ids,
            work: Work { learning: started.elapsed() * threads as u32, ..Work::default() },
            metrics,
            trainer,
        })
    }
}

/// The games to reanalyse beside the next iteration's. They come from the shards, so the window need not
/// keep what only this needs. Searching a position again costs about what it did the first time.
pub(super) fn games_to_refresh<G: Encode>(
    trainer: &Trainer<'_, G>,
    folder: &RunFolder,
    settings: &Settings,
) -> Vec<StoredGame> {
    let share = settings.replay.reanalyse_share;
    let newest = trainer.counters.iterations;
    if share == 0.0 || newest == 0 {
        return Vec::new();
    }
    // A shard that is gone or damaged only has nothing to offer.
    let read = |iteration| read_shard::<G>(&folder.shard(iteration)).unwrap_or_default();
    let mut random = seeds::random(settings.seed, Purpose::Reanalyse, newest);
    let mut positions_left = share / (1.0 - share) * read(newest).sample_count() as f64;

    let mut iterations: Vec<u64> = (newest + 1 - trainer.iterations_in_window()..=newest).collect();
    iterations.shuffle(&mut random);
    let mut chosen = Vec::new();
    for iteration in iterations {
        let mut games = read(iteration).games;
        games.retain(|game| game.sample_count() > 0 && trainer.has_game(game.id));
        games.shuffle(&mut random);
        for game in games {
            // The last game is taken by chance, so that the share is right on average.
            let positions = game.sample_count() as f64;
            if positions_left < positions * random.random::<f64>() {
                return chosen;
            }
            positions_left -= positions;
            chosen.push(game);
        }
    }
    chosen
}
