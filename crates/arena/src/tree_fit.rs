//! Bradley and Terry's model for nets that have each met some rungs and at most one earlier net.
//!
//! The nets then form trees. Newton's method solves those from the leaves to the roots and back, so a fit takes
//! time in proportion to the number of nets.

use crate::fit::ELO_PER_LOGIT;
use crate::score::Z_95;
use crate::{Elo, MatchScore};

/// The prior's standard deviation, in Elo. It keeps a perfect score finite.
const PRIOR_SPREAD: f64 = 400.0;
const MAX_ROUNDS: usize = 100;
/// A full step can overshoot where scores are lopsided.
const MAX_STEP: f64 = ELO_PER_LOGIT;
const SETTLED_STEP: f64 = 0.01;

/// The games of one net. Before any, it is taken to be about level with its parent, or else with its last rung.
#[derive(Default)]
pub(crate) struct Node {
    /// The place of an earlier node, and the match against it.
    pub parent: Option<(usize, MatchScore)>,
    /// The rating of each rung that it met, and the match.
    pub matches: Vec<(f64, MatchScore)>,
}

/// The most probable ratings, and their errors.
pub(crate) struct TreeFit {
    estimates: Vec<Estimate>,
}

#[derive(Clone, Copy, Default)]
struct Estimate {
    elo: f64,
    variance: f64,
    parent: Option<usize>,
    /// The share of any shift in its parent's rating that it follows.
    coupling: f64,
}

/// The slope of the log-posterior, and its negated curvature.
#[derive(Clone, Copy, Default)]
struct Spring {
    pull: f64,
    stiffness: f64,
}

impl Spring {
    fn add_match(&mut self, lead: f64, played: MatchScore) {
        let games = played.games as f64;
        let expected = Elo::expected_score(lead);
        self.pull += games * (played.score - expected) / ELO_PER_LOGIT;
        self.stiffness += games * expected * (1.0 - expected) / ELO_PER_LOGIT.powi(2);
    }

    fn add_prior(&mut self, lead: f64) {
        self.pull -= lead / PRIOR_SPREAD.powi(2);
        self.stiffness += 1.0 / PRIOR_SPREAD.powi(2);
    }
}

impl Node {
    pub fn last_rung_elo(&self) -> f64 {
        self.matches.last().map_or(0.0, |&(elo, _)| elo)
    }
}

impl TreeFit {
    pub fn new(nodes: &[Node]) -> Self {
        let mut fit = Self { estimates: Vec::new() };
        for node in nodes {
            let parent = node.parent.map(|(parent, _)| parent);
            let elo = match parent {
                Some(parent) if node.matches.is_empty() => fit.estimates[parent].elo,
                _ => node.last_rung_elo(),
            };
            fit.estimates.push(Estimate { elo, parent, ..Estimate::default() });
        }
        for _ in 0..MAX_ROUNDS {
            let steps = fit.newton_steps(nodes);
            let longest = steps.iter().fold(0.0, |longest, step| step.abs().max(longest));
            for (estimate, step) in fit.estimates.iter_mut().zip(steps) {
                estimate.elo += step / (longest / MAX_STEP).max(1.0);
            }
            if longest < SETTLED_STEP {
                break;
            }
        }
        fit
    }

    /// A node's rating.
    pub fn rating(&self, place: usize) -> Elo {
        let estimate = self.estimates[place];
        Elo { difference: estimate.elo, error: Z_95 * estimate.variance.sqrt() }
    }

    /// A node's lead over one that it descends from. Over any other, the error is somewhat too wide.
    pub fn lead(&self, place: usize, ancestor: usize) -> Elo {
        let mut coupling = 1.0;
        let mut reached = Some(place);
        while let Some(between) = reached.filter(|&between| between != ancestor) {
            coupling *= self.estimates[between].coupling;
            reached = self.estimates[between].parent;
        }
        let own = self.estimates[place];
        let other = self.estimates[ancestor];
        let variance = own.variance + (1.0 - 2.0 * coupling) * other.variance;
        Elo { difference: own.elo - other.elo, error: Z_95 * variance.max(0.0).sqrt() }
    }

    /// Also brings the variances up to date.
    fn newton_steps(&mut self, nodes: &[Node]) -> Vec<f64> {
        let mut springs = vec![Spring::default(); nodes.len()];
        for (place, node) in nodes.iter().enumerate().rev() {
            let elo = self.estimates[place].elo;
            // Its children have added theirs by now.
            let mut own = springs[place];
            for &(rung_elo, played) in &node.matches {
                own.add_match(elo - rung_elo, played);
            }
            if let Some((parent, played)) = node.parent {
                let lead = elo - self.estimates[parent].elo;
                let mut link = Spring::default();
                link.add_match(lead, played);
                link.add_prior(lead);
                own.pull += link.pull;
                own.stiffness += link.stiffness;
                let coupling = link.stiffness / own.stiffness;
                springs[parent].pull += coupling * own.pull - link.pull;
                springs[parent].stiffness += (1.0 - coupling) * link.stiffness;
                self.estimates[place].coupling = coupling;
            } else {
                own.add_prior(elo - node.last_rung_elo());
            }
            springs[place] = own;
        }

        let mut steps: Vec<f64> = Vec::new();
        for (place, spring) in springs.into_iter().enumerate() {
            let Estimate { parent, coupling, .. } = self.estimates[place];
            let parent_step = parent.map_or(0.0, |parent| steps[parent]);
            let parent_variance = parent.map_or(0.0, |parent| self.estimates[parent].variance);
            self.estimates[place].variance = spring.stiffness.recip() + coupling.powi(2) * parent_variance;
            steps.push(spring.pull / spring.stiffness + coupling * parent_step);
        }
        steps
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::{Fit, Outcome, Prior};

    #[test]
    fn it_agrees_with_the_fit_that_inverts_a_matrix() {
        let played = |games, score| MatchScore { games, score };
        let nodes = [
            Node { parent: None, matches: vec![(0.0, played(20, 0.7))] },
            Node { parent: Some((0, played(12, 1.0))), matches: vec![(0.0, played(8, 1.0))] },
            Node { parent: Some((1, played(50, 0.4))), matches: Vec::new() },
            Node { parent: Some((1, played(30, 0.6))), matches: vec![(0.0, played(40, 0.9))] },
        ];
        // Player 0 is the rung.
        let mut priors = Vec::new();
        let mut outcomes = Vec::new();
        for (place, node) in nodes.iter().enumerate() {
            let parent = node.parent.map(|(parent, played)| (parent + 1, played));
            let reference = parent.map_or(0, |(parent, _)| parent);
            priors.push(Prior { players: [place + 1, reference], lead: (0.0, PRIOR_SPREAD) });
            for (opponent, played) in node.matches.iter().map(|&(_, played)| (0, played)).chain(parent) {
                outcomes.push(Outcome {
                    players: [place + 1, opponent],
                    games: played.games,
                    score: played.score,
                });
            }
        }
        let dense = Fit::new(nodes.len() + 1, &priors, &outcomes);
        let tree = TreeFit::new(&nodes);
        let agree = |found: Elo, (difference, error): (f64, f64)| {
            assert!((found.difference - difference).abs() + (found.error - error).abs() < 0.1, "{found:?}");
        };
        for place in 0..nodes.len() {
            agree(tree.rating(place), dense.lead(place + 1, &[0]));
        }
        agree(tree.lead(3, 1), dense.lead(4, &[2]));
        agree(tree.lead(3, 0), dense.lead(4, &[1]));
    }
}
