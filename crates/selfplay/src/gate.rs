//! The gate: a candidate and the best net meet the same rung on the same openings.

use std::ops::ControlFlow;
use std::time::Instant;

use serde::Serialize;
use vibria_arena::{Entrant, Gauntlet, Hypothesis, Matchup, Ratings, Rung, Scores, Sprt};
use vibria_model::Checkpoint;
use vibria_players::{Contender, Playable};
use vibria_relay::Relay;
use vibria_rules::{History, mix};

use crate::metrics::RatingMetrics;
use crate::remote::GateHelpers;
use crate::settings;
use crate::state::{LadderRecord, MatchRecord};

/// A net that scores this much against a rung tries the next.
const OUTGROWN: f64 = 0.62;
/// The length of a match that tries a rung, or measures the step between two.
const SCOUTING_OPENINGS: usize = 10;
/// The comparison may use this share of a gate's time, which leaves some for climbing the ladder.
const COMPARISON_SHARE: f64 = 0.7;
const MIN_USEFUL_OPENINGS: f64 = 6.0;

/// What a gate's games showed about the candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It is stronger than the best net.
    Better,
    /// It is weaker.
    Worse,
    /// Neither was shown.
    Undecided,
}

impl Verdict {
    fn promotes(self, strict: bool) -> bool {
        self == Self::Better || self == Self::Undecided && !strict
    }
}

/// Two sequential tests, one each way, on how much more the candidate scores than the best, opening by opening.
struct Comparison {
    tests: [(Sprt, Option<Hypothesis>); 2],
    /// Halved and centred on ½, to lie between 0 and 1 like scores.
    differences: Scores,
}

impl Comparison {
    fn new(margin: f64) -> Self {
        let tests = [margin, -margin].map(|lead| (Sprt::between_scores(0.5, 0.5 + lead / 2.0), None));
        Self { tests, differences: Scores::default() }
    }

    /// Counts an opening, and breaks once more of them would not help.
    fn add(&mut self, candidate_score: f64, best_score: f64) -> ControlFlow<()> {
        self.differences.add(0.5 + (candidate_score - best_score) / 2.0);
        for (test, accepted) in &mut self.tests {
            *accepted = accepted.or_else(|| test.accepted(&self.differences));
        }
        let is_over = self.verdict() != Verdict::Undecided || self.tests.iter().all(|test| test.1.is_some());
        if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn verdict(&self) -> Verdict {
        match self.tests.map(|test| test.1) {
            [Some(Hypothesis::Alternative), _] => Verdict::Better,
            [_, Some(Hypothesis::Alternative)] => Verdict::Worse,
            _ => Verdict::Undecided,
        }
    }
}

pub(crate) struct Gate<'a, G: Playable> {
    pub settings: &'a settings::Gate,
    pub record: LadderRecord,
    pub iteration: u64,
    pub candidate: Contender<G>,
    pub best: Contender<G>,
    /// How to reach workers that can share the games, and the two nets for them.
    pub workers: Option<(&'a dyn Relay, [Checkpoint; 2])>,
    /// The openings to play. If there are none, they are random.
    pub book: Vec<History<G>>,
    pub seed: u64,
    pub threads: usize,
    /// The time allowed. When it is up, the games so far decide.
    pub seconds: f64,
}

pub(crate) struct GateOutcome {
    /// The record with this gate's games and decision added.
    pub record: LadderRecord,
    pub rung: Rung,
    pub verdict: Verdict,
    /// The candidate's and the best's.
    pub scores: [Scores; 2],
    pub remote_openings: u64,
}

type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

impl<G: Playable> Gate<'_, G> {
    pub fn run(mut self, should_stop: Stop<'_>) -> GateOutcome {
        let started = Instant::now();
        let seconds = self.seconds;
        let has_used = |share: f64| should_stop() || started.elapsed().as_secs_f64() >= share * seconds;
        let rung = Rung::new(self.record.rung).unwrap_or_default();
        let (verdict, scores, remote_openings) = self.compare(rung, &|| has_used(COMPARISON_SHARE));
        let openings_a_second = (scores[0].count() as f64).max(0.5) / started.elapsed().as_secs_f64();
        let highest = highest_affordable(rung, openings_a_second * COMPARISON_SHARE * seconds);

        let promoted = verdict.promotes(self.settings.strict);
        if promoted {
            self.record.best = self.iteration;
            self.best = self.candidate.clone();
        }
        self.record.last_candidate = self.iteration;
        self.climb(rung, scores[usize::from(!promoted)].mean(), highest, &|| has_used(1.0));
        let nearest = self.record.ratings().nearest_rung(Entrant::Net(self.record.best));
        self.record.rung = nearest.unwrap_or(rung).number().min(highest);
        GateOutcome { record: self.record, rung, verdict, scores, remote_openings }
    }

