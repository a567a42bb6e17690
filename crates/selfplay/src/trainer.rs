//! Learning: takes in each iteration's games, then the steps that they call for.

use std::collections::VecDeque;
use std::thread;

use vibria_model::{Checkpoint, Encode, SparseWeights, Tensors};
use vibria_net::{Batch, Device, Learner, Losses, NetError, set_threads};

use crate::replay::{Replay, ReplayGame};
use crate::seeds::{self, Purpose};
use crate::settings::Settings;
use crate::shard::StoredGame;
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
        let learner = Learner::new(&from.weights, &from.optimiser, settings.optimiser, device)?;
        Ok(Self { settings, learner, replay: Replay::new(), iteration_sizes: VecDeque::new(), counters })
    }

    pub fn weights(&self) -> Result<SparseWeights, NetError> {
        self.learner.weights()
    }

    pub fn optimiser(&self) -> Tensors {
        self.learner.optimiser()
    }

    pub fn window(&self) -> u64 {
        self.replay.len()
    }

    /// How many of the newest iterations the window draws on.
    pub fn iterations_in_window(&self) -> u64 {
        self.iteration_sizes.len() as u64
    }

    /// Puts the games of an iteration that the counters already include in the window, as its newest.
    pub fn remember(&mut self, games: &[StoredGame]) -> Result<(), String> {
        for game in games {
            self.replay.push(ReplayGame::new(game, self.settings.training.td_lambda)?);
        }
        self.replay.trim(self.settings.replay.capacity(self.counters.positions));
        self.iteration_sizes.push_back(games.iter().map(StoredGame::sample_count).sum());
        while self.iteration_sizes.len() > 1
            && self.iteration_sizes.iter().skip(1).sum::<u64>() >= self.window()
        {
            self.iteration_sizes.pop_front();
        }
        Ok(())
    }

    /// Takes in an iteration's games, and gives the losses on them before any has been trained on.
    pub fn take_in(&mut self, games: &[StoredGame]) -> Result<Option<Losses>, String> {
        let positions: u64 = games.iter().map(StoredGame::sample_count).sum();
        self.counters.iterations += 1;
        self.counters.games += games.len() as u64;
        self.counters.positions += positions;
        self.counters.samples_owed += self.settings.training.reuse * positions as f64;
        self.remember(games)?;

        set_threads(1);
        let mut random = seeds::random(self.settings.seed, Purpose::HeldOut, self.counters.iterations);
        let held_out = || self.replay.batch(self.settings.training.batch_size, positions, &mut random);
        Ok((positions > 0).then(held_out).map(|batch| self.learner.losses(&batch)))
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
        let (mut total, first_step) = (Losses::default(), self.counters.steps);
        while self.steps_owed() > 0 && !should_stop() {
            for batch in self.next_batches(self.steps_owed().min(threads as u64)) {
                self.counters.steps += 1;
                self.counters.samples_owed -= self.settings.training.batch_size as f64;
                let losses = self.learner.train(&batch, self.counters.steps, rate_share)?;
                total.value += losses.value;
                total.policy += losses.policy;
            }
        }
        let steps = (self.counters.steps - first_step) as f64;
        total.value /= steps;
        total.policy /= steps;
        Ok((steps > 0.0).then_some(total))
    }

    /// Encodes the batches of the next steps, a thread for each.
    fn next_batches(&self, count: u64) -> Vec<Batch> {
        let (settings, replay, done) = (self.settings, &self.replay, self.counters.steps);
        let batch = move |ahead: u64| {
            let mut random = seeds::random(settings.seed, Purpose::Batch, done + ahead);
            replay.batch(settings.training.batch_size, u64::MAX, &mut random)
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
