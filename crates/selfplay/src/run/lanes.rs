//! A run's lanes, the student's and the teacher's, and which of them works next.

use std::collections::VecDeque;

use vibria_net::Devices;
use vibria_players::Playable;

use super::queue::GameQueue;
use crate::engine::Engine;
use crate::play::{Lane, Source, Task};
use crate::settings::Settings;

pub(super) struct Lanes<'a, G: Playable> {
    /// The longest idle first. There may be more lanes than cores, and then they take turns.
    idle: VecDeque<Lane<'a, G>>,
    /// By source.
    counts: [usize; 2],
    teacher: Option<Engine>,
    /// The unfinished games of the lanes that are at work.
    games_away: usize,
}

/// A lane with what it needs for a turn of work.
pub(super) struct Shift<'a, G: Playable> {
    pub lane: Lane<'a, G>,
    pub engine: Engine,
    pub tasks: Vec<Task>,
    /// To be given back with the lane.
    pub games: usize,
}

impl<G: Playable> Default for Lanes<'_, G> {
    fn default() -> Self {
        Self { idle: VecDeque::new(), counts: [0; 2], teacher: None, games_away: 0 }
    }
}

impl<'a, G: Playable> Lanes<'a, G> {
    pub fn new(
        student: &Engine,
        teacher: Option<Engine>,
        settings: &'a Settings,
        devices: &Devices,
        threads: usize,
    ) -> Self {
        let mut idle = VecDeque::new();
        let mut counts = [0; 2];
        let teaching = teacher.as_ref().map(|engine| (Source::Teacher, engine));
        for (source, engine) in [(Source::Student, student)].into_iter().chain(teaching) {
            counts[source as usize] = engine.lane_count(settings, devices, threads);
            idle.extend(
                (0..counts[source as usize]).map(|number| Lane::new(source, number, engine, settings)),
            );
        }
        Self { idle, counts, teacher, games_away: 0 }
    }

    /// The games that have been handed out and are not finished.
    pub fn games_in_flight(&self) -> usize {
        self.games_away + self.idle.iter().map(Lane::unfinished).sum::<usize>()
    }

    /// The longest idle lane that has work or can get some.
    pub fn next_shift(
        &mut self,
        student: &Engine,
        queue: &mut GameQueue<'_>,
        last_iteration: u64,
    ) -> Option<Shift<'a, G>> {
        let (place, tasks) = self.idle.iter().enumerate().find_map(|(place, lane)| {
            let tasks =
                queue.hand_out(lane.source, lane.appetite(self.counts[lane.source as usize]), last_iteration);
            if lane.unfinished() + tasks.len() > 0 { Some((place, tasks)) } else { None }
        })?;
        let lane = self.idle.remove(place)?;
        let engine =
            self.teacher.as_ref().filter(|_| lane.source == Source::Teacher).unwrap_or(student).clone();
        let games = lane.unfinished() + tasks.len();
        self.games_away += games;
        Some(Shift { lane, engine, tasks, games })
    }

    pub fn give_back(&mut self, lane: Lane<'a, G>, games: usize) {
        self.games_away -= games;
        self.idle.push_back(lane);
    }
}