    fn compare(&mut self, rung: Rung, should_stop: Stop<'_>) -> (Verdict, [Scores; 2], u64) {
        let mut comparison = Comparison::new(self.settings.margin);
        let mut scores = <[Scores; 2]>::default();
        let most = self.at_most(self.settings.most_openings);
        let mut remote_openings = 0;
        let mut helpers = self.workers.take().and_then(|(relay, nets)| {
            GateHelpers::hire(relay, nets.map(|net| net.to_bytes::<G>()), rung, self.seed, self.threads..most)
                .ok()
        });
        let mut next = 0;
        let mut flow = ControlFlow::Continue(());
        let mut count = |pair: [f64; 2]| {
            for (scores, score) in scores.iter_mut().zip(pair) {
                scores.add(score);
            }
            comparison.add(pair[0], pair[1])
        };
        while flow.is_continue() && next < most && !should_stop() {
            if let Some(pair) = helpers.as_mut().and_then(|helpers| helpers.scores(next)) {
                flow = count(pair);
                next = next + 1;
                remote_openings = remote_openings + 1;
                continue;
            }
            // With helpers, one round at a time, to see what they have done meanwhile.
            let openings = if helpers.is_some() { self.threads } else { most }.min(most - next);
            let mut gauntlet = self.gauntlet(openings, self.seed);
            gauntlet.first_opening = next;
            next = next + openings;
            gauntlet.play([&self.candidate, &self.best], &rung.contender(), should_stop, |pairs| {
                flow = count(pairs.map(|pair| pair.score()));
                flow
            });
        }
        self.record.add(Some(self.iteration), rung, &scores[0]);
        self.record.add(Some(self.record.best), rung, &scores[1]);
        (comparison.verdict(), scores, remote_openings)
    }

    /// An opening that is played twice gives the same games, and no more evidence.
    fn at_most(&self, openings: usize) -> usize {
        if self.book.is_empty() { openings } else { openings.min(self.book.len()) }
    }

    fn gauntlet(&self, openings: usize, seed: u64) -> Gauntlet<'_, G> {
        let mut gauntlet = Gauntlet::new(self.at_most(openings), seed, self.threads);
        gauntlet.book = &self.book;
        gauntlet
    }

    /// Takes the best net up the ladder while it wins clearly, and measures each step the first time.
    fn climb(&mut self, mut rung: Rung, mut score: f64, highest: u32, should_stop: Stop<'_>) {
        while let Some(above) = rung.above().filter(|above| score >= OUTGROWN && above.number() <= highest) {
            let gauntlet = self.gauntlet(SCOUTING_OPENINGS, mix(self.seed ^ u64::from(above.number())));
            let scores = gauntlet.tally(&self.best, &above.contender(), should_stop).scores;
            let is_measured =
                self.record.matches.iter().any(|played| played.net.is_none() && played.rung == rung.number());
            let step = if !is_measured {
                Some(gauntlet.tally(&above.contender(), &rung.contender(), should_stop))
            } else {
                None
            };
            self.record.add(Some(self.record.best), above, &scores);
            step.inspect(|step| self.record.add(None, rung, &step.scores));
            rung = above;
            score = scores.mean();
        }
    }
}

