use crate::{Elo, Scores};

/// The chance of each kind of wrong answer.
const ERROR_RATE: f64 = 0.05;

/// One of a test's two claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hypothesis {
    /// The true score is the first bound.
    Null,
    /// The true score is the second bound.
    Alternative,
}

/// A generalised sequential probability ratio test, with both error rates at 5%.
///
/// ```
/// use vibria_arena::{Hypothesis, Scores, Sprt};
///
/// let pairs = Scores::pentanomial([34, 54, 63, 64, 75]);
/// assert_eq!(Sprt::between_elos(0.0, 20.0).accepted(&pairs), Some(Hypothesis::Alternative));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprt {
    expected_scores: [f64; 2],
}

impl Sprt {
    /// A test between two logistic Elo differences.
    pub fn between_elos(null: f64, alternative: f64) -> Self {
        Self::between_scores(Elo::expected_score(null), Elo::expected_score(alternative))
    }

    /// A test between two mean scores, each strictly between 0 and 1.
    pub fn between_scores(null: f64, alternative: f64) -> Self {
        Self { expected_scores: [null, alternative] }
    }

    /// The log-likelihood ratio at which a test accepts the alternative. Its negative accepts the null.
    pub fn threshold() -> f64 {
        ((1.0 - ERROR_RATE) / ERROR_RATE).ln()
    }

    /// The evidence for the alternative.
    pub fn log_likelihood_ratio(&self, scores: &Scores) -> f64 {
        let weights = scores.weights();
        distance(&weights, self.expected_scores[0]) - distance(&weights, self.expected_scores[1])
    }

    /// The claim that the scores establish, once they do.
    pub fn accepted(&self, scores: &Scores) -> Option<Hypothesis> {
        let ratio = self.log_likelihood_ratio(scores);
        if ratio.abs() >= Self::threshold() {
            Some(if ratio > 0.0 { Hypothesis::Alternative } else { Hypothesis::Null })
        } else {
            None
        }
    }
}

/// The log-likelihood lost by making the scores' distribution have this mean.
fn distance(weights: &[(f64, f64)], mean: f64) -> f64 {
    let slope = |tilt: f64| -> f64 {
        weights.iter().map(|(score, weight)| weight * (score - mean) / (1.0 + tilt * (score - mean))).sum()
    };
    // The slope falls as the tilt rises, and is zero at the tilt that we want.
    let mut low = -1.0 / (1.0 - mean);
    let mut high = 1.0 / mean;
    for _ in 0..50 {
        let middle = f64::midpoint(low, high);
        if slope(middle) > 0.0 { low = middle } else { high = middle }
    }
    let tilt = f64::midpoint(low, high);
    weights.iter().map(|(score, weight)| weight * (tilt * (score - mean)).ln_1p()).sum()
}
