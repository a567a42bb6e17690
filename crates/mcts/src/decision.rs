//! Reading the results out of a search.

use std::cmp::Reverse;

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use vibria_rules::{Game, Wdl};

use crate::gumbel::Transform;
use crate::tree::{Node, NodeId, ROOT, best_of};
use crate::{Algorithm, Search, puct};

/// The move that a search settles on.
#[derive(Clone, Copy, Debug)]
pub struct Decision<G: Game> {
    /// The move to play.
    pub chosen: G::Move,
    /// The chances of the side to move, as the search sees them.
    pub estimate: Wdl,
    /// If best play is known to force that result, in how many plies.
    pub proven_in: Option<u32>,
}

impl<G: Game> Search<G> {
    /// The move to play, or `None` if there is no legal one. Asking again gives the same answer.
    pub fn decision(&self) -> Option<Decision<G>> {
        let root = &self.tree.nodes[ROOT];
        if !root.is_expanded() {
            return None;
        }
        let halving = self.settings.algorithm == Algorithm::Gumbel && root.proof.is_none();
        let winner = halving.then(|| self.gumbel_root.winner(&self.tree, &self.settings)).flatten();
        let best = winner.unwrap_or_else(|| self.best_edge(ROOT));
        let chosen = if halving || root.proof.is_some() { best } else { self.sampled_edge().unwrap_or(best) };
        // The root's mean includes the poor moves that were tried, so the best move's is nearer the truth.
        let child = self.root_children().nth(best).flatten().filter(|child| child.visits > 0);
        Some(Decision {
            chosen: self.tree.edges(ROOT)[chosen].game_move,
            estimate: child.map_or(root.estimate(), |child| child.estimate().for_opponent()),
            proven_in: root.proof.map(|proof| proof.plies),
        })
    }

    /// The training target: every legal move with its improved probability.
    ///
    /// It is the share of visits for PUCT and softmax(logits + σ) for Gumbel. A move known to lose gets
    /// nothing unless all do, and in a proven position only the moves that keep the result get any.
    pub fn improved_policy(&self) -> Vec<(G::Move, f32)> {
        let transform = Transform::at(&self.tree, ROOT, &self.settings);
        let proven_value = self.tree.nodes[ROOT].proof.map(|proof| proof.value.for_opponent());
        let weigh = |prior: f32, child: Option<&Node>| match self.settings.algorithm {
            _ if proven_value.is_some() => {
                if child.and_then(|child| child.proof).map(|proof| proof.value) == proven_value {
                    prior
                } else {
                    0.0
                }
            }
            Algorithm::Gumbel => prior * transform.boost(child),
            Algorithm::Puct => visit_weight(child),
        };
        let edges = self.tree.edges(ROOT).iter().zip(self.root_children());
        let mut policy: Vec<_> =
            edges.map(|(edge, child)| (edge.game_move, weigh(edge.prior, child))).collect();
        let total: f32 = policy.iter().map(|entry| entry.1).sum();
        if total >= f32::MIN_POSITIVE {
            for entry in policy.iter_mut() {
                entry.1 /= total;
            }
        } else if !policy.is_empty() {
            policy[self.best_edge(ROOT)].1 = 1.0;
        }
        policy
    }

    /// The line of play that the search expects, starting with its best move.
    pub fn principal_variation(&self) -> Vec<G::Move> {
        self.line_from(ROOT)
    }

    /// The other root moves that were tried, the most visited first, each with the line that it leads to.
    pub fn alternatives(&self) -> impl Iterator<Item = (Decision<G>, Vec<G::Move>)> {
        let best = self.best_edge(ROOT);
        let tried = self
            .tree
            .children(ROOT)
            .enumerate()
            .filter(|&(index, (_, child))| index != best && child.visits > 0);
        let mut order: Vec<_> =
            tried.map(|(index, (_, child))| (child.refutes_parent(), Reverse(child.visits), index)).collect();
        order.sort_unstable();
        order.into_iter().map(|(_, _, index)| {
            let edge = &self.tree.edges(ROOT)[index];
            let child = &self.tree.nodes[self.tree.child(ROOT, index)];
            let chosen = edge.game_move;
            let proven_in = child.proof.map(|proof| proof.plies + 1);
            let line = [vec![chosen], self.line_from(self.tree.child(ROOT, index))].concat();
            (Decision { chosen, estimate: child.estimate().for_opponent(), proven_in }, line)
        })
    }

    fn line_from(&self, first: NodeId) -> Vec<G::Move> {
        let mut line = Vec::new();
        let mut next = Some(first);
        while let Some(node) = next.filter(|&node| self.tree.nodes[node].is_expanded()) {
            let edge = self.best_edge(node);
            line.push(self.tree.edges(node)[edge].game_move);
            next = (edge < self.tree.open_count(node)).then(|| self.tree.child(node, edge));
        }
        line
    }

    fn best_edge(&self, node: NodeId) -> usize {
        if self.tree.nodes[node].proof.is_none() {
            return puct::most_visited(&self.tree, node);
        }
        let children = self.tree.children(node).enumerate();
        best_of(children.filter_map(|(index, (_, child))| Some((index, -child.proof?.merit())))).unwrap_or(0)
    }

    fn sampled_edge(&self) -> Option<usize> {
        let power = (self.plan.move_temperature > 0.0).then(|| self.plan.move_temperature.recip())?;
        let most = self.root_children().map(visit_weight).fold(1.0, f32::max);
        let weights = self.root_children().map(|child| (visit_weight(child) / most).powf(power));
        Some(WeightedIndex::new(weights).ok()?.sample(&mut self.random.clone()))
    }

    /// The child of each root edge, if it has one.
    fn root_children(&self) -> impl Iterator<Item = Option<&Node>> {
        let open = self.tree.children(ROOT).map(|(_, child)| Some(child));
        open.chain(std::iter::repeat(None)).take(self.tree.edges(ROOT).len())
    }
}

fn visit_weight(child: Option<&Node>) -> f32 {
    child.filter(|child| !child.refutes_parent()).map_or(0.0, |child| child.visits as f32)
}
