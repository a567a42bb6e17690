//! The gate: a candidate and the best net meet the same rung on the same openings.

use std::ops::ControlFlow;

use serde::Serialize;
use vibria_arena::{Entrant, Gauntlet, Hypothesis, Matchup, Ratings, Rung, Scores, Sprt};
use vibria_players::{Contender, Playable};
use vibria_rules::mix;

use crate::metrics::RatingMetrics;
use crate::settings;
use crate::state::{LadderRecord, MatchRecord};

/// A net that scores this much against a rung tries the next.
const OUTGROWN: f64 = 0.62;
/// The length of a match that tries a rung, or measures the step between two.
const SCOUTING_OPENINGS: usize = 10;

/// What a gate's games showed about the candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// It is stronger than the best net.
    Better,
    /// It is weaker.
    Worse,
    /// Neither was shown.
    Undecided,
}

/// Two sequential tests, one each way, on how much more the candidate scores than the best, opening by opening.
pub(crate) struct Comparison {
    tests: [(Sprt, Option<Hypothesis>); 2],
    /// Halved and centred on ½, to lie between 0 and 1 like scores.
    differences: Scores,
}

impl Comparison {
    pub fn new(margin: f64) -> Self {
        let tests = [margin, -margin].map(|lead| (Sprt::between_scores(0.5, 0.5 + lead / 2.0), None));
        Self { tests, differences: Scores::default() }
    }

    /// Counts an opening, and breaks once more of them would not help.
    pub fn add(&mut self, candidate_score: f64, best_score: f64) -> ControlFlow<()> {
        self.differences.add(0.5 + (candidate_score - best_score) / 2.0);
        for (test, accepted) in &mut self.tests {
            *accepted = accepted.or_else(|| test.accepted(&self.differences));
        }
        let is_over = self.verdict() != Verdict::Undecided || self.tests.iter().all(|test| test.1.is_some());
        if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn verdict(&self) -> Verdict {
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
    pub seed: u64,
    pub threads: usize,
}

pub(crate) struct GateOutcome {
    /// The record with this gate's games and decision added.
    pub record: LadderRecord,
    pub rung: Rung,
    pub verdict: Verdict,
    /// The candidate's and the best's.
    pub scores: [Scores; 2],
}

type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

impl<G: Playable> Gate<'_, G> {
    /// Decides on what has been played when `stop_comparing` says so, then climbs until `stop_climbing`.
    pub fn run(mut self, stop_comparing: Stop<'_>, stop_climbing: Stop<'_>) -> GateOutcome {
        let rung = Rung::new(self.record.rung).unwrap_or_default();
        let (mut comparison, mut scores) =
            (Comparison::new(self.settings.margin), [Scores::default(), Scores::default()]);
        let gauntlet = Gauntlet::new(self.settings.most_openings, self.seed, self.threads);
        gauntlet.play([&self.candidate, &self.best], &rung.contender(), stop_comparing, |pairs| {
            scores.iter_mut().zip(&pairs).for_each(|(scores, pair)| scores.add(pair.score()));
            comparison.add(pairs[0].score(), pairs[1].score())
        });
        self.record.add(Some(self.iteration), rung, &scores[0]);
        self.record.add(Some(self.record.best), rung, &scores[1]);

        let verdict = comparison.verdict();
        let promoted = verdict == Verdict::Better || verdict == Verdict::Undecided && !self.settings.strict;
        if promoted {
            (self.record.best, self.best) = (self.iteration, self.candidate.clone());
        }
        self.record.last_candidate = self.iteration;
        self.climb(rung, scores[usize::from(!promoted)].mean(), stop_climbing);
        if let Some(nearest) = self.record.ratings().nearest_rung(Entrant::Net(self.record.best)) {
            self.record.rung = nearest.number();
        }
        GateOutcome { record: self.record, rung, verdict, scores }
    }

    /// Takes the best net up the ladder while it wins clearly, and measures each step the first time.
    fn climb(&mut self, mut rung: Rung, mut score: f64, should_stop: Stop<'_>) {
        while let Some(above) = rung.above().filter(|_| score >= OUTGROWN) {
            let gauntlet =
                Gauntlet::new(SCOUTING_OPENINGS, mix(self.seed ^ u64::from(above.number())), self.threads);
            let scores = gauntlet.tally(&self.best, &above.contender(), should_stop).scores;
            self.record.add(Some(self.record.best), above, &scores);
            if !self.record.matches.iter().any(|played| played.net.is_none() && played.rung == rung.number())
            {
                self.record.add(
                    None,
                    rung,
                    &gauntlet.tally::<G>(&above.contender(), &rung.contender(), should_stop).scores,
                );
            }
            (rung, score) = (above, scores.mean());
        }
    }
}

impl LadderRecord {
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

    fn ratings(&self) -> Ratings {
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
        let (rating, rung) = (ratings.of(Entrant::Net(net))?, ratings.nearest_rung(Entrant::Net(net))?);
        Some(RatingMetrics {
            iteration: net,
            elo: rating.elo,
            elo_error: rating.error,
            elo_error_from_random: rating.error_from_random,
            nearest_rung: rung.number(),
        })
    }
}
