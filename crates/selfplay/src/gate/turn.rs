//! What a gate does with one stretch of time: which matches it asks for, and what it concludes from them.

use std::ops::{ControlFlow, Range};

use vibria_arena::{Elo, Entrant, MatchScore, Rung, Sprt};
use vibria_storage::run::Verdict;

use super::record::GateRecord;
use crate::settings;

/// No verdict rests on fewer games between the two nets.
const MIN_VERDICT_GAMES: u64 = 10;
/// With no verdict, the ratings decide only after this many. A net 100 Elo worse then wins under one time in twenty.
const MIN_UNDECIDED_GAMES: u64 = 48;
/// The ladder gives at most this share of a verdict's evidence, as a net may happen to suit one rung.
const MAX_LADDER_EVIDENCE: f64 = 0.5;
/// The share of its first turn that a gate may spend on the rungs.
const LADDER_SHARE: f64 = 0.4;
/// A net has met enough rungs once its rating is this sure, in Elo.
const WANTED_ERROR: f64 = 55.0;
/// The same for the net that a run ends with.
const WANTED_CLOSING_ERROR: f64 = 40.0;
/// The games that measure a step of the ladder, if it is not shipped.
const STEP_GAMES: u64 = 60;
/// What a simulation is taken to cost in nodes of alpha-beta, until that has been timed.
const NODES_PER_SIMULATION: f64 = 5.0;
/// A net's rung is chosen afresh after this many openings.
const MIN_BATCH: usize = 4;

/// Who plays whom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pairing {
    /// The candidate plays the best net.
    Duel,
    Ladder(Entrant, Rung),
}

/// Is told the mean score of an opening's two games, and the seconds that the turn has taken.
pub(super) type OnOpening<'a> = &'a mut dyn FnMut(f64, f64) -> ControlFlow<()>;

/// Plays a gate's games. The tests have one that only rolls dice.
pub(super) trait Referee {
    /// Plays openings in order until `on_opening` breaks, unless it is stopped first.
    fn play(&mut self, pairing: Pairing, openings: Range<usize>, on_opening: OnOpening<'_>);
}

pub(crate) struct Turn<'a> {
    pub game: &'static str,
    pub settings: &'a settings::Gate,
    /// The iteration that the candidate was taken at.
    pub candidate: u64,
    /// In any one match. An opening that is played twice gives the same games, and no more evidence.
    pub max_openings: usize,
    /// The openings that are played at once.
    pub threads: usize,
    /// No opening is begun after this time.
    pub seconds: f64,
    /// Whether the budget ends with this turn.
    pub is_last: bool,
    /// Random weights are nothing to protect, so against them any games will do.
    pub is_best_untrained: bool,
}

/// Where a turn has left the gate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Decision {
    pub verdict: Verdict,
    pub promoted: bool,
    /// The candidate's, over the net that was best, by all the games of the run.
    pub lead: Option<Elo>,
}

