//! The tree's storage. A move costs only a small edge until it is tried, and then it gets a node.

use std::ops::Range;

use vibria_rules::{Outcome, Value, Wdl};

use crate::move_history::MoveHistory;

pub(crate) type NodeId = usize;
pub(crate) const ROOT: NodeId = 0;

/// The tree stops growing at about this size.
pub(crate) const MAX_BYTES: usize = 256 << 20;
/// Visits to proven nodes take no memory, so the count needs a limit of its own.
const MAX_VISITS: u32 = 1 << 30;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge<M> {
    pub game_move: M,
    pub prior: f32,
    /// Meaningful once the edge is open.
    child: u32,
}

// Every legal move of an expanded position has an edge.
const _: () = assert!(size_of::<Edge<u32>>() == 12);

/// A result that best play forces, for the node's side to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Proof {
    pub value: Value,
    pub plies: u32,
}

impl Proof {
    fn for_parent(self) -> Self {
        Self { value: self.value.for_opponent(), plies: self.plies + 1 }
    }

    pub fn merit(self) -> f64 {
        Outcome::new(self.value, self.plies).merit()
    }
}

/// A position in the tree. Its statistics are for its own side to move.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Node {
    pub visits: u32,
    /// The means over all visits.
    pub mean: Wdl,
    /// What the evaluator said of this position.
    pub own_value: Value,
    pub proof: Option<Proof>,
    /// The leaves at or below it that are waiting for their evaluation. Each counts as a loss until then.
    pub virtual_losses: u32,
    /// What the history heuristic knows the move that leads here by.
    pub history_slot: u16,
    first_edge: u32,
    edge_count: u32,
    /// The edges that have a child come first. The next one has the highest prior of the rest.
    open_count: u32,
}

impl Node {
    #[inline]
    pub fn is_expanded(&self) -> bool {
        self.edge_count > 0
    }

    #[inline]
    pub fn estimate(&self) -> Wdl {
        self.proof.map_or(self.mean, |proof| Wdl::exact(proof.value))
    }

    /// Q of the move that leads here.
    #[inline]
    pub fn value_for_parent(&self) -> f32 {
        -self.proof.map_or(self.mean.value, |proof| proof.value).0
    }

    /// Q and N of the move that leads here, with each leaf that is out counted as a loss.
    #[inline]
    pub fn with_virtual_losses(&self) -> (f32, f32) {
        let value = self.value_for_parent();
        let visits = self.visits as f32;
        let out = self.virtual_losses as f32;
        if self.virtual_losses == 0 {
            (value, visits)
        } else {
            ((value * visits - out) / (visits + out), visits + out)
        }
    }

    /// Whether its side to move is known to win, so that the move that leads here loses.
    #[inline]
    pub fn is_proven_win(&self) -> bool {
        self.proof.is_some_and(|proof| proof.value == Value::WIN)
    }

    #[inline]
    pub fn add_visit(&mut self, result: Wdl) {
        self.visits += 1;
        self.mean = self.mean.towards(result, (self.visits as f32).recip());
    }

    #[inline]
    fn edge_range(&self) -> Range<usize> {
        self.first_edge as usize..(self.first_edge + self.edge_count) as usize
    }
}

pub(crate) struct Tree<M> {
    pub nodes: Vec<Node>,
    edges: Vec<Edge<M>>,
}