/// The highest rung worth a gate, if one has time for `openings` at `rung`. Each costs about twice the last.
fn highest_affordable(rung: Rung, openings: f64) -> u32 {
    (f64::from(rung.number()) + (openings / MIN_USEFUL_OPENINGS).log2()) as u32
}

impl LadderRecord {
    /// Forgets the games against any other version of the ladder, and says whether there were any.
    pub fn adopt_current_baseline(&mut self) -> bool {
        let is_outdated = self.baseline_version != Rung::VERSION && !self.matches.is_empty();
        self.baseline_version = Rung::VERSION;
        if is_outdated {
            // The newest net is due for a gate again, so even a run with no more to learn gets its rating back.
            self.matches = Vec::new();
            self.rung = 0;
            self.last_candidate = 0;
        }
        is_outdated
    }

    fn add(&mut self, net: Option<u64>, rung: Rung, scores: &Scores) {
        if scores.count() > 0 {
            self.matches.push(MatchRecord {
                net,
                rung: rung.number(),
                games: 2 * scores.count(),
                score: scores.mean(),
            });
        }
    }

    pub fn ratings(&self) -> Ratings {
        let matchups = self.matches.iter().filter_map(|&MatchRecord { net, rung, games, score }| {
            let rung = Rung::new(rung)?;
            let entrant = net.map(Entrant::Net).or_else(|| rung.above().map(Entrant::Rung))?;
            Some(Matchup { entrant, rung, games, score })
        });
        Ratings::fit(&matchups.collect::<Vec<_>>())
    }

    /// The rating of the net taken at an iteration, if it has played.
    pub fn rating(&self, net: u64) -> Option<RatingMetrics> {
        let ratings = self.ratings();
        let rating = ratings.of(Entrant::Net(net))?;
        let rung = ratings.nearest_rung(Entrant::Net(net))?;
        Some(RatingMetrics {
            iteration: net,
            elo: rating.elo,
            elo_error: rating.error,
            elo_error_from_random: rating.error_from_random,
            nearest_rung: rung.number(),
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// The share of simulated gates that give `verdict`, when each net wins its games with the chance given.
    fn frequency(verdict: Verdict, win_chances: [f64; 2]) -> f64 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let gates = (0..400).map(|_| {
            let mut comparison = Comparison::new(0.2);
            let mut pair = |chance| (0..2).filter(|_| random.random_bool(chance)).count() as f64 / 2.0;
            let _ = (0..64).try_for_each(|_| comparison.add(pair(win_chances[0]), pair(win_chances[1])));
            comparison.verdict()
        });
        gates.filter(|&found| found == verdict).count() as f64 / 400.0
    }

    #[test]
    fn equal_nets_are_seldom_told_apart_and_unequal_ones_usually_are() {
        assert!(frequency(Verdict::Better, [0.5, 0.5]) < 0.07);
        assert!(frequency(Verdict::Worse, [0.5, 0.5]) < 0.07);
        assert!(frequency(Verdict::Better, [0.65, 0.35]) > 0.9);
        assert!(frequency(Verdict::Worse, [0.35, 0.65]) > 0.9);
    }

    #[test]
    fn all_draws_or_all_wins_end_early_and_promote_unless_strict() {
        for score in [0.5, 1.0] {
            let mut comparison = Comparison::new(0.2);
            assert!((0..20).try_for_each(|_| comparison.add(score, score)).is_break());
            assert!(comparison.verdict().promotes(false) && !comparison.verdict().promotes(true));
        }
        assert!(Verdict::Better.promotes(true) && !Verdict::Worse.promotes(false));
    }

    #[test]
    fn the_gate_keeps_to_rungs_it_has_time_for() {
        let highest = |openings| highest_affordable(Rung::new(10).unwrap(), openings);
        assert_eq!([0.0, 0.5, 5.0, 6.0, 25.0, f64::INFINITY].map(highest), [0, 6, 9, 10, 12, u32::MAX]);
    }
}
