//! The gate decides whether a candidate replaces the best net. `docs/training.md` explains it.
//!
//! Both nets play the same rung of the ladder from the same openings, until a sequential test has a verdict. The
//! winner then looks for its level on the ladder, which rates it and chooses the rung for the next gate.

mod comparison;

use std::ops::ControlFlow;
use std::time::Instant;

use vibria_arena::{Climb, Entrant, Gauntlet, Rung, Until};
use vibria_model::Checkpoint;
use vibria_players::{GameHandle, PlayerFactory};
use vibria_rules::{AnyHistory, mix};

use self::comparison::Comparison;
use crate::relay::Relay;
use crate::remote::GateHelpers;
use crate::settings;
use crate::state::LadderRecord;
use crate::threads::ShouldStop;

/// The length of a match that tries a rung, or measures the step between two.
const SCOUTING_OPENINGS: usize = 10;
/// The comparison may use this share of a gate's time, which leaves some for climbing the ladder.
const COMPARISON_SHARE: f64 = 0.7;
/// A rung is too slow for a gate that would have time for fewer openings than this.
const MIN_USEFUL_OPENINGS: f64 = 6.0;

pub(crate) struct Gate<'a> {
    pub game: GameHandle,
    pub settings: &'a settings::Gate,
    /// The iteration that the candidate was taken at.
    pub iteration: u64,
    pub candidate: PlayerFactory,
    pub best: PlayerFactory,
    /// How to reach workers that can share the games, with the candidate and the best net for them.
    pub workers: Option<(&'a dyn Relay, [Checkpoint; 2])>,
    /// The openings to play. If there are none, they are random.
    pub book: Vec<AnyHistory>,
    pub seed: u64,
    pub threads: usize,
    /// The time allowed. When it is up, the games so far decide.
    pub seconds: f64,
}

pub(crate) struct GateOutcome {
    /// The run's record, with this gate's games and decision added.
    pub record: LadderRecord,
    pub rung: Rung,
    pub comparison: Comparison,
    pub remote_openings: u64,
}

impl Gate<'_> {
    pub fn run(&self, mut record: LadderRecord, should_stop: ShouldStop<'_>) -> GateOutcome {
        let started = Instant::now();
        let has_used = |share: f64| should_stop() || started.elapsed().as_secs_f64() >= share * self.seconds;
        let rung = Rung::new(record.rung).unwrap_or_default();

        let (comparison, remote_openings) = self.compare(rung, &|| has_used(COMPARISON_SHARE));
        record.matches.add(Entrant::Net(self.iteration), rung, comparison.candidate.of_match());
        record.matches.add(Entrant::Net(record.best), rung, comparison.best.of_match());
        record.last_candidate = self.iteration;
        let mut winner = &self.best;
        let mut score = comparison.best.mean();
        if comparison.promotes(self.settings.strict) {
            record.best = self.iteration;
            winner = &self.candidate;
            score = comparison.candidate.mean();
        }

        let openings_per_second = (comparison.best.count() as f64).max(0.5) / started.elapsed().as_secs_f64();
        let highest = highest_affordable(rung, openings_per_second * COMPARISON_SHARE * self.seconds);
        let climb =
            Climb { net: record.best, from: rung, first_score: Some(score), highest, until: Until::Level };
        self.climb(&mut record, climb, winner, &|| has_used(1.0));

        let nearest = record.matches.ratings().nearest_rung(Entrant::Net(record.best));
        record.rung = nearest.unwrap_or(rung).min(highest).number();
        GateOutcome { record, rung, comparison, remote_openings }
    }

    /// Also gives the number of openings that workers played.
    fn compare(&self, rung: Rung, should_stop: ShouldStop<'_>) -> (Comparison, u64) {
        let mut comparison = Comparison::new(self.settings.margin);
        let max_openings = self.at_most(self.settings.max_openings);
        let mut helpers = None;
        if let Some((relay, nets)) = &self.workers {
            helpers = GateHelpers::hire(*relay, nets, rung, self.seed, self.threads..max_openings).ok();
        }
        let mut remote_openings = 0;
        let mut next = 0;
        while !comparison.is_over() && next < max_openings && !should_stop() {
            if let Some([candidate, best]) = helpers.as_mut().and_then(|helpers| helpers.scores(next)) {
                comparison.add(candidate, best);
                next += 1;
                remote_openings += 1;
                continue;
            }
            let mut openings = max_openings - next;
            if helpers.is_some() {
                // One round at a time, to see what they have done meanwhile.
                openings = openings.min(self.threads);
            }
            let gauntlet = Gauntlet { first_opening: next, ..self.gauntlet(openings, self.seed) };
            gauntlet.play(
                &[&self.candidate, &self.best],
                &rung.player(self.game),
                should_stop,
                &mut |pairs| {
                    comparison.add(pairs[0].score(), pairs[1].score());
                    if comparison.is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                },
            );
            next += openings;
        }
        (comparison, remote_openings)
    }

    fn climb(
        &self,
        record: &mut LadderRecord,
        climb: Climb,
        net: &PlayerFactory,
        should_stop: ShouldStop<'_>,
    ) {
        record.matches.climb(climb, &mut |entrant, rung| {
            let player = match entrant {
                Entrant::Net(_) => net.clone(),
                Entrant::Rung(above) => above.player(self.game),
            };
            let gauntlet = self.gauntlet(SCOUTING_OPENINGS, mix(self.seed ^ u64::from(rung.number())));
            gauntlet.tally(&player, &rung.player(self.game), should_stop).scores.of_match()
        });
    }

    /// An opening that is played twice gives the same games, and no more evidence.
    fn at_most(&self, openings: usize) -> usize {
        if self.book.is_empty() { openings } else { openings.min(self.book.len()) }
    }

    fn gauntlet(&self, openings: usize, seed: u64) -> Gauntlet<'_> {
        Gauntlet { book: &self.book, ..Gauntlet::new(self.game, self.at_most(openings), seed, self.threads) }
    }
}

/// The highest rung worth a gate, if one has time for `openings` at `rung`. Each costs about twice the last.
fn highest_affordable(rung: Rung, openings: f64) -> Rung {
    let number = f64::from(rung.number()) + (openings / MIN_USEFUL_OPENINGS).log2();
    Rung::new(number as u32).unwrap_or(Rung::TOP)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gate_keeps_to_rungs_it_has_time_for() {
        let highest = |openings| highest_affordable(Rung::new(10).unwrap(), openings).number();
        assert_eq!([0.0, 0.5, 5.0, 6.0, 25.0, f64::INFINITY].map(highest), [0, 6, 9, 10, 12, 18]);
    }
}
