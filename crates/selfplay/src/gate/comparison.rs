//! Whether a candidate is better than the best net, judged after each opening that both have played.

use vibria_arena::{Hypothesis, Scores, Sprt};
use vibria_storage::run::Verdict;

/// One sequential test. Once it has accepted a hypothesis, it keeps to it.
struct Test {
    sprt: Sprt,
    accepted: Option<Hypothesis>,
}

impl Test {
    /// Tests "the scores are equal" against "the candidate's is higher by `lead`".
    fn of_lead(lead: f64) -> Self {
        Self { sprt: Sprt::between_scores(0.5, 0.5 + lead / 2.0), accepted: None }
    }

    fn update(&mut self, differences: &Scores) {
        if self.accepted.is_none() {
            self.accepted = self.sprt.accepted(differences);
        }
    }
}

/// Two tests, one each way, on how much more the candidate scores than the best net.
pub(crate) struct Comparison {
    pub candidate: Scores,
    pub best: Scores,
    /// Halved and centred on ½, to lie between 0 and 1 like scores.
    differences: Scores,
    is_better: Test,
    is_worse: Test,
}

impl Comparison {
    pub fn new(margin: f64) -> Self {
        Self {
            candidate: Scores::default(),
            best: Scores::default(),
            differences: Scores::default(),
            is_better: Test::of_lead(margin),
            is_worse: Test::of_lead(-margin),
        }
    }

    /// Counts an opening.
    pub fn add(&mut self, candidate_score: f64, best_score: f64) {
        self.candidate.add(candidate_score);
        self.best.add(best_score);
        self.differences.add(0.5 + (candidate_score - best_score) / 2.0);
        self.is_better.update(&self.differences);
        self.is_worse.update(&self.differences);
    }

    /// Whether more openings would not help.
    pub fn is_over(&self) -> bool {
        let both_ended = self.is_better.accepted.is_some() && self.is_worse.accepted.is_some();
        both_ended || self.verdict() != Verdict::Undecided
    }

    pub fn verdict(&self) -> Verdict {
        if self.is_better.accepted == Some(Hypothesis::Alternative) {
            Verdict::Better
        } else if self.is_worse.accepted == Some(Hypothesis::Alternative) {
            Verdict::Worse
        } else {
            Verdict::Undecided
        }
    }

    /// A newer net is usually the stronger, so it gets the benefit of the doubt unless the gate is strict.
    pub fn promotes(&self, is_strict: bool) -> bool {
        match self.verdict() {
            Verdict::Better => true,
            Verdict::Worse => false,
            Verdict::Undecided => !is_strict,
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn compare(max_openings: u64, mut play: impl FnMut() -> [f64; 2]) -> Comparison {
        let mut comparison = Comparison::new(0.2);
        while !comparison.is_over() && comparison.candidate.count() < max_openings {
            let [candidate, best] = play();
            comparison.add(candidate, best);
        }
        comparison
    }

    /// The share of simulated gates that give `verdict`, when each net wins its games with the chance given.
    fn frequency(verdict: Verdict, win_chances: [f64; 2]) -> f64 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut pair = |chance| {
            f64::from(u8::from(random.random_bool(chance)) + u8::from(random.random_bool(chance))) / 2.0
        };
        let verdicts = (0..400).map(|_| compare(64, || win_chances.map(&mut pair)).verdict());
        verdicts.filter(|&found| found == verdict).count() as f64 / 400.0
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
            let comparison = compare(20, || [score, score]);
            assert!(comparison.is_over());
            assert!(comparison.promotes(false) && !comparison.promotes(true));
        }
        assert!(compare(64, || [1.0, 0.0]).promotes(true));
        assert!(!compare(64, || [0.0, 1.0]).promotes(false));
    }
}
