//! Playing games. An [`Actor`] is one thread's work: it is handed [`Task`]s and gives back stored games.

mod batched;
mod classical;
mod episode;
mod hybrid;
mod inline;
mod new_game;
mod reanalyse;
mod task;
#[cfg(test)]
pub(crate) mod tests;

use std::time::{Duration, Instant};

use vibria_players::GameHandle;

use self::batched::BatchedGames;
pub use self::task::{FinishedGames, Source, Task};
use crate::agent::Agent;
use crate::error::TrainError;
use crate::machine::Feeding;
use crate::settings::Settings;

/// An actor with a batched net comes back this often, to hand in its games and pick up the newest weights.
const BATCHED_TURN: Duration = Duration::from_millis(100);
/// Any other actor's share of an iteration is cut into this many jobs, so that no core waits long for the last.
const JOBS_PER_ITERATION: usize = 8;

/// Plays games on one thread at a time, and keeps those that it has under way.
pub struct Actor<'a> {
    pub(crate) source: Source,
    /// Actors of one source are numbered from 0, which spreads them over the devices.
    number: usize,
    /// How many share the work.
    actors: usize,
    game: GameHandle,
    settings: &'a Settings,
    batched: Option<BatchedGames<'a>>,
}

impl<'a> Actor<'a> {
    /// An actor for the kind of agent that `feeding` was planned for.
    pub fn new(
        game: GameHandle,
        settings: &'a Settings,
        feeding: Feeding,
        source: Source,
        number: usize,
    ) -> Self {
        let batched = feeding.batch_size.map(|size| BatchedGames::new(game, settings, size, feeding));
        Self { source, number, actors: feeding.actors, game, settings, batched }
    }

    /// Whether some of its games are still hurrying through their first plies.
    pub fn is_staggering(&self) -> bool {
        self.batched.as_ref().is_some_and(BatchedGames::is_staggering)
    }

    /// The games that it has taken and not finished.
    pub fn unfinished(&self) -> usize {
        self.batched.as_ref().map_or(0, BatchedGames::unfinished)
    }

    /// How many tasks would keep it busy for a turn.
    pub fn tasks_wanted(&self) -> usize {
        let share = (self.settings.selfplay.games_per_iteration as usize).div_ceil(self.actors);
        match &self.batched {
            Some(games) => (games.capacity() + share).saturating_sub(games.unfinished()),
            None => share.div_ceil(JOBS_PER_ITERATION),
        }
    }

    /// Works for a while. What `should_stop` interrupts may be lost.
    pub fn work(
        &mut self,
        tasks: Vec<Task>,
        agent: &Agent,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<FinishedGames, TrainError> {
        let started = Instant::now();
        let mut finished = match (agent, &mut self.batched) {
            (Agent::Batched(copies), Some(games)) => {
                games.add(tasks);
                games.work(&copies[self.number % copies.len()], BATCHED_TURN, should_stop)?
            }
            (Agent::Inline(net), None) => inline::play(self.game, self.settings, net, tasks, should_stop),
            (&Agent::AlphaBeta(limits), None) => {
                classical::play(self.game, self.settings, limits, tasks, should_stop)
            }
            _ => unreachable!("an actor's agent keeps its kind"),
        };
        finished.work.playing = started.elapsed();
        Ok(finished)
    }
}