impl Turn<'_> {
    /// Opens the candidate's gate or goes on with it. If that leaves `record` open, it needs another turn.
    pub(super) fn play(&self, record: &mut GateRecord, referee: &mut dyn Referee) -> Decision {
        let best = record.best;
        record.last_candidate = self.candidate;
        if self.candidate == best {
            self.rate(record, referee, best, WANTED_CLOSING_ERROR, self.seconds);
            record.is_open = false;
            return Decision { verdict: Verdict::Undecided, promoted: false, lead: None };
        }

        let mut duel = record.ladder.duel(self.candidate);
        record.ladder.set_duel(self.candidate, best, MatchScore::default());
        for (net, share) in [(best, LADDER_SHARE / 2.0), (self.candidate, LADDER_SHARE)] {
            if record.ladder.rung_games(net) == 0 {
                self.rate(record, referee, net, WANTED_ERROR, share * self.seconds);
            }
        }
        let lead_on_ladder =
            record.ladder.ratings(self.game).lead(self.candidate, best).expect("it has a duel");
        if self.verdict(duel, lead_on_ladder) == Verdict::Undecided {
            let openings = duel.games as usize / 2..self.max_openings;
            referee.play(Pairing::Duel, openings, &mut |score, seconds| {
                duel += MatchScore { games: 2, score };
                let has_verdict = self.verdict(duel, lead_on_ladder) != Verdict::Undecided;
                stop_if(has_verdict || seconds >= self.seconds)
            });
        }
        record.ladder.set_duel(self.candidate, best, duel);

        let verdict = self.verdict(duel, lead_on_ladder);
        let lead = record.ladder.ratings(self.game).lead(self.candidate, best);
        record.is_open = verdict == Verdict::Undecided && !self.can_do_without_verdict(duel);
        let promoted = match verdict {
            Verdict::Better => true,
            Verdict::Worse => false,
            Verdict::Undecided => {
                !record.is_open && !self.settings.strict && lead.is_some_and(|lead| lead.difference >= 0.0)
            }
        };
        if promoted {
            record.best = self.candidate;
        }
        if self.is_last {
            self.rate(record, referee, record.best, WANTED_CLOSING_ERROR, self.seconds);
        }
        Decision { verdict, promoted, lead }
    }

    /// An SPRT of "the candidate leads by the margin" against "it trails by the margin". The games on the ladder
    /// count too, through the lead that they alone suggest.
    fn verdict(&self, duel: MatchScore, lead_on_ladder: Elo) -> Verdict {
        let leading_score = 0.5 + self.settings.margin / 2.0;
        let wins_less_losses = duel.games as f64 * (2.0 * duel.score - 1.0);
        let from_duel = wins_less_losses * (leading_score / (1.0 - leading_score)).ln();
        let margin = Elo::of_score(leading_score);
        let from_ladder = 2.0 * margin * lead_on_ladder.difference / lead_on_ladder.variance();
        let max_from_ladder = MAX_LADDER_EVIDENCE * Sprt::threshold();
        let log_likelihood_ratio = from_duel + from_ladder.clamp(-max_from_ladder, max_from_ladder);

        if duel.games < MIN_VERDICT_GAMES || log_likelihood_ratio.abs() < Sprt::threshold() {
            Verdict::Undecided
        } else if log_likelihood_ratio > 0.0 {
            Verdict::Better
        } else {
            Verdict::Worse
        }
    }

    fn can_do_without_verdict(&self, duel: MatchScore) -> bool {
        let min_games = if self.is_best_untrained { 1 } else { MIN_UNDECIDED_GAMES };
        duel.games >= self.max_games() || (self.is_last && duel.games >= min_games)
    }

    fn max_games(&self) -> u64 {
        2 * self.max_openings as u64
    }

    /// Has a net play the rungs until its rating is sure enough, or until the turn has taken `deadline` seconds.
    fn rate(
        &self,
        record: &mut GateRecord,
        referee: &mut dyn Referee,
        net: u64,
        wanted_error: f64,
        deadline: f64,
    ) {
        let guessed_nodes = NODES_PER_SIMULATION * self.settings.simulations as f64;
        let net_nodes = record.equal_time.map_or(guessed_nodes, |measured| measured.nodes());
        let ladder = &mut record.ladder;
        let mut has_time = true;
        while has_time {
            let (entrant, rung) =
                ladder.next_match(self.game, net, net_nodes, STEP_GAMES.min(self.max_games()));
            let rating = ladder.ratings(self.game).of(net);
            let is_sure = rating.is_some_and(|rating| rating.elo_error <= wanted_error && !rating.at_least);
            if is_sure && entrant == Entrant::Net(net) {
                return;
            }
            let first = ladder.played(entrant, rung).games as usize / 2;
            let count = MIN_BATCH.max(self.threads).max(first / 2);
            let openings = first..self.max_openings.min(first + count);
            let mut played = MatchScore::default();
            referee.play(Pairing::Ladder(entrant, rung), openings, &mut |score, seconds| {
                played += MatchScore { games: 2, score };
                has_time = seconds < deadline;
                stop_if(!has_time)
            });
            if played.games == 0 {
                return;
            }
            ladder.add(entrant, rung, played);
        }
    }
}

fn stop_if(condition: bool) -> ControlFlow<()> {
    if condition { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
