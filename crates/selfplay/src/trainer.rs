//! Learning: takes in each iteration's games, then the steps that they call for.

use std::collections::VecDeque;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use vibria_model::{Checkpoint, Encoding, Tensors, Weights};
use vibria_net::{Batch, Device, Learner, Losses, NetError, set_threads};
use vibria_players::GameHandle;
use vibria_storage::run::{Shard, StoredGame};

use crate::replay::{BatchShape, ReplayBuffer, ReplayGame, replay_games};
use crate::seeds::{self, Purpose};
use crate::settings::Settings;
use crate::state::Counters;
use crate::threads::ShouldStop;

/// Where an iteration's games come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The run's own actors, teacher or workers.
    SelfPlay,
    /// Another run, or records.
    Data,
}

/// A net in training, with the games that it learns from.
pub struct Trainer<'a> {
    game: GameHandle,
    settings: &'a Settings,
    learner: Learner,
    buffer: ReplayBuffer,
    /// The samples that each iteration in the buffer brought, oldest first.
    iteration_sizes: VecDeque<u64>,
    has_data: bool,
    /// The threads of the last job.
    pool: Option<ThreadPool>,
    /// The most samples that there is memory for.
    pub(crate) max_positions: u64,
    /// How far it has come.
    pub counters: Counters,
}

impl<'a> Trainer<'a> {
    /// A trainer with an empty replay buffer. It keeps to the encoding of the checkpoint.
    pub fn new(
        game: GameHandle,
        settings: &'a Settings,
        from: &Checkpoint,
        counters: Counters,
        device: Device,
    ) -> Result<Self, NetError> {
        set_threads(1);
        let learner =
            Learner::new(&from.weights, &from.optimiser, settings.optimiser, device, settings.net.precision)?;
        let buffer = ReplayBuffer::default();
        Ok(Self {
            game,
            settings,
            learner,
            buffer,
            iteration_sizes: VecDeque::new(),
            has_data: false,
            pool: None,
            max_positions: u64::MAX,
            counters,
        })
    }

    /// Does some work, within which taking in games and catching up are spread over this many threads.
    pub fn on_threads<T: Send>(&mut self, count: usize, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        let kept = self.pool.take().filter(|pool| pool.current_num_threads() == count);
        let pool = kept.unwrap_or_else(|| {
            ThreadPoolBuilder::new().num_threads(count).build().expect("threads can be started")
        });
        let result = pool.install(|| work(self));
        self.pool = Some(pool);
        result
    }

    /// How many samples the replay buffer is to hold.
    pub(crate) fn capacity(&self) -> u64 {
        self.settings.replay.capacity(self.counters.positions).min(self.max_positions)
    }

    pub(crate) fn weights(&self) -> Result<Weights, NetError> {
        self.learner.weights()
    }

    pub(crate) fn optimiser(&self) -> Result<Tensors, NetError> {
        self.learner.optimiser()
    }

    pub(crate) fn buffer_size(&self) -> u64 {
        self.buffer.len()
    }

    pub(crate) fn has_game(&self, id: u64) -> bool {
        self.buffer.has_game(id)
    }

    pub(crate) fn oldest_iteration_in_buffer(&self) -> u64 {
        self.counters.iterations + 1 - self.iteration_sizes.len() as u64
    }

    /// Puts the games of an iteration that the counters already include in the replay buffer, as its newest.
    pub(crate) fn remember(&mut self, iteration: u64, shard: &Shard) -> Result<(), String> {
        let games_before = (iteration - 1) * self.settings.selfplay.games_per_iteration;
        let lambda = self.settings.training.lambda_after(games_before);
        for game in replay_games(shard, |stored| ReplayGame::new(self.game, stored, lambda))? {
            self.buffer.push(game);
        }
        for game in &shard.reanalysed {
            self.buffer.replace(ReplayGame::new(self.game, game, lambda)?);
        }
        self.end_iteration(shard.sample_count());
        Ok(())
    }

    fn end_iteration(&mut self, samples: u64) {
        self.buffer.trim(self.capacity());
        self.iteration_sizes.push_back(samples);
        while self.iteration_sizes.len() > 1
            && self.iteration_sizes.iter().skip(1).sum::<u64>() >= self.buffer_size()
        {
            self.iteration_sizes.pop_front();
        }
    }