impl<M: Copy + Eq> Tree<M> {
    pub fn new() -> Self {
        Self { nodes: vec![Node::default()], edges: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.nodes.push(Node::default());
        self.edges.clear();
    }

    pub fn is_full(&self) -> bool {
        size_of_val(&self.nodes[..]) + size_of_val(&self.edges[..]) >= MAX_BYTES
            || self.nodes[ROOT].visits >= MAX_VISITS
    }

    pub fn edges(&self, node: NodeId) -> &[Edge<M>] {
        &self.edges[self.nodes[node].edge_range()]
    }

    /// The open edges of a node, in their order, each with its child.
    pub fn children(&self, node: NodeId) -> impl Iterator<Item = (&Edge<M>, &Node)> + Clone {
        let open = &self.edges(node)[..self.open_count(node)];
        open.iter().map(|edge| (edge, &self.nodes[edge.child as usize]))
    }

    pub fn open_count(&self, node: NodeId) -> usize {
        self.nodes[node].open_count as usize
    }

    /// The edge that would be opened next.
    pub fn next_closed(&self, node: NodeId) -> Option<&Edge<M>> {
        self.edges(node).get(self.open_count(node))
    }

    /// The node that an open edge leads to.
    pub fn child(&self, node: NodeId, edge: usize) -> NodeId {
        self.edges(node)[edge].child as usize
    }

    pub fn find_child(&self, node: NodeId, game_move: M) -> Option<NodeId> {
        self.children(node).find(|(edge, _)| edge.game_move == game_move).map(|(edge, _)| edge.child as usize)
    }

    pub fn expand(&mut self, node: NodeId, moves: &[M], priors: &[f32]) {
        self.nodes[node].first_edge = self.edges.len() as u32;
        self.nodes[node].edge_count = moves.len() as u32;
        self.edges.extend(moves.iter().zip(priors).map(|(&game_move, &prior)| Edge {
            game_move,
            prior,
            child: 0,
        }));
        self.line_up_next(node);
    }

    /// Lets `change` alter a node's priors, or reorder its edges if none is open.
    pub fn change_edges(&mut self, node: NodeId, opening: usize, change: impl FnOnce(&mut [Edge<M>])) {
        change(&mut self.edges[self.nodes[node].edge_range()]);
        for _ in 0..opening {
            self.add_child(node);
        }
        self.line_up_next(node);
    }

    /// Gives the next closed edge a child.
    pub fn open_next(&mut self, node: NodeId) {
        self.add_child(node);
        self.line_up_next(node);
    }

    /// An edge's move and child. The next closed edge is opened for it.
    pub fn follow(&mut self, node: NodeId, edge: usize) -> (M, NodeId) {
        if edge == self.open_count(node) {
            self.open_next(node);
        }
        (self.edges(node)[edge].game_move, self.child(node, edge))
    }

    fn add_child(&mut self, node: NodeId) {
        let parent = self.nodes[node];
        self.edges[(parent.first_edge + parent.open_count) as usize].child = self.nodes.len() as u32;
        self.nodes[node].open_count += 1;
        self.nodes.push(Node::default());
    }

    fn line_up_next(&mut self, node: NodeId) {
        let range = self.nodes[node].edge_range();
        let open = self.open_count(node);
        let closed = &mut self.edges[range][open..];
        if !closed.is_empty() {
            closed.swap(0, likeliest(closed.iter().map(|edge| edge.prior)));
        }
    }

    /// Adds a visit to each node of `path`. `result` is for the side to move at its end.
    pub fn backpropagate(
        &mut self,
        path: &[NodeId],
        mut result: Wdl,
        move_history: &mut Option<MoveHistory>,
    ) {
        let mut child_is_proven = false;
        let mut child_slot = None;
        for &id in path.iter().rev() {
            if child_is_proven {
                self.try_to_prove(id);
            }
            let node = &mut self.nodes[id];
            if let (Some(move_history), Some(slot)) = (&mut *move_history, child_slot) {
                move_history.update(slot, result.value.0 - node.mean.value.0);
            }
            child_slot = Some(node.history_slot);
            node.add_visit(result);
            child_is_proven = node.proof.is_some();
            result = result.for_opponent();
        }
    }

    /// MCTS-Solver: proves a node if one move is known to win, or the result of every move is known.
    pub fn try_to_prove(&mut self, node: NodeId) {
        let proofs = self.children(node).filter_map(|(_, child)| child.proof.map(Proof::for_parent));
        let complete = proofs.clone().count() == self.edges(node).len();
        let best = proofs.max_by(|a, b| a.merit().total_cmp(&b.merit()));
        self.nodes[node].proof = best.filter(|proof| complete || proof.value == Value::WIN);
    }

    /// Fills `target` with the part of this tree at and below `new_root`.
    pub fn copy_subtree(&self, new_root: NodeId, target: &mut Self) {
        target.clear();
        target.nodes[ROOT] = self.nodes[new_root];
        let mut next = ROOT;
        while let Some(&node) = target.nodes.get(next) {
            let first_edge = target.edges.len();
            target.nodes[next].first_edge = first_edge as u32;
            target.edges.extend_from_slice(&self.edges[node.edge_range()]);
            for edge in &mut target.edges[first_edge..][..node.open_count as usize] {
                target.nodes.push(self.nodes[edge.child as usize]);
                edge.child = target.nodes.len() as u32 - 1;
            }
            next += 1;
        }
    }
}

/// The place of the highest prior.
#[inline]
pub(crate) fn likeliest(priors: impl Iterator<Item = f32>) -> usize {
    // Priors are positive, so their bits sort as they do, and a maximum of integers has no branches.
    let ranks = priors.enumerate().map(|(index, prior)| u64::from(prior.to_bits()) << 32 | index as u64);
    ranks.max().unwrap_or(0) as u32 as usize
}

/// The place of the highest score; the first such, and `None` if there are no scores.
pub(crate) fn best_of<S: PartialOrd>(scores: impl Iterator<Item = (usize, S)>) -> Option<usize> {
    scores.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|best| best.0)
}
