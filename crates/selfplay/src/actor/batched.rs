//! Games with a batched net: many at once on one thread, each with one leaf in a batch.
//!
//! The games form two groups. While the device evaluates the leaves of one, the thread searches for the other.
//! A batch goes as soon as each game of its group has had a turn, so nothing ever waits for one to fill.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use vibria_mcts::Gathered;
use vibria_model::{BatchedNet, EvaluationError};
use vibria_players::{BatchedSearch, EvaluationCache, GameHandle, LeafBatch};

use super::episode::Episode;
use super::new_game::random_game_plies;
use super::task::{FinishedGames, Task};
use crate::error::TrainError;
use crate::machine::Feeding;
use crate::settings::Settings;

/// The number that a game's search knows its one leaf by.
const ONLY_LEAF: usize = 0;
/// As a share of a game's length. The first games to end must still bring enough samples to start learning.
const MAX_HEAD_START: f64 = 2.0 / 3.0;

pub(super) struct BatchedGames<'a> {
    game: GameHandle,
    settings: &'a Settings,
    batch_size: usize,
    waiting: VecDeque<Task>,
    /// The plies that each of the first games hurries through. Games that began level would also end together, so
    /// learning would starve and then be swamped.
    head_starts: Vec<usize>,
    /// The first is the next to be searched for. The other's batch is with the net.
    groups: [Group; 2],
    cache: EvaluationCache,
    /// The net whose answers the cache holds.
    net: Option<Arc<dyn BatchedNet>>,
}

#[derive(Default)]
struct Group {
    /// In the order of their leaves in the batch.
    games: Vec<GameInFlight>,
    batch: LeafBatch,
    /// The batch went to a net that has since been replaced, so its answers are used but not cached.
    is_stale: bool,
}

struct GameInFlight {
    episode: Episode,
    search: Box<dyn BatchedSearch>,
}

impl<'a> BatchedGames<'a> {
    pub fn new(game: GameHandle, settings: &'a Settings, batch_size: usize, feeding: Feeding) -> Self {
        let mut games = Self {
            game,
            settings,
            batch_size,
            waiting: VecDeque::new(),
            head_starts: Vec::new(),
            groups: Default::default(),
            cache: EvaluationCache::new(feeding.cache_megabytes),
            net: None,
        };
        if feeding.staggers {
            let longest = (MAX_HEAD_START * random_game_plies(game.rules(), settings)) as usize;
            let count = games.capacity();
            games.head_starts = (0..count).map(|number| longest * number / count).collect();
        }
        games
    }

    /// The most games in flight.
    pub fn capacity(&self) -> usize {
        self.groups.len() * self.batch_size
    }

    pub fn is_staggering(&self) -> bool {
        let mut games = self.groups.iter().flat_map(|group| &group.games);
        !self.head_starts.is_empty() || games.any(|game| game.episode.is_hurrying())
    }

    pub fn unfinished(&self) -> usize {
        self.waiting.len() + self.groups.iter().map(|group| group.games.len()).sum::<usize>()
    }

    pub fn add(&mut self, tasks: Vec<Task>) {
        self.waiting.extend(tasks);
    }

    /// Plays for about `time`, or until it runs short of tasks. A batch stays with the net in the meantime.
    ///
    /// The games carry on with `net`, whichever they began with.
    pub fn work(
        &mut self,
        net: &Arc<dyn BatchedNet>,
        time: Duration,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<FinishedGames, TrainError> {
        let old_net = self.net.replace(Arc::clone(net));
        if !old_net.is_some_and(|old_net| Arc::ptr_eq(&old_net, net)) {
            self.cache.clear();
            for group in &mut self.groups {
                group.is_stale = true;
            }
        }
        let started = Instant::now();
        let had_spare_tasks = !self.waiting.is_empty();
        let mut finished = FinishedGames::default();
        while self.unfinished() > 0 && !should_stop() {
            self.round(&**net, &mut finished, should_stop).map_err(TrainError::in_selfplay)?;
            if started.elapsed() >= time || had_spare_tasks && self.waiting.is_empty() {
                break;
            }
        }
        if self.unfinished() == 0 {
            // A resumed run starts with an empty cache, and hits decide which leaves share a batch.
            self.net = None;
        }
        Ok(finished)
    }

    /// Gives the first group its answers, gathers its next batch, and sends that off.
    fn round(
        &mut self,
        net: &dyn BatchedNet,
        finished: &mut FinishedGames,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<(), EvaluationError> {
        let settings = self.settings;
        let [Group { games, batch, is_stale }, other] = &mut self.groups;
        let cache = if mem::take(is_stale) { None } else { Some(&mut self.cache) };
        batch.collect(cache, |index, answer| {
            let search = &mut games[index].search;
            let before = search.tree().simulations();
            search.apply(ONLY_LEAF, answer);
            finished.work.simulations += u64::from(search.tree().simulations() - before);
        })?;

        // Each game goes on until it has a leaf in the batch. One that ends makes way for another.
        while batch.len() < self.batch_size && !should_stop() {
            let index = batch.len();
            if index == games.len() {
                let Some(task) = self.waiting.pop_front() else { break };
                let mut search = self.game.batched_search(settings.search, net);
                let head_start = self.head_starts.pop().unwrap_or(0);
                let episode = Episode::begin(self.game.rules(), task, head_start, search.tree(), settings);
                games.push(GameInFlight { episode, search });
            }
            if !games[index].step(batch, &self.cache, settings, finished) {
                games.swap_remove(index);
            }
        }
        finished.work.cache_hits += mem::take(&mut batch.cache_hits);

        // This batch is queued before the other is waited for, so that a GPU goes straight on to it.
        let searched = Instant::now();
        batch.submit(net)?;
        let submitted = Instant::now();
        other.batch.wait()?;
        finished.work.add_batch(batch.len(), submitted.elapsed(), submitted - searched);
        self.groups.swap(0, 1);
        Ok(())
    }
}

impl GameInFlight {
    /// Does one simulation, or adds its leaf to the batch. Says whether the game goes on.
    fn step(
        &mut self,
        batch: &mut LeafBatch,
        cache: &EvaluationCache,
        settings: &Settings,
        finished: &mut FinishedGames,
    ) -> bool {
        let before = self.search.tree().simulations();
        match batch.gather(self.search.as_mut(), ONLY_LEAF, cache) {
            Gathered::Leaf | Gathered::Terminal => {}
            Gathered::Collision => unreachable!("a game's only leaf has been applied"),
            Gathered::Done => return self.episode.advance(self.search.tree(), settings, finished),
        }
        finished.work.simulations += u64::from(self.search.tree().simulations() - before);
        true
    }
}
