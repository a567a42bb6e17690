//! Reading the results out of a search.

use std::cmp::Reverse;

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use vibria_rules::{MoveCode, Value, Wdl};

use crate::gumbel::QTransform;
use crate::selection::Selector;
use crate::tree::{Edge, Node, NodeId, ROOT, Tree, best_of};
use crate::{Algorithm, puct};

/// The move that a search settles on.
#[derive(Clone, Copy, Debug)]
pub struct Decision {
    /// The move to play.
    pub chosen: MoveCode,
    /// The chances of the side to move, as the search sees them.
    pub estimate: Wdl,
    /// If best play is known to force that result, in how many plies.
    pub proven_in: Option<u32>,
}

/// How a search has shared its simulations out. Values are for the side to move.
#[derive(Clone, Debug)]
pub struct RootStatistics {
    /// What the evaluator said of the position itself.
    pub own_value: Value,
    /// Every move that it could search, in no order.
    pub moves: Vec<RootMove>,
}

/// P, N and Q of one move of the root.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct RootMove {
    pub game_move: MoveCode,
    pub prior: f32,
    pub visits: u32,
    /// None until it has been visited.
    pub value: Option<Value>,
}

/// A search's tree, to be read.
pub(crate) struct Results<'a, M> {
    pub tree: &'a Tree<M>,
    pub selector: &'a Selector,
    /// None for a move that is not known to be legal. Those of the root all are.
    pub code_of: fn(M) -> Option<MoveCode>,
}

impl<M: Copy + Eq> Results<'_, M> {
    fn root_code(&self, edge: &Edge<M>) -> MoveCode {
        (self.code_of)(edge.game_move).expect("the root's moves are legal")
    }

    pub fn statistics(&self) -> RootStatistics {
        let mut moves = Vec::new();
        for (edge, child) in self.tree.edges(ROOT).iter().zip(self.root_children()) {
            let child = child.filter(|child| child.visits > 0);
            moves.push(RootMove {
                game_move: self.root_code(edge),
                prior: edge.prior,
                visits: child.map_or(0, |child| child.visits),
                value: child.map(|child| Value(child.value_for_parent())),
            });
        }
        RootStatistics { own_value: self.tree.nodes[ROOT].own_value, moves }
    }

    pub fn decision(&self) -> Option<Decision> {
        let root = self.tree.nodes[ROOT];
        if !root.is_expanded() {
            return None;
        }
        let mut best = self.best_edge(ROOT);
        let mut chosen = best;
        match self.selector.settings.algorithm {
            _ if root.proof.is_some() => {}
            Algorithm::Gumbel => {
                best = self.selector.gumbel_root.winner(self.tree, &self.selector.settings).unwrap_or(best);
                chosen = best;
            }
            Algorithm::Puct => chosen = self.sampled_edge().unwrap_or(best),
        }
        // The root's mean includes the poor moves that were tried, so the best move's is nearer the truth.
        let estimate = match self.root_children().nth(best).flatten() {
            Some(child) if child.visits > 0 => child.estimate().for_opponent(),
            _ => root.estimate(),
        };
        Some(Decision {
            chosen: self.root_code(&self.tree.edges(ROOT)[chosen]),
            estimate,
            proven_in: root.proof.map(|proof| proof.plies),
        })
    }

    pub fn improved_policy(&self) -> Vec<(MoveCode, f32)> {
        self.tree.edges(ROOT).iter().map(|edge| self.root_code(edge)).zip(self.policy_target()).collect()
    }

    pub fn alternatives(&self, count: usize) -> Vec<(Decision, Vec<MoveCode>)> {
        self.other_root_edges().into_iter().take(count).map(|edge| self.alternative(edge)).collect()
    }

    /// A probability for each root edge.
    fn policy_target(&self) -> Vec<f32> {
        let transform = QTransform::at(self.tree, ROOT, &self.selector.settings);
        let proven_value = self.tree.nodes[ROOT].proof.map(|proof| proof.value.for_opponent());
        let mut weights = Vec::with_capacity(self.tree.edges(ROOT).len());
        for (edge, child) in self.tree.edges(ROOT).iter().zip(self.root_children()) {
            let weight = if proven_value.is_some() {
                let keeps_result =
                    child.and_then(|child| child.proof).map(|proof| proof.value) == proven_value;
                if keeps_result { edge.prior } else { 0.0 }
            } else if self.selector.settings.algorithm == Algorithm::Gumbel {
                edge.prior * transform.boost(child)
            } else {
                visit_weight(child)
            };
            weights.push(weight);
        }
        let total: f32 = weights.iter().sum();
        if total >= f32::MIN_POSITIVE {
            for weight in &mut weights {
                *weight /= total;
            }
        } else if !weights.is_empty() {
            weights[self.best_edge(ROOT)] = 1.0;
        }
        weights
    }

    /// The root edges that were tried, but for the best, with the most visited first and the proven losers last.
    fn other_root_edges(&self) -> Vec<usize> {
        let best = self.best_edge(ROOT);
        let mut order = Vec::new();
        for (edge, (_, child)) in self.tree.children(ROOT).enumerate() {
            if edge != best && child.visits > 0 {
                order.push((child.is_proven_win(), Reverse(child.visits), edge));
            }
        }
        order.sort_unstable();
        order.into_iter().map(|(_, _, edge)| edge).collect()
    }

    /// What the search makes of a root edge that it has tried, and the line that it leads to.
    fn alternative(&self, edge: usize) -> (Decision, Vec<MoveCode>) {
        let chosen = self.root_code(&self.tree.edges(ROOT)[edge]);
        let child_id = self.tree.child(ROOT, edge);
        let child = self.tree.nodes[child_id];
        let proven_in = child.proof.map(|proof| proof.plies + 1);
        let mut line = vec![chosen];
        line.extend(self.line_from(child_id));
        (Decision { chosen, estimate: child.estimate().for_opponent(), proven_in }, line)
    }

    pub fn line_from(&self, mut node: NodeId) -> Vec<MoveCode> {
        let mut line = Vec::new();
        while self.tree.nodes[node].is_expanded() {
            let edge = self.best_edge(node);
            let Some(code) = (self.code_of)(self.tree.edges(node)[edge].game_move) else { break };
            line.push(code);
            if edge >= self.tree.open_count(node) {
                break;
            }
            node = self.tree.child(node, edge);
        }
        line
    }

    fn best_edge(&self, node: NodeId) -> usize {
        if self.tree.nodes[node].proof.is_none() {
            return puct::most_visited(self.tree, node);
        }
        let children = self.tree.children(node).enumerate();
        best_of(children.filter_map(|(index, (_, child))| Some((index, -child.proof?.merit())))).unwrap_or(0)
    }

    fn sampled_edge(&self) -> Option<usize> {
        if self.selector.plan.move_temperature <= 0.0 {
            return None;
        }
        let power = self.selector.plan.move_temperature.recip();
        let max_visits = self.root_children().map(visit_weight).fold(1.0, f32::max);
        let weights = self.root_children().map(|child| (visit_weight(child) / max_visits).powf(power));
        Some(WeightedIndex::new(weights).ok()?.sample(&mut self.selector.random.clone()))
    }

    /// The child of each root edge, if it has one.
    fn root_children(&self) -> impl Iterator<Item = Option<&Node>> {
        let open = self.tree.children(ROOT).map(|(_, child)| Some(child));
        open.chain(std::iter::repeat(None)).take(self.tree.edges(ROOT).len())
    }
}

fn visit_weight(child: Option<&Node>) -> f32 {
    child.filter(|child| !child.is_proven_win()).map_or(0.0, |child| child.visits as f32)
}