    /// Takes in an iteration, and gives the number of its new samples.
    pub fn take_in(&mut self, shard: &Shard, origin: Origin) -> Result<u64, String> {
        self.counters.iterations += 1;
        self.counters.games += shard.games.len() as u64;
        if origin == Origin::Data {
            return self.take_in_data(shard);
        }
        let samples = shard.sample_count();
        // A reanalysed position has new targets, so it calls for steps as a new one does.
        let reanalysed = shard.reanalysed.iter().map(StoredGame::sample_count).sum::<u64>();
        self.counters.next_game_id = shard.next_id(self.counters.next_game_id);
        self.counters.positions += samples;
        self.counters.samples_owed += self.settings.training.reuse * (samples + reanalysed) as f64;
        self.remember(self.counters.iterations, shard)?;
        Ok(samples)
    }

    /// Each position calls for one sample, as epochs do the repeating.
    fn take_in_data(&mut self, shard: &Shard) -> Result<u64, String> {
        let lambda = self.settings.training.lambda_after(u64::MAX);
        let mut samples = 0;
        for game in replay_games(shard, |stored| ReplayGame::of_data(self.game, stored, lambda))? {
            samples += game.sample_count() as u64;
            self.buffer.push(game);
        }
        self.counters.positions += samples;
        self.counters.samples_owed += samples as f64;
        self.counters.data_iterations += 1;
        // There may be no more to come, so learning does not wait for the buffer to fill.
        self.has_data = true;
        self.end_iteration(samples);
        Ok(samples)
    }

    /// The losses on a batch from the newest `positions`, if there are any.
    pub(crate) fn losses_on_newest(&mut self, positions: u64) -> Result<Option<Losses>, NetError> {
        set_threads(1);
        if positions == 0 {
            return Ok(None);
        }
        let mut random = seeds::random(self.settings.seed, Purpose::HeldOut, self.counters.iterations);
        let shape = BatchShape::new(self.settings, self.learner.encoding());
        let batch = self.buffer.batch(BatchShape { policies: shape.size, ..shape }, positions, &mut random);
        self.learner.losses(&batch).map(Some)
    }

    pub(crate) fn steps_owed(&self) -> u64 {
        let is_warm = self.has_data || self.counters.positions >= self.settings.replay.min_positions;
        if is_warm && self.buffer_size() > 0 {
            (self.counters.samples_owed / self.settings.training.batch_size as f64) as u64
        } else {
            0
        }
    }

    /// Takes the steps owed, or those there is time for, and gives their mean losses.
    pub fn catch_up(
        &mut self,
        rate_share: f64,
        should_stop: ShouldStop<'_>,
    ) -> Result<Option<Losses>, NetError> {
        let threads = rayon::current_num_threads();
        set_threads(threads);
        let last_step = self.counters.steps + self.steps_owed();
        let encoding = self.learner.encoding();
        let Self { settings, buffer, learner, counters, .. } = self;
        // A batch for each thread, of the steps after this many.
        let encode = |done: u64| -> Vec<Batch> {
            let steps = done..last_step.min(done + threads as u64);
            steps.into_par_iter().map(|step| draw_batch(buffer, settings, encoding, step)).collect()
        };
        let mut batches = encode(counters.steps);
        while !batches.is_empty() && !should_stop() {
            let done_after = counters.steps + batches.len() as u64;
            let learn = || -> Result<(), NetError> {
                for batch in &batches {
                    counters.steps += 1;
                    counters.samples_owed -= settings.training.batch_size as f64;
                    learner.train(batch, counters.steps, rate_share)?;
                }
                Ok(())
            };
            let (outcome, next) = rayon::join(learn, || encode(done_after));
            outcome?;
            batches = next;
        }
        Ok(Losses::mean(&self.learner.take_losses()?))
    }
}

/// The batch of the step that comes after this many.
fn draw_batch(buffer: &ReplayBuffer, settings: &Settings, encoding: Encoding, steps_done: u64) -> Batch {
    let mut random = seeds::random(settings.seed, Purpose::Batch, steps_done);
    buffer.batch(BatchShape::new(settings, encoding), u64::MAX, &mut random)
}
