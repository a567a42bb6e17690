//! The gate decides whether a candidate replaces the best net, and rates both. `docs/gate.md` explains it.
//!
//! A gate takes one or more turns, as time allows. `turn.rs` has its rules, and this file plays its games.

mod record;
#[cfg(test)]
mod tests;
mod turn;

use std::ops::{ControlFlow, Range};
use std::time::Instant;

use vibria_arena::{Entrant, EqualTime, Gauntlet};
use vibria_model::Checkpoint;
use vibria_players::{GameHandle, PlayerFactory};
use vibria_rules::{AnyHistory, mix};

pub(crate) use self::record::GateRecord;
pub(crate) use self::turn::{Decision, Turn};
use self::turn::{OnOpening, Pairing, Referee};
use crate::relay::Relay;
use crate::remote::GateHelpers;
use crate::seeds::{self, Purpose};
use crate::threads::ShouldStop;

pub(crate) struct Gate<'a> {
    pub game: GameHandle,
    pub turn: Turn<'a>,
    pub candidate: PlayerFactory,
    pub best: PlayerFactory,
    /// How to reach workers that can share the duel, with the candidate and the best net for them.
    pub workers: Option<(&'a dyn Relay, [Checkpoint; 2])>,
    /// The openings to play. If there are none, they are random.
    pub book: Vec<AnyHistory>,
    /// Where random ones begin.
    pub start: AnyHistory,
    pub run_seed: u64,
    /// The cores that its time counts for.
    pub cores: usize,
}

pub(crate) struct GateOutcome {
    /// The run's record, with this turn's games and decision added.
    pub record: GateRecord,
    pub decision: Decision,
    pub remote_games: u64,
    pub core_seconds: f64,
}

impl Gate<'_> {
    /// Takes one turn. If it is stopped, the games so far are kept.
    pub fn run(&self, mut record: GateRecord, should_stop: ShouldStop<'_>) -> GateOutcome {
        let started = Instant::now();
        // Other turns finish the opening that they have begun, and the next one waits the longer.
        let is_overdue = || self.turn.is_last && started.elapsed().as_secs_f64() >= self.turn.seconds;
        let mut matches = Matches {
            gate: self,
            started,
            should_stop: &|| should_stop() || is_overdue(),
            games: 0,
            remote_games: 0,
            sample_game: None,
        };
        let decision = self.turn.play(&mut record, &mut matches);

        if let Some(sample_game) = &matches.sample_game
            && (self.turn.is_last || !record.is_open)
        {
            let measured = EqualTime::measure(self.game, self.net(record.best), sample_game, should_stop);
            record.equal_time = measured.or(record.equal_time);
        }
        let core_seconds = started.elapsed().as_secs_f64() * self.cores as f64;
        if matches.games > 0 {
            record.core_seconds_per_game = Some(core_seconds / matches.games as f64);
        }
        GateOutcome { record, decision, remote_games: matches.remote_games, core_seconds }
    }

    fn net(&self, iteration: u64) -> &PlayerFactory {
        if iteration == self.turn.candidate { &self.candidate } else { &self.best }
    }

    /// The two players, and a seed that is theirs alone, so that a match can go on in a later turn or gate.
    fn line_up(&self, pairing: Pairing) -> (PlayerFactory, PlayerFactory, u64) {
        let seed_of = |net| seeds::seed(self.run_seed, Purpose::Gate, net);
        let Pairing::Ladder(entrant, rung) = pairing else {
            return (self.candidate.clone(), self.best.clone(), seed_of(self.turn.candidate));
        };
        let (player, seed) = match entrant {
            Entrant::Net(net) => (self.net(net).clone(), seed_of(net)),
            Entrant::Rung(above) => (above.player(self.game), seed_of(u64::MAX)),
        };
        (player, rung.player(self.game), mix(seed ^ u64::from(rung.number())))
    }
}

/// The games of one turn.
struct Matches<'a> {
    gate: &'a Gate<'a>,
    started: Instant,
    should_stop: ShouldStop<'a>,
    games: u64,
    remote_games: u64,
    /// The last that was played here.
    sample_game: Option<AnyHistory>,
}

impl Referee for Matches<'_> {
    fn play(&mut self, pairing: Pairing, openings: Range<usize>, on_opening: OnOpening<'_>) {
        let gate = self.gate;
        let (player, opponent, seed) = gate.line_up(pairing);
        let threads = gate.turn.threads;
        let mut helpers = None;
        if let (Pairing::Duel, Some((relay, nets))) = (pairing, &gate.workers) {
            helpers = GateHelpers::hire(*relay, nets, seed, openings.start + threads..openings.end).ok();
        }

        // The time is told once a round, as a stop in between would throw away openings that are nearly over.
        let mut seconds = 0.0;
        let mut played = 0;
        let mut next = openings.start;
        let mut flow = ControlFlow::Continue(());
        while flow.is_continue() && next < openings.end && !(self.should_stop)() {
            if let Some(score) = helpers.as_mut().and_then(|helpers| helpers.score(next)) {
                self.games += 2;
                self.remote_games += 2;
                flow = on_opening(score, self.started.elapsed().as_secs_f64());
                next += 1;
                continue;
            }
            let mut count = openings.end - next;
            if helpers.is_some() {
                // One round at a time, to see what they have done meanwhile.
                count = count.min(threads);
            }
            let gauntlet = Gauntlet {
                first_opening: next,
                book: &gate.book,
                start: Some(&gate.start),
                ..Gauntlet::new(gate.game, count, seed, threads)
            };
            gauntlet.play(&player, &opponent, self.should_stop, &mut |pair| {
                self.games += 2;
                self.sample_game = Some(pair.0[0].history.clone());
                played += 1;
                if played % threads == 0 || played == openings.len() {
                    seconds = self.started.elapsed().as_secs_f64();
                }
                flow = on_opening(pair.score(), seconds);
                flow
            });
            next += count;
        }
    }
}
