//! Bradley and Terry's model, with a draw as half a win, fitted by Newton's method.

use std::f64::consts::LN_10;

use crate::score::Z_95;

pub(crate) const ELO_PER_LOGIT: f64 = 400.0 / LN_10;

/// A belief, before any game, about one player's lead over another. It keeps a perfect score finite.
pub(crate) struct Prior {
    pub players: [usize; 2],
    /// The mean and the standard deviation, in Elo.
    pub lead: (f64, f64),
}

/// Games between two players, and the first one's mean score.
pub(crate) struct Outcome {
    pub players: [usize; 2],
    pub games: u64,
    pub score: f64,
}

/// The most probable ratings of players who go by their numbers. Only differences mean anything.
pub(crate) struct Fit {
    logits: Vec<f64>,
    covariance: Vec<Vec<f64>>,
}

impl Fit {
    /// The priors must link every player to every other, at any remove.
    pub fn new(count: usize, priors: &[Prior], outcomes: &[Outcome]) -> Self {
        let mut fit = Self { logits: vec![0.0; count], covariance: Vec::new() };
        for _ in 0..100 {
            let (gradient, curvature) = fit.slopes(priors, outcomes);
            fit.covariance = inverse(curvature);
            let steps: Vec<f64> = fit.covariance.iter().map(|row| dot(row, &gradient)).collect();
            // A full step can overshoot where scores are lopsided.
            let longest = steps.iter().fold(0.0, |longest, step| step.abs().max(longest));
            for (logit, step) in fit.logits.iter_mut().zip(steps) {
                *logit += step / longest.max(1.0);
            }
            if longest < 1e-6 {
                break;
            }
        }
        fit
    }

    /// A player's lead in Elo over the mean of some others, and half the width of its 95% interval.
    pub fn lead(&self, player: usize, others: &[usize]) -> (f64, f64) {
        let mut weights = vec![0.0; self.logits.len()];
        weights[player] = 1.0;
        for &other in others.iter() {
            weights[other] -= 1.0 / others.len() as f64;
        }
        let variance: f64 =
            self.covariance.iter().zip(&weights).map(|(row, weight)| weight * dot(row, &weights)).sum();
        (ELO_PER_LOGIT * dot(&self.logits, &weights), Z_95 * ELO_PER_LOGIT * variance.max(0.0).sqrt())
    }

    /// The log-posterior's gradient, and its negated second derivatives.
    fn slopes(&self, priors: &[Prior], outcomes: &[Outcome]) -> (Vec<f64>, Vec<Vec<f64>>) {
        let count = self.logits.len();
        let mut gradient = vec![0.0; count];
        let mut curvature = vec![vec![0.0; count]; count];
        // Only differences are observed, so something must hold the whole scale in place.
        gradient[0] = -self.logits[0];
        curvature[0][0] = 1.0;
        let mut link = |[a, b]: [usize; 2], pull: f64, stiffness: f64| {
            for (own, other, pull) in [(a, b, pull), (b, a, -pull)] {
                gradient[own] += pull;
                curvature[own][own] += stiffness;
                curvature[own][other] -= stiffness;
            }
        };
        let lead = |[a, b]: [usize; 2]| self.logits[a] - self.logits[b];
        for &Prior { players, lead: (mean, deviation) } in priors {
            let precision = (ELO_PER_LOGIT / deviation).powi(2);
            link(players, precision * (mean / ELO_PER_LOGIT - lead(players)), precision);
        }
        for &Outcome { players, games, score } in outcomes {
            let games = games as f64;
            let expected = 1.0 / (1.0 + (-lead(players)).exp());
            link(players, games * (score - expected), games * expected * (1.0 - expected));
        }
        (gradient, curvature)
    }
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The inverse of a positive definite matrix, by Gauss–Jordan elimination, which then needs no pivoting.
pub fn inverse(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for pivot in 0..matrix.len() {
        let mut pivot_row = std::mem::take(&mut matrix[pivot]);
        let divisor = std::mem::replace(&mut pivot_row[pivot], 1.0);
        for entry in pivot_row.iter_mut() {
            *entry /= divisor;
        }
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[pivot]);
            for (entry, above) in row.iter_mut().zip(&pivot_row) {
                *entry -= factor * above;
            }
        }
        matrix[pivot] = pivot_row;
    }
    matrix
}
