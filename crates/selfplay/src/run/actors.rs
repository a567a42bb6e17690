//! A run's actors, the student's and the teacher's, and which of them works next.

use std::collections::VecDeque;

use super::context::Context;
use super::queue::GameQueue;
use crate::actor::{Actor, Source, Task};
use crate::agent::Agent;
use crate::error::TrainError;
use crate::machine::Feeding;

#[derive(Default)]
pub(super) struct Actors<'a> {
    /// The longest idle first. There may be more actors than cores, and then they take turns.
    idle: VecDeque<Actor<'a>>,
    teacher: Option<Agent>,
    /// The unfinished games of the actors that are at work.
    games_away: usize,
}

/// An actor with what it needs for a turn of work.
pub(super) struct SelfPlayJob<'a> {
    pub actor: Actor<'a>,
    pub agent: Agent,
    pub tasks: Vec<Task>,
    /// To be given back with the actor.
    pub games: usize,
}

impl<'a> Actors<'a> {
    /// Adds as many actors as can usefully play with `agent`.
    pub fn add(
        &mut self,
        context: &Context<'a>,
        source: Source,
        agent: &Agent,
    ) -> Result<Feeding, TrainError> {
        let feeding = Feeding::plan(context.game, context.settings, agent, context.resources)?;
        for number in 0..feeding.actors {
            self.idle.push_back(Actor::new(context.game, context.settings, feeding, source, number));
        }
        if source == Source::Teacher {
            self.teacher = Some(agent.clone());
        }
        Ok(feeding)
    }

    /// The games that have been handed out and are not finished.
    pub fn games_in_flight(&self) -> usize {
        self.games_away + self.idle.iter().map(Actor::unfinished).sum::<usize>()
    }

    /// A job for the longest idle actor that has work or can get some.
    pub fn next_job(
        &mut self,
        student: &Agent,
        queue: &mut GameQueue<'_>,
        last_iteration: u64,
    ) -> Option<SelfPlayJob<'a>> {
        for (index, actor) in self.idle.iter().enumerate() {
            let wanted = actor.tasks_wanted();
            let tasks = queue.hand_out(actor.source, wanted, last_iteration);
            let games = actor.unfinished() + tasks.len();
            if games == 0 {
                continue;
            }
            let agent = match actor.source {
                Source::Student => student.clone(),
                Source::Teacher => self.teacher.clone()?,
            };
            self.games_away += games;
            return Some(SelfPlayJob { actor: self.idle.remove(index)?, agent, tasks, games });
        }
        None
    }

    pub fn give_back(&mut self, actor: Actor<'a>, games: usize) {
        self.games_away -= games;
        self.idle.push_back(actor);
    }
}
