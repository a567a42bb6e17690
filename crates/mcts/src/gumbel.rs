//! Gumbel search, from "Policy improvement by planning with Gumbel" (Danihelka and others, 2022).

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use crate::softmax::exp;
use crate::tree::{Edge, Node, NodeId, ROOT, Tree, best_of};
use crate::{Plan, SearchSettings, halving};

/// The paper's c_visit.
const C_VISIT: f32 = 50.0;

/// The Q transform σ: what the values found below a node add to the logits of its moves.
pub(crate) struct QTransform {
    /// Stands in for the value of every unvisited move.
    pub mixed_value: f32,
    lowest: f32,
    highest: f32,
    scale: f32,
}

impl QTransform {
    pub fn at<M: Copy + Eq>(tree: &Tree<M>, node: NodeId, settings: &SearchSettings) -> Self {
        let mut prior = f32::MIN_POSITIVE;
        let mut weighted = 0.0;
        let mut visits = 0;
        let mut max_visits = 0;
        let mut lowest = f32::MAX;
        let mut highest = f32::MIN;
        for (edge, child) in tree.children(node).filter(|(_, child)| child.visits > 0) {
            let value = child.value_for_parent();
            prior += edge.prior;
            weighted += edge.prior * value;
            (visits, max_visits) = (visits + child.visits, child.visits.max(max_visits));
            lowest = lowest.min(value);
            highest = highest.max(value);
        }
        let mixed_value =
            (tree.nodes[node].own_value.0 + visits as f32 * (weighted / prior)) / (1 + visits) as f32;
        let lowest = lowest.min(mixed_value);
        let highest = highest.max(mixed_value);
        let range = (highest - lowest).max(settings.min_value_range);
        Self {
            mixed_value,
            lowest,
            highest,
            scale: (C_VISIT + max_visits as f32) * settings.value_scale / range,
        }
    }

    pub fn sigma(&self, child: Option<&Node>) -> f32 {
        let value = child.filter(|child| child.visits > 0).map_or(self.mixed_value, Node::value_for_parent);
        self.scale * (value - self.lowest)
    }

    /// A move's improved probability is proportional to its prior times this. Known losers get nothing.
    pub fn boost(&self, child: Option<&Node>) -> f32 {
        if child.is_some_and(Node::is_proven_win) {
            return 0.0;
        }
        exp(self.sigma(child) - self.scale * (self.highest - self.lowest))
    }
}

/// Below the root: the edge whose share of the visits lags most behind its improved probability.
pub(crate) fn select<M: Copy + Eq>(tree: &Tree<M>, node: NodeId, settings: &SearchSettings) -> usize {
    if tree.open_count(node) == 0 {
        return 0;
    }
    let transform = QTransform::at(tree, node, settings);
    let open = tree.children(node).map(|(edge, child)| (edge.prior, Some(child)));
    let closed_prior = (1.0 - open.clone().map(|(prior, _)| prior).sum::<f32>()).max(f32::EPSILON);
    let open_weight: f32 = open.clone().map(|(prior, child)| prior * transform.boost(child)).sum();
    let total = open_weight + closed_prior * transform.boost(None);

    let visits = tree.nodes[node].visits as f32;
    let candidates = open.chain(tree.next_closed(node).map(|edge| (edge.prior, None))).enumerate();
    let playable = candidates.filter(|(_, (_, child))| !child.is_some_and(Node::is_proven_win));
    let lags = playable.map(|(index, (prior, child))| {
        (
            index,
            prior * transform.boost(child) / total - child.map_or(0.0, |child| child.visits as f32) / visits,
        )
    });
    best_of(lags).unwrap_or(0)
}

/// The root of one search: the moves sampled, and the plan for halving them.
#[derive(Default)]
pub(crate) struct Root {
    /// Noise plus logit of each sampled move. Those moves are the root's first edges.
    pub noisy_logits: Vec<f32>,
    schedule: Vec<u32>,
}

impl Root {
    /// Samples moves without replacement, by fresh Gumbel noise.
    pub fn draw<M: Copy + Eq>(
        &mut self,
        tree: &mut Tree<M>,
        settings: &SearchSettings,
        Plan { simulations, move_temperature: noise_scale, .. }: Plan,
        random: &mut impl Rng,
    ) {
        let mut gumbel = || -random.sample::<f32, _>(Exp1).max(f32::MIN_POSITIVE).ln();
        let mut ranked: Vec<(f32, Edge<M>)> =
            tree.edges(ROOT).iter().map(|&edge| (edge.prior.ln() + noise_scale * gumbel(), edge)).collect();
        let count = settings.considered_moves.min(simulations as usize).clamp(1, ranked.len());
        ranked.select_nth_unstable_by(count - 1, |a, b| b.0.total_cmp(&a.0));
        tree.change_edges(ROOT, count, |edges| {
            for (edge, new) in edges.iter_mut().zip(&ranked) {
                *edge = new.1;
            }
        });

        self.noisy_logits.clear();
        self.noisy_logits.extend(ranked[..count].iter().map(|entry| entry.0));
        self.schedule.clear();
        self.schedule.extend(halving::schedule(count, simulations as usize));
    }

    /// The edge for a simulation. If every move due is known to lose, the rule below the root finds another.
    pub fn select<M: Copy + Eq>(&self, tree: &Tree<M>, settings: &SearchSettings, simulation: u32) -> usize {
        let round = self.schedule[simulation as usize];
        self.best_with_visits(tree, settings, round).unwrap_or_else(|| select(tree, ROOT, settings))
    }

    /// The best-scoring of the most visited moves, unless all the sampled ones are known to lose.
    pub fn winner<M: Copy + Eq>(&self, tree: &Tree<M>, settings: &SearchSettings) -> Option<usize> {
        let playable = tree.children(ROOT).filter(|(_, child)| !child.is_proven_win());
        self.best_with_visits(tree, settings, playable.map(|(_, child)| child.visits).max()?)
    }

    fn best_with_visits<M: Copy + Eq>(
        &self,
        tree: &Tree<M>,
        settings: &SearchSettings,
        visits: u32,
    ) -> Option<usize> {
        let transform = QTransform::at(tree, ROOT, settings);
        let sampled = tree.children(ROOT).map(|(_, child)| child).zip(&self.noisy_logits).enumerate();
        let due = sampled.filter(|(_, (child, _))| child.visits == visits && !child.is_proven_win());
        best_of(due.map(|(index, (child, noisy_logit))| (index, noisy_logit + transform.sigma(Some(child)))))
    }
}
