//! MuZero's search (Schrittwieser and others, 2020). It knows no game: below the root a position is a hidden state,
//! and its moves are whatever a learned model proposes.

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use vibria_rules::{AnyHistory, MoveCode, Oracle, Wdl};

use crate::decision::Results;
use crate::search::short_of_proof;
use crate::selection::Selector;
use crate::tree::{MAX_BYTES, NodeId, ROOT, Tree};
use crate::{AnySearch, Decision, Gathered, Plan, RootStatistics, SearchSettings, softmax};

/// A move as the model knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModelMove<A> {
    /// What the model is told.
    pub action: A,
    /// Only at the root is it known to be a move of the game.
    pub code: Option<MoveCode>,
}

/// What a leaf asks of the net.
pub enum Question<'a, A> {
    /// The hidden state, value and policy of this real position.
    Root(&'a AnyHistory),
    /// The same of what this action leads to from this hidden state.
    Step(&'a [f32], A),
}

/// A simulation that is waiting for the net.
#[derive(Clone, Debug, Default)]
pub struct ModelLeaf {
    path: Vec<NodeId>,
    /// The last node's place among its parent's edges.
    edge: usize,
}

/// A tree over hidden states, and the search that is growing it. `A` is the model's form of a move.
pub struct ModelSearch<A> {
    selector: Selector,
    tree: Tree<ModelMove<A>>,
    /// For each node that has been evaluated.
    states: Vec<Vec<f32>>,
    simulations: u32,
    history: Option<AnyHistory>,
    /// The root's moves, unless it has them all.
    search_moves: Vec<MoveCode>,
}

impl<A: Copy + Eq> ModelSearch<A> {
    /// A search with nothing to do yet.
    pub fn new(settings: SearchSettings) -> Self {
        Self {
            selector: Selector::new(settings),
            tree: Tree::new(),
            states: Vec::new(),
            simulations: 0,
            history: None,
            search_moves: Vec::new(),
        }
    }

    /// As [`Search::gather`](crate::Search::gather).
    pub fn gather(&mut self, leaf: &mut ModelLeaf) -> Gathered {
        let out = self.tree.nodes[ROOT].virtual_losses;
        if !self.selector.has_room(self.simulations, out) {
            return Gathered::Collision;
        }
        if self.tree.nodes[ROOT].visits > 0 && self.is_done() {
            return if out > 0 { Gathered::Collision } else { Gathered::Done };
        }

        let mut node = ROOT;
        leaf.path.clear();
        leaf.path.push(node);
        while self.tree.nodes[node].is_expanded() {
            leaf.edge = self.selector.edge(&self.tree, node, self.simulations);
            (_, node) = self.tree.follow(node, leaf.edge);
            leaf.path.push(node);
        }

        let reached = self.tree.nodes[node];
        if reached.visits > 0 {
            // The model proposed no move here, so its value stands.
            self.backpropagate(leaf, reached.mean);
            return Gathered::Terminal;
        }
        if reached.virtual_losses > 0 {
            return Gathered::Collision;
        }
        for &node in &leaf.path {
            self.tree.nodes[node].virtual_losses += 1;
        }
        Gathered::Leaf
    }

    /// What a gathered leaf needs.
    pub fn question(&self, leaf: &ModelLeaf) -> Question<'_, A> {
        match leaf.path[..] {
            [.., parent, _] => {
                Question::Step(&self.states[parent], self.tree.edges(parent)[leaf.edge].game_move.action)
            }
            _ => Question::Root(self.history.as_ref().expect("a search has begun")),
        }
    }

    /// Finishes the simulation of a leaf. `moves` each come with their logit, and with none the leaf ends the game.
    pub fn apply(
        &mut self,
        leaf: &ModelLeaf,
        state: &[f32],
        wdl: Wdl,
        moves: impl Iterator<Item = (ModelMove<A>, f32)>,
    ) {
        for &node in &leaf.path {
            self.tree.nodes[node].virtual_losses -= 1;
        }
        let node = leaf.path[leaf.path.len() - 1];
        let is_allowed = |code| self.search_moves.is_empty() || self.search_moves.contains(&code);
        let (moves, mut priors): (Vec<_>, Vec<_>) =
            moves.filter(|(candidate, _)| candidate.code.is_none_or(is_allowed)).unzip();
        if !moves.is_empty() {
            softmax(&mut priors, self.selector.settings.prior_temperature);
            self.tree.expand(node, &moves, &priors);
            if node == ROOT {
                self.selector.prepare_root(&mut self.tree);
            }
        }
        self.states.resize_with(self.tree.nodes.len(), Vec::new);
        self.states[node] = state.to_vec();

        let wdl = short_of_proof(wdl);
        self.tree.nodes[node].own_value = wdl.value;
        self.backpropagate(leaf, wdl);
    }

    fn backpropagate(&mut self, leaf: &ModelLeaf, result: Wdl) {
        self.tree.backpropagate(&leaf.path, result, &mut None);
        self.simulations += u32::from(leaf.path.len() > 1);
    }

    fn is_done(&self) -> bool {
        self.simulations >= self.selector.plan.simulations
            || !self.tree.nodes[ROOT].is_expanded()
            || self.tree.is_full()
            || self.states.len() * size_of_val(&self.states[ROOT][..]) >= MAX_BYTES
    }

    fn results(&self) -> Results<'_, ModelMove<A>> {
        Results { tree: &self.tree, selector: &self.selector, code_of: |candidate| candidate.code }
    }
}

impl<A: Copy + Eq + Send> AnySearch for ModelSearch<A> {
    /// There is no position below the root to ask it about.
    fn set_oracle(&mut self, _oracle: Arc<dyn Oracle>) {}

    fn clear(&mut self) {
        self.tree.clear();
        self.states.clear();
    }

    /// The real position says more than the state that was foreseen for it, so no tree is kept.
    fn begin(&mut self, history: &AnyHistory, plan: Plan, random: &mut Xoshiro256PlusPlus) {
        self.clear();
        self.history = Some(history.clone());
        self.search_moves.clear();
        self.simulations = 0;
        self.selector.plan = plan;
        self.selector.random = Xoshiro256PlusPlus::seed_from_u64(random.next_u64());
    }

    fn restrict_root(&mut self, moves: &[MoveCode]) {
        self.search_moves = moves.to_vec();
    }

    fn simulations(&self) -> u32 {
        self.simulations
    }

    fn decision(&self) -> Option<Decision> {
        self.results().decision()
    }

    fn improved_policy(&self) -> Vec<(MoveCode, f32)> {
        self.results().improved_policy()
    }

    fn principal_variation(&self) -> Vec<MoveCode> {
        self.results().line_from(ROOT)
    }

    fn alternatives(&self, count: usize) -> Vec<(Decision, Vec<MoveCode>)> {
        self.results().alternatives(count)
    }

    fn root_statistics(&self) -> RootStatistics {
        self.results().statistics()
    }
}
