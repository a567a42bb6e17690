//! Learning: takes in each iteration's games, then the steps that they call for.

use std::collections::VecDeque;

use vibria_model::{Checkpoint, Tensors, Weights};
use vibria_net::{Batch, Device, Learner, Losses, NetError, set_threads};
use vibria_players::GameHandle;
use vibria_storage::run::{Shard, StoredGame};

use crate::replay::{ReplayBuffer, ReplayGame};
use crate::seeds::{self, Purpose};
use crate::settings::Settings;
use crate::state::Counters;
use crate::threads::on_threads;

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
            counters,
        })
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
        for game in &shard.games {
            self.buffer.push(ReplayGame::new(self.game, game, lambda)?);
        }
        for game in &shard.reanalysed {
            self.buffer.replace(ReplayGame::new(self.game, game, lambda)?);
        }
        self.end_iteration(shard.sample_count());
        Ok(())
    }

    fn end_iteration(&mut self, samples: u64) {
        self.buffer.trim(self.settings.replay.capacity(self.counters.positions));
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
        for stored in &shard.games {
            let game = ReplayGame::of_data(self.game, stored, lambda)?;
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
    pub(crate) fn losses_on_newest(&self, positions: u64) -> Result<Option<Losses>, NetError> {
        set_threads(1);
        if positions == 0 {
            return Ok(None);
        }
        let mut random = seeds::random(self.settings.seed, Purpose::HeldOut, self.counters.iterations);
        let size = self.settings.training.batch_size;
        let batch = self.buffer.batch(self.learner.encoding(), size, size, positions, &mut random);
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
        threads: usize,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Option<Losses>, NetError> {
        set_threads(threads);
        let mut losses = Vec::new();
        while self.steps_owed() > 0 && !should_stop() {
            for batch in self.next_batches(self.steps_owed().min(threads as u64)) {
                self.counters.steps += 1;
                self.counters.samples_owed -= self.settings.training.batch_size as f64;
                losses.push(self.learner.train(&batch, self.counters.steps, rate_share)?);
            }
        }
        Ok(Losses::mean(&losses))
    }

    /// Encodes the batches of the next steps, a thread for each.
    fn next_batches(&self, count: u64) -> Vec<Batch> {
        let settings = self.settings;
        let buffer = &self.buffer;
        let encoding = self.learner.encoding();
        let done = self.counters.steps;
        let size = settings.training.batch_size;
        let policies = (settings.training.policy_share * size as f64).ceil() as usize;
        on_threads(count as usize, |ahead| {
            let mut random = seeds::random(settings.seed, Purpose::Batch, done + ahead as u64);
            buffer.batch(encoding, size, policies, u64::MAX, &mut random)
        })
    }
}
