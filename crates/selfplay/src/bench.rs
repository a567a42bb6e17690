//! The speed of the two stages of training, each on its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use vibria_model::{Encode, SparseNet};
use vibria_net::Device;

use crate::play::SelfPlayer;
use crate::run::untrained;
use crate::settings::Settings;
use crate::shard::StoredGame;
use crate::state::Counters;
use crate::trainer::Trainer;
use crate::{Overrides, TrainError};

/// Work done each second.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rates {
    /// Simulations of real self-play with an untrained net, over all threads.
    pub simulations: f64,
    /// Samples encoded and learned from, on one thread.
    pub samples: f64,
}

/// Plays for `time` on `threads` threads, finishing the games begun, then trains on them for a third as long.
pub fn bench<G: Encode>(overrides: &Overrides, threads: usize, time: Duration) -> Result<Rates, TrainError> {
    let mut settings = Settings::for_new_run(G::NAME, overrides)?;
    let checkpoint = untrained::<G>(&settings);
    let (net, next_id) = (Arc::new(SparseNet::new(&checkpoint.weights)), AtomicU64::new(0));
    let play = || {
        let (mut player, started) = (SelfPlayer::<G>::new(&settings, Arc::clone(&net)), Instant::now());
        let (mut games, mut simulations, mut positions) = (Vec::<StoredGame>::new(), 0, 0);
        while let Some(game) = (started.elapsed() < time)
            .then(|| player.play(next_id.fetch_add(1, Relaxed), &|| false))
            .flatten()
        {
            simulations += game.simulations;
            positions += game.sample_count();
            games.extend(
                (games.is_empty() || positions <= settings.replay.most_positions / threads as u64)
                    .then_some(game),
            );
        }
        (simulations as f64 / started.elapsed().as_secs_f64(), games)
    };
    let played: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(play)).collect();
        workers.into_iter().map(|worker| worker.join()).collect::<Result<_, _>>()
    })
    .map_err(|_| TrainError::Worker("self-play panicked".into()))?;
    let simulations = played.iter().map(|thread| thread.0).sum();

    (settings.replay.least_positions, settings.replay.recent_share, settings.training.reuse) = (1, 1.0, 1e9);
    let mut trainer = Trainer::<G>::new(&settings, &checkpoint, Counters::default(), Device::CPU)?;
    trainer
        .take_in(&played.into_iter().flat_map(|thread| thread.1).collect::<Vec<_>>())
        .map_err(TrainError::Worker)?;
    let started = Instant::now();
    trainer.catch_up(1.0, 1, &|| started.elapsed() >= time / 3)?;
    let samples = trainer.counters.steps * settings.training.batch_size as u64;
    Ok(Rates { simulations, samples: samples as f64 / started.elapsed().as_secs_f64() })
}
