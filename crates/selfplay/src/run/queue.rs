//! The games that are to be played, and those that have been and are waiting for the trainer.
//!
//! An iteration is the next `games_per_iteration` games to finish, so a long game holds up nothing.

use std::collections::VecDeque;
use std::mem;

use vibria_storage::run::{Shard, StoredGame};

use crate::actor::{Source, Task};
use crate::settings::Settings;
use crate::state::Counters;
use crate::trainer::Origin;

/// Self-play waits when this many iterations are ahead of the trainer, which keeps its games fresh.
const MAX_AHEAD: usize = 2;

pub(super) struct GameQueue<'a> {
    settings: &'a Settings,
    /// If so, nothing of the next iteration is begun before this one is over, and a stop loses nothing.
    takes_turns: bool,
    /// The run's count of iterations whose games have been given ids, and the next id.
    begun: u64,
    next_id: u64,
    /// The ids not yet handed out, by source.
    unstarted: [VecDeque<u64>; 2],
    to_reanalyse: Vec<StoredGame>,
    tasks_out: usize,
    finished: Vec<StoredGame>,
    reanalysed: Vec<StoredGame>,
    complete: VecDeque<(Shard, Origin)>,
}

impl<'a> GameQueue<'a> {
    pub fn new(settings: &'a Settings, done: Counters, takes_turns: bool) -> Self {
        Self {
            settings,
            takes_turns,
            begun: done.iterations,
            next_id: done.next_game_id,
            unstarted: Default::default(),
            to_reanalyse: Vec::new(),
            tasks_out: 0,
            finished: Vec::new(),
            reanalysed: Vec::new(),
            complete: VecDeque::new(),
        }
    }

    pub fn next_id(&self) -> u64 {
        self.next_id
    }

    /// Adds an iteration whose games were played before the run was killed.
    pub fn add_played(&mut self, shard: Shard) {
        self.begun += 1;
        self.next_id = shard.next_id(self.next_id);
        self.complete.push_back((shard, Origin::SelfPlay));
    }

    /// The number of the next iteration to begin, counted from 0.
    pub fn next_iteration(&self) -> u64 {
        self.begun
    }

    /// Adds an iteration of games from elsewhere.
    pub fn add_data(&mut self, shard: Shard) {
        self.begun += 1;
        self.complete.push_back((shard, Origin::Data));
    }

    /// Adds the games to be reanalysed beside one iteration. A backlog of several iterations loses its oldest.
    pub fn add_to_reanalyse(&mut self, games: Vec<StoredGame>) {
        // Taking turns, anything left is this same list, from before the run was resumed.
        let kept = if self.takes_turns { 0 } else { 2 * MAX_AHEAD * games.len() };
        self.to_reanalyse.drain(..self.to_reanalyse.len().saturating_sub(kept));
        self.to_reanalyse.extend(games);
    }

    /// Whether self-play must wait for the trainer.
    pub fn is_full(&self) -> bool {
        self.complete.len() >= MAX_AHEAD
    }

    /// Up to `count` tasks for one source, from no later than `last_iteration`.
    pub fn hand_out(&mut self, source: Source, count: usize, last_iteration: u64) -> Vec<Task> {
        let count = if self.takes_turns { usize::MAX } else { count };
        while self.unstarted[source as usize].len() < count
            && self.begun < last_iteration
            && self.may_begin(source)
        {
            self.begin_iteration();
        }
        let reanalyses = if source == Source::Student { count.min(self.to_reanalyse.len()) } else { 0 };
        let ids = &mut self.unstarted[source as usize];
        let new = ids.drain(..ids.len().min(count - reanalyses)).map(|id| Task::Play(id, source));
        let tasks: Vec<_> = self.to_reanalyse.drain(..reanalyses).map(Task::Reanalyse).chain(new).collect();
        self.tasks_out += tasks.len();
        tasks
    }

    pub fn hand_in(&mut self, games: Vec<StoredGame>, reanalysed: Vec<StoredGame>) {
        self.tasks_out -= games.len() + reanalysed.len();
        self.reanalysed.extend(reanalysed);
        self.add_finished(games);
    }

    /// How many more games it takes before self-play must wait.
    pub fn room(&self) -> usize {
        let count = self.settings.selfplay.games_per_iteration as usize;
        (MAX_AHEAD.saturating_sub(self.complete.len()) * count).saturating_sub(self.finished.len())
    }

    /// Adds games, whether or not they were handed out here.
    pub fn add_finished(&mut self, games: Vec<StoredGame>) {
        self.finished.extend(games);
        let count = self.settings.selfplay.games_per_iteration as usize;
        while self.finished.len() >= count
            && (!self.takes_turns || self.tasks_out + self.to_reanalyse.len() == 0)
        {
            let mut games: Vec<_> = self.finished.drain(..count).collect();
            let mut reanalysed = mem::take(&mut self.reanalysed);
            games.sort_by_key(|game| game.id);
            reanalysed.sort_by_key(|game| game.id);
            let shard = Shard { game: self.settings.game.clone(), games, reanalysed };
            self.complete.push_back((shard, Origin::SelfPlay));
        }
    }

    pub fn has_complete(&self) -> bool {
        !self.complete.is_empty()
    }

    pub fn take_complete(&mut self) -> Option<(Shard, Origin)> {
        self.complete.pop_front()
    }

    /// One source may not run far ahead of the other, or the teacher's share would follow its speed.
    fn may_begin(&self, source: Source) -> bool {
        if self.takes_turns {
            return self.tasks_out == 0
                && self.finished.is_empty()
                && self.unstarted.iter().all(VecDeque::is_empty);
        }
        let other = &self.unstarted[1 - source as usize];
        (other.len() as u64) < self.settings.selfplay.games_per_iteration
    }

    fn begin_iteration(&mut self) {
        let ids = self.next_id..self.next_id + self.settings.selfplay.games_per_iteration;
        self.begun += 1;
        self.next_id = ids.end;
        for id in ids {
            let source = if self.settings.teacher.plays(id, self.settings.seed) {
                Source::Teacher
            } else {
                Source::Student
            };
            self.unstarted[source as usize].push_back(id);
        }
    }
}
