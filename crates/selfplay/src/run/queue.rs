//! The iterations that have been begun and not yet learned from.

use std::collections::VecDeque;
use std::ops::Range;

use crate::shard::StoredGame;

/// Self-play waits when this many iterations are ahead of the trainer, which keeps its games fresh.
const MOST_AHEAD: usize = 2;

struct Iteration {
    ids: Range<u64>,
    games: Vec<StoredGame>,
}

impl Iteration {
    fn is_complete(&self) -> bool {
        self.games.len() as u64 == self.ids.end - self.ids.start
    }
}

pub(super) struct GameQueue {
    iterations: VecDeque<Iteration>,
    /// The run's count of iterations begun, and the id of the first game not yet handed out.
    begun: u64,
    next_id: u64,
}

impl GameQueue {
    pub fn new(iterations_done: u64, games_done: u64) -> Self {
        Self { iterations: VecDeque::new(), begun: iterations_done, next_id: games_done }
    }

    /// Adds an iteration whose games were played before the run was killed.
    pub fn add_played(&mut self, games: Vec<StoredGame>) {
        let ids = self.next_id..self.next_id + games.len() as u64;
        (self.begun, self.next_id) = (self.begun + 1, ids.end);
        self.iterations.push_back(Iteration { ids, games });
    }

    /// The ids of up to `count` games to play next, unless self-play is far enough ahead.
    pub fn hand_out(
        &mut self,
        count: u64,
        games_per_iteration: u64,
        last_iteration: u64,
    ) -> Option<Range<u64>> {
        if self.iterations.back().is_none_or(|newest| newest.ids.end == self.next_id) {
            if self.iterations.len() >= MOST_AHEAD || self.begun >= last_iteration {
                return None;
            }
            self.begun += 1;
            self.iterations.push_back(Iteration {
                ids: self.next_id..self.next_id + games_per_iteration,
                games: Vec::new(),
            });
        }
        let ids = self.next_id..self.iterations.back()?.ids.end.min(self.next_id + count);
        self.next_id = ids.end;
        Some(ids)
    }

    pub fn hand_in(&mut self, games: Vec<StoredGame>) {
        for game in games {
            if let Some(iteration) =
                self.iterations.iter_mut().find(|iteration| iteration.ids.contains(&game.id))
            {
                iteration.games.push(game);
            }
        }
    }

    pub fn has_complete(&self) -> bool {
        self.iterations.front().is_some_and(Iteration::is_complete)
    }

    /// The games of the oldest iteration, in order, once all have been played.
    pub fn take_complete(&mut self) -> Option<Vec<StoredGame>> {
        let mut games = self.has_complete().then(|| self.iterations.pop_front()).flatten()?.games;
        games.sort_by_key(|game| game.id);
        Some(games)
    }
}
