//! Ratings for nets and rungs, fitted together to all their games. Random play is 0.
//!
//! The model is Bradley and Terry's, with a draw as half a win. Wide priors keep a perfect score finite.

use std::f64::consts::LN_10;

use crate::Rung;
use crate::score::Z_95;

const ELO_PER_LOGIT: f64 = 400.0 / LN_10;
/// The prior's mean and standard deviation, in Elo, for the step from one rung to the next.
const RUNG_STEP: (f64, f64) = (100.0, 250.0);
/// The same for a net's lead over the rung it played most.
const NET_LEAD: (f64, f64) = (0.0, 400.0);

/// Someone with a rating.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entrant {
    /// A rung of the ladder.
    Rung(Rung),
    /// A net, by any number that tells it from the others.
    Net(u64),
}

/// Games against one rung.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matchup {
    /// Who played them.
    pub entrant: Entrant,
    /// Against whom.
    pub rung: Rung,
    /// How many; at least one.
    pub games: u64,
    /// The entrant's mean score, from 0 to 1.
    pub score: f64,
}

/// A net's strength. Errors are half the width of a 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rating {
    /// Elo above random play.
    pub elo: f64,
    /// The error of its place on the ladder: of its lead over the rung it played most.
    pub error: f64,
    /// The error of its lead over random play, which includes that of all the rungs between.
    pub error_from_random: f64,
}

/// The result of a fit.
pub struct Ratings {
    /// The rungs in order, then the nets.
    entrants: Vec<Entrant>,
    /// For each entrant, the place of the one that its prior and its error are measured from.
    references: Vec<usize>,
    logits: Vec<f64>,
    covariance: Vec<Vec<f64>>,
}

impl Ratings {
    /// Finds the most probable ratings, by Newton's method.
    pub fn fit(matchups: &[Matchup]) -> Self {
        let mut ratings = Self::unfitted(matchups);
        for _ in 0..100 {
            let (gradient, curvature) = ratings.slopes(matchups);
            ratings.covariance = inverse(curvature);
            let steps: Vec<f64> = ratings.covariance.iter().map(|row| dot(row, &gradient)).collect();
            // A full step can overshoot where scores are lopsided.
            let longest = steps.iter().fold(0.0, |longest, step| step.abs().max(longest));
            ratings.logits.iter_mut().zip(steps).for_each(|(logit, step)| *logit += step / longest.max(1.0));
            if longest < 1e-6 {
                break;
            }
        }
        ratings
    }

    /// The rating of an entrant that has played.
    pub fn of(&self, entrant: Entrant) -> Option<Rating> {
        let place = self.place(entrant)?;
        let error_from = |other: usize| {
            let variance = self.covariance[place][place] + self.covariance[other][other]
                - 2.0 * self.covariance[place][other];
            Z_95 * ELO_PER_LOGIT * variance.max(0.0).sqrt()
        };
        let elo = ELO_PER_LOGIT * (self.logits[place] - self.logits[0]);
        Some(Rating { elo, error: error_from(self.references[place]), error_from_random: error_from(0) })
    }

    /// The rung, among those that have played, whose rating is nearest to an entrant's.
    pub fn nearest_rung(&self, entrant: Entrant) -> Option<Rung> {
        let own = self.logits[self.place(entrant)?];
        let gaps = self.entrants.iter().zip(&self.logits).filter_map(|(other, logit)| match other {
            Entrant::Rung(rung) => Some((*rung, (logit - own).abs())),
            Entrant::Net(_) => None,
        });
        gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map(|nearest| nearest.0)
    }

    fn unfitted(matchups: &[Matchup]) -> Self {
        let height = |entrant| if let Entrant::Rung(rung) = entrant { rung } else { Rung::BOTTOM };
        let top = matchups
            .iter()
            .map(|matchup| matchup.rung.max(height(matchup.entrant)))
            .max()
            .unwrap_or_default();
        let mut entrants: Vec<_> = (0..=top.number()).filter_map(Rung::new).map(Entrant::Rung).collect();
        let mut references: Vec<_> = (0..entrants.len()).map(|place| place.saturating_sub(1)).collect();
        let mut longest_first: Vec<_> = matchups.iter().collect();
        longest_first.sort_by_key(|matchup| std::cmp::Reverse(matchup.games));
        for matchup in longest_first {
            if !entrants.contains(&matchup.entrant) {
                entrants.push(matchup.entrant);
                references.push(matchup.rung.number() as usize);
            }
        }
        Self { logits: vec![0.0; entrants.len()], entrants, references, covariance: Vec::new() }
    }

    fn place(&self, entrant: Entrant) -> Option<usize> {
        self.entrants.iter().position(|&listed| listed == entrant)
    }

    /// The log-posterior's gradient, and its negated second derivatives.
    fn slopes(&self, matchups: &[Matchup]) -> (Vec<f64>, Vec<Vec<f64>>) {
        let count = self.entrants.len();
        let (mut gradient, mut curvature) = (vec![0.0; count], vec![vec![0.0; count]; count]);
        // Only differences are observed, so something must hold the whole scale in place.
        (gradient[0], curvature[0][0]) = (-self.logits[0], 1.0);
        let mut link = |a: usize, b: usize, pull: f64, stiffness: f64| {
            for (own, other, pull) in [(a, b, pull), (b, a, -pull)] {
                gradient[own] += pull;
                curvature[own][own] += stiffness;
                curvature[own][other] -= stiffness;
            }
        };
        for (place, &reference) in self.references.iter().enumerate().skip(1) {
            let (mean, deviation) =
                if matches!(self.entrants[place], Entrant::Rung(_)) { RUNG_STEP } else { NET_LEAD };
            let precision = (ELO_PER_LOGIT / deviation).powi(2);
            let lead = self.logits[place] - self.logits[reference];
            link(place, reference, precision * (mean / ELO_PER_LOGIT - lead), precision);
        }
        for matchup in matchups {
            let (Some(place), rung) = (self.place(matchup.entrant), matchup.rung.number() as usize) else {
                continue;
            };
            let (games, expected) =
                (matchup.games as f64, 1.0 / (1.0 + (self.logits[rung] - self.logits[place]).exp()));
            link(place, rung, games * (matchup.score - expected), games * expected * (1.0 - expected));
        }
        (gradient, curvature)
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Gauss–Jordan elimination in place. The matrix is positive definite, so it needs no pivoting.
fn inverse(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for pivot in 0..matrix.len() {
        let mut pivot_row = std::mem::take(&mut matrix[pivot]);
        let divisor = std::mem::replace(&mut pivot_row[pivot], 1.0);
        pivot_row.iter_mut().for_each(|entry| *entry /= divisor);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&pivot_row).for_each(|(entry, above)| *entry -= factor * above);
        }
        matrix[pivot] = pivot_row;
    }
    matrix
}
