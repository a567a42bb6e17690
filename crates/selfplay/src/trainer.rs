//! Learning: takes in each iteration's games, then the steps that they call for.

use std::collections::VecDeque;
use std::thread;

use vibria_model::{Checkpoint, Encode, Tensors, Weights};
use vibria_net::{Batch, Device, Learner, Losses, NetError, set_threads};

use crate::replay::{Replay, ReplayGame};
use crate::seeds::{self, Purpose};
use crate::settings::Settings;
use crate::shard::{Shard, StoredGame};
use crate::state::Counters;

pub(crate) struct Trainer<'a, G: Encode> {
    settings: &'a Settings,
    learner: Learner,
    replay: Replay<G>,
    /// The samples that each iteration in the window brought, oldest first.
    iteration_sizes: VecDeque<u64>,
    pub counters: Counters,
}

impl<'a, G: Encode> Trainer<'a, G> {
    /// A trainer with an empty window.
    pub fn new(
        settings: &'a Settings,
        from: &Checkpoint,
        counters: Counters,
        device: Device,
    ) -> Result<Self, NetError> {
        set_threads(1);
        let learner =
            Learner::new(&from.weights, &from.optimiser, settings.optimiser, device, settings.net.precision)?;
        Ok(Self { settings, learner, replay: Replay::new(), iteration_sizes: VecDeque::new(), counters })
    }

    pub fn weights(&self) -> Result<Weights, NetError> {
        self.learner.weights()
    }

    pub fn optimiser(&self) -> Result<Tensors, NetError> {
        self.learner.optimiser()
    }

    pub fn window(&self) -> u64 {
        self.replay.len()
    }

    pub fn has_game(&self, id: u64) -> bool {
        self.replay.has_game(id)
    }

    /// How many of the newest iterations the window draws on.
    pub fn iterations_in_window(&self) -> u64 {
        self.iteration_sizes.len() as u64
    }

    /// Puts the games of an iteration that the counters already include in the window, as its newest.
    pub fn remember(&mut self, iteration: u64, shard: &Shard) -> Result<(), String> {
        let lambda =
            self.settings.training.lambda_after((iteration - 1) * self.settings.selfplay.games_per_iteration);
        for game in &shard.games {
            self.replay.push(ReplayGame::new(game, lambda)?);
        }
        for game in &shard.refreshed {
            self.replay.replace(ReplayGame::new(game, lambda)?);
        }
        self.replay.trim(self.settings.replay.capacity(self.counters.positions));
        self.iteration_sizes.push_back(shard.sample_count());
        while self.iteration_sizes.len() > 1
            && self.iteration_sizes.iter().skip(1).sum::<u64>() >= self.window()
        {
            self.iteration_sizes.pop_front();
        }
        Ok(())
    }

    /// Takes in an iteration. A reanalysed position has new targets, so it calls for steps as a new one does.
    pub fn take_in(&mut self, shard: &Shard) -> Result<(), String> {
        let counters = &mut self.counters;
        let refreshed = shard.refreshed.iter().map(StoredGame::sample_count).sum::<u64>();
        counters.iterations += 1;
        counters.games += shard.games.len() as u64;
        counters.next_game_id = shard.next_id(counters.next_game_id);
        counters.positions += shard.sample_count();
        counters.samples_owed += self.settings.training.reuse * (shard.sample_count() + refreshed) as f64;
        self.remember(self.counters.iterations, shard)
    }

    /// The losses on a batch from the newest `positions`, if there are any.
    pub fn losses_on_newest(&self, positions: u64) -> Result<Option<Losses>, NetError> {
        set_threads(1);
        let Settings { seed, net, training, .. } = self.settings;
        let mut random = seeds::random(*seed, Purpose::HeldOut, self.counters.iterations);
        let batch = if positions > 0 {
            Some(self.replay.batch(net.architecture(), training.batch_size, positions, &mut random))
        } else {
            None
        };
        batch.map(|batch| self.learner.losses(&batch)).transpose()
    }

    pub fn steps_owed(&self) -> u64 {
        let is_warm = self.counters.positions >= self.settings.replay.least_positions && self.window() > 0;
        if is_warm {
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
        should_stop: &impl Fn() -> bool,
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
        let replay = &self.replay;
        let done = self.counters.steps;
        let batch = move |ahead: u64| {
            let mut random = seeds::random(settings.seed, Purpose::Batch, done + ahead);
            replay.batch(settings.net.architecture(), settings.training.batch_size, u64::MAX, &mut random)
        };
        thread::scope(|scope| {
            let helpers: Vec<_> = (1..count).map(|ahead| scope.spawn(move || batch(ahead))).collect();
            let joined = helpers
                .into_iter()
                .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            [batch(0)].into_iter().chain(joined).collect()
        })
    }
}
