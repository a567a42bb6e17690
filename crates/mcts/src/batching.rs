//! A search step in two halves, so that leaves from one search or from many can be evaluated together.

use vibria_rules::{Game, Wdl};

use crate::Search;
use crate::search::Step;
use crate::tree::{NodeId, ROOT};

/// A position that a search wants evaluated. It can be used again, which saves allocating.
#[derive(Clone, Debug)]
pub struct Leaf<G: Game> {
    position: G,
    moves: Vec<G::Move>,
    path: Vec<NodeId>,
}

impl<G: Game> Leaf<G> {
    /// The position.
    pub fn position(&self) -> &G {
        &self.position
    }

    /// Its legal moves.
    pub fn moves(&self) -> &[G::Move] {
        &self.moves
    }
}

impl<G: Game> Default for Leaf<G> {
    fn default() -> Self {
        Self { position: G::start(), moves: Vec::new(), path: Vec::new() }
    }
}

/// What came of a walk down the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Gathered {
    /// The leaf has been filled in, and must be given to [`Search::apply`].
    Leaf,
    /// The simulation needed no evaluation, and is finished.
    Terminal,
    /// Nothing more can be gathered until the leaves that are out have been applied.
    Collision,
    /// The search is over.
    Done,
}

impl<G: Game> Search<G> {
    /// Starts a simulation. PUCT can have many leaves out at once: until it is applied, each counts as a loss
    /// for the moves that lead to it, which steers the next walk elsewhere. Gumbel has one at a time.
    pub fn gather(&mut self, leaf: &mut Leaf<G>) -> Gathered {
        let out = self.tree.nodes[ROOT].virtual_losses;
        if !self.selector.has_room(self.simulations, out) {
            return Gathered::Collision;
        }
        match self.advance() {
            Step::Terminal => return Gathered::Terminal,
            Step::Done => return if out > 0 { Gathered::Collision } else { Gathered::Done },
            Step::NeedsValue | Step::NeedsPolicy => {}
        }
        let is_already_out = self.tree.nodes[self.current()].virtual_losses > 0;
        leaf.position.clone_from(&self.position);
        leaf.path.clone_from(&self.path);
        self.return_to_root();
        if is_already_out {
            return Gathered::Collision;
        }
        leaf.moves.clear();
        leaf.position.add_legal_moves(&mut leaf.moves);
        if leaf.moves.is_empty() {
            return Gathered::Done;
        }
        for &node in leaf.path.iter() {
            self.tree.nodes[node].virtual_losses += 1;
        }
        Gathered::Leaf
    }

    /// Finishes the simulation of a leaf. Every leaf must be applied before the next [`begin`](crate::AnySearch::begin).
    ///
    /// # Panics
    /// If there is not one logit for each move.
    pub fn apply(&mut self, leaf: &Leaf<G>, wdl: Wdl, logits: &[f32]) {
        for &node in leaf.path.iter() {
            self.tree.nodes[node].virtual_losses -= 1;
        }
        self.path.clone_from(&leaf.path);
        self.moves.clone_from(&leaf.moves);
        if self.current() == ROOT && !self.search_moves.is_empty() {
            // The net has read every legal move, as its planes show them.
            let allowed =
                leaf.moves.iter().zip(logits).filter(|(legal, _)| self.search_moves.contains(legal));
            let (moves, logits): (Vec<_>, Vec<f32>) = allowed.unzip();
            self.moves = moves;
            self.apply_policy(&logits);
        } else {
            self.apply_policy(logits);
        }
        self.apply_value(wdl);
    }
}
