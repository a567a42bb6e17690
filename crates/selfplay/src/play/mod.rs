//! Playing games. A [`Lane`] is one thread's work; it is handed [`Task`]s and gives back stored games.

mod batched;
mod classical;
mod episode;
mod inline;
mod new_game;
mod refresh;
#[cfg(test)]
pub(crate) mod tests;

use std::time::{Duration, Instant};

use vibria_players::Playable;
use vibria_rules::{Game, Wdl};

pub(crate) use self::batched::BatchedLane;
use self::classical::ClassicalLane;
pub(crate) use self::inline::InlineLane;
use crate::TrainError;
use crate::engine::Engine;
use crate::settings::Settings;
use crate::shard::StoredGame;
use crate::speed::Work;

/// Who searches for a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// The net in training.
    Student,
    Teacher,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Task {
    /// Play the game with this id.
    Play(u64, Source),
    /// Search this game's samples again.
    Refresh(StoredGame),
}

/// What a lane has to show for a turn of work.
#[derive(Default)]
pub(crate) struct Harvest {
    pub games: Vec<StoredGame>,
    pub refreshed: Vec<StoredGame>,
    pub work: Work,
}

/// What one search found.
struct Finding<G: Game> {
    chosen: G::Move,
    estimate: Wdl,
    /// Empty if the position is no sample.
    policy: Vec<(u32, u16)>,
    simulations: u64,
}

/// A batched lane comes back this often, to hand in its games and pick up the newest weights.
const TURN: Duration = Duration::from_millis(100);

/// The means of playing games on one thread at a time, with the games that it has under way.
pub(crate) struct Lane<'a, G: Playable> {
    pub source: Source,
    /// Lanes of one source are numbered from 0, which spreads them over the devices.
    number: usize,
    settings: &'a Settings,
    batched: Option<BatchedLane<'a, G>>,
}

impl<'a, G: Playable> Lane<'a, G> {
    pub fn new(source: Source, number: usize, engine: &Engine, settings: &'a Settings) -> Self {
        let batched =
            if matches!(engine, Engine::Resnet(_)) { Some(BatchedLane::new(settings)) } else { None };
        Self { source, number, settings, batched }
    }

    /// The games that it has taken and not finished.
    pub fn unfinished(&self) -> usize {
        self.batched.as_ref().map_or(0, BatchedLane::unfinished)
    }

    /// How many tasks would keep it busy for a turn, if `lanes` share the work.
    pub fn appetite(&self, lanes: usize) -> usize {
        // Short jobs mean that no core waits long for the last.
        const JOBS_PER_ITERATION: usize = 8;
        let share = (self.settings.selfplay.games_per_iteration as usize).div_ceil(lanes);
        match &self.batched {
            Some(lane) => (lane.capacity() + share).saturating_sub(lane.unfinished()),
            None => share.div_ceil(JOBS_PER_ITERATION),
        }
    }

    /// Works for a while. What `should_stop` interrupts may be lost.
    pub fn work(
        &mut self,
        tasks: Vec<Task>,
        engine: &Engine,
        should_stop: &impl Fn() -> bool,
    ) -> Result<Harvest, TrainError> {
        let started = Instant::now();
        let mut harvest = match (engine, &mut self.batched) {
            (Engine::Resnet(copies), Some(lane)) => {
                lane.add(tasks);
                lane.work(&copies[self.number % copies.len()], TURN, should_stop)?
            }
            (Engine::Sparse(net), None) => InlineLane::<G>::new(self.settings, net).work(tasks, should_stop),
            (&Engine::AlphaBeta(limits), None) => {
                ClassicalLane::<G>::new(self.settings, limits).work(tasks, should_stop)
            }
            _ => unreachable!("a lane's engine keeps its kind"),
        };
        harvest.work.playing = started.elapsed();
        Ok(harvest)
    }
}
