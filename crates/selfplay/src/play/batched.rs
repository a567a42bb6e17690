//! Games with a residual net: many at once on one thread, each with one leaf in a batch.
//!
//! The games form two teams. While the device evaluates the leaves of one, the thread searches for the other.
//! A batch goes as soon as each game of its team has had a turn, so nothing ever waits for one to fill.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use vibria_mcts::{Gathered, Leaf, Search};
use vibria_model::{BatchEvaluator, Encode, EvaluationError};
use vibria_players::{EvaluationCache, LeafBatch};

use super::episode::Episode;
use super::{Harvest, Task};
use crate::TrainError;
use crate::settings::Settings;

pub(crate) struct BatchedLane<'a, G: Encode> {
    settings: &'a Settings,
    waiting: VecDeque<Task>,
    /// The first is the next to be searched for. The other's batch is with the net.
    teams: [Team<G>; 2],
    cache: EvaluationCache,
    /// The net whose answers the cache holds.
    net: Option<Arc<dyn BatchEvaluator>>,
}

struct Team<G: Encode> {
    /// In the order of their leaves in the batch.
    games: Vec<Slot<G>>,
    batch: LeafBatch,
    /// The batch went to a net that has since been replaced, so its answers are used but not cached.
    is_stale: bool,
}

struct Slot<G: Encode> {
    episode: Episode<G>,
    search: Search<G>,
    leaf: Leaf<G>,
}

impl<'a, G: Encode> BatchedLane<'a, G> {
    pub fn new(settings: &'a Settings) -> Self {
        let teams =
            [(); 2].map(|()| Team { games: Vec::new(), batch: LeafBatch::default(), is_stale: false });
        let cache = EvaluationCache::new(settings.batching.cache_megabytes);
        Self { settings, waiting: VecDeque::new(), teams, cache, net: None }
    }

    /// The most games in flight.
    pub fn capacity(&self) -> usize {
        self.teams.len() * self.settings.batching.batch_size
    }

    pub fn unfinished(&self) -> usize {
        self.waiting.len() + self.teams.iter().map(|team| team.games.len()).sum::<usize>()
    }

    pub fn add(&mut self, tasks: impl IntoIterator<Item = Task>) {
        self.waiting.extend(tasks);
    }

    /// Plays for about `time`, or until it runs short of tasks. A batch stays with the net in the meantime.
    ///
    /// The games carry on with `net`, whichever they began with.
    pub fn work(
        &mut self,
        net: &Arc<dyn BatchEvaluator>,
        time: Duration,
        should_stop: &impl Fn() -> bool,
    ) -> Result<Harvest, TrainError> {
        if !self.net.replace(Arc::clone(net)).is_some_and(|old| Arc::ptr_eq(&old, net)) {
            self.cache.clear();
            for team in self.teams.iter_mut() {
                team.is_stale = true;
            }
        }
        let started = Instant::now();
        let had_spare_tasks = !self.waiting.is_empty();
        let mut harvest = Harvest::default();
        while self.unfinished() > 0 && !should_stop() {
            self.round(&**net, &mut harvest, should_stop)
                .map_err(|error| TrainError::device(error, "batching.batch_size"))?;
            if started.elapsed() >= time || had_spare_tasks && self.waiting.is_empty() {
                break;
            }
        }
        if self.unfinished() == 0 {
            // A resumed run starts with an empty cache, and hits decide which leaves share a batch.
            self.net = None;
        }
        Ok(harvest)
    }

    fn round(
        &mut self,
        net: &dyn BatchEvaluator,
        harvest: &mut Harvest,
        should_stop: &impl Fn() -> bool,
    ) -> Result<(), EvaluationError> {
        let Self { settings, waiting, teams: [Team { games, batch, is_stale }, other], cache, .. } = self;
        let mut no_cache = EvaluationCache::new(0);
        batch.collect(
            if mem::take(is_stale) { &mut no_cache } else { cache },
            |index, chances, logits| {
                let Slot { search, leaf, .. } = &mut games[index];
                let before = search.simulations();
                search.apply(leaf, chances, logits);
                harvest.work.simulations += u64::from(search.simulations() - before);
            },
        )?;

        // Each game goes on until it has a leaf in the batch. One that ends makes way for another.
        while batch.len() < settings.batching.batch_size && !should_stop() {
            if batch.len() == games.len() {
                let Some(task) = waiting.pop_front() else { break };
                let mut search = Search::new(settings.search);
                games.push(Slot {
                    episode: Episode::begin(task, &mut search, settings),
                    search,
                    leaf: Leaf::default(),
                });
            }
            let index = batch.len();
            if !games[index].step(batch, cache, settings, harvest) {
                games.swap_remove(index);
            }
        }

        // Work on a GPU is done in order, so the other batch is fetched before this one is queued behind it.
        let searched = Instant::now();
        other.batch.wait()?;
        let fetched = Instant::now();
        batch.submit(net)?;
        harvest.work.add_batch(batch.len(), fetched - searched, fetched.elapsed());
        self.teams.swap(0, 1);
        Ok(())
    }
}

impl<G: Encode> Slot<G> {
    /// Does one simulation, or adds its leaf to the batch. Says whether the game goes on.
    fn step(
        &mut self,
        batch: &mut LeafBatch,
        cache: &EvaluationCache,
        settings: &Settings,
        harvest: &mut Harvest,
    ) -> bool {
        let before = self.search.simulations();
        match self.search.gather(&mut self.leaf) {
            Gathered::Leaf => {
                if let Some((chances, logits)) = batch.add(&self.leaf, cache) {
                    self.search.apply(&self.leaf, chances, logits);
                    harvest.work.cache_hits += 1;
                }
            }
            Gathered::Known => {}
            Gathered::Blocked => unreachable!("a game's only leaf has been applied"),
            Gathered::Done => return self.episode.carry_on(&mut self.search, settings, harvest),
        }
        harvest.work.simulations += u64::from(self.search.simulations() - before);
        true
    }
}
