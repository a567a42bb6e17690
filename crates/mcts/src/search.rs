use std::mem;
use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use vibria_rules::{Game, History, Oracle, Outcome, Side, Value, Wdl};

use crate::move_history::MoveHistory;
use crate::selection::Selector;
use crate::softmax::softmax;
use crate::tree::{NodeId, Proof, ROOT, Tree};
use crate::{Algorithm, Evaluator, Plan, SearchSettings};

pub(crate) enum Step {
    NeedsValue,
    NeedsPolicy,
    Terminal,
    Done,
}

/// A search tree, and the search that is growing it.
pub struct Search<G: Game> {
    pub(crate) selector: Selector,
    pub(crate) tree: Tree<G::Move>,
    spare_tree: Tree<G::Move>,
    pub(crate) simulations: u32,
    pub(crate) oracle: Option<Arc<dyn Oracle>>,
    /// The game up to the root.
    pub(crate) history: History<G>,
    /// The root's moves, unless it has them all.
    pub(crate) search_moves: Vec<G::Move>,
    /// The simulation under way: its nodes from the root, its position, and the keys of all before that.
    pub(crate) path: Vec<NodeId>,
    pub(crate) position: G,
    keys: Vec<u64>,
    pub(crate) moves: Vec<G::Move>,
    priors: Vec<f32>,
    /// It lasts from one search to the next.
    pub(crate) move_history: Option<MoveHistory>,
}

impl<G: Game> Search<G> {
    /// A search with an empty tree and nothing to do yet.
    pub fn new(settings: SearchSettings) -> Self {
        let history = History::<G>::default();
        Self {
            selector: Selector::new(settings),
            tree: Tree::new(),
            spare_tree: Tree::new(),
            simulations: 0,
            oracle: None,
            path: vec![ROOT],
            position: history.position().clone(),
            history,
            search_moves: Vec::new(),
            keys: Vec::new(),
            moves: Vec::new(),
            priors: Vec::new(),
            move_history: MoveHistory::new(settings.history_weight),
        }
    }

    pub(crate) fn start(&mut self, history: &History<G>, plan: Plan, random: &mut Xoshiro256PlusPlus) {
        match self.reusable_node(history) {
            Some(node) => {
                self.tree.copy_subtree(node, &mut self.spare_tree);
                mem::swap(&mut self.tree, &mut self.spare_tree);
            }
            None => self.tree.clear(),
        }
        self.history.clone_from(history);
        self.keys.clear();
        self.keys.extend_from_slice(history.earlier_keys());
        self.search_moves.clear();
        self.selector.plan = plan;
        self.simulations = 0;
        self.selector.random = Xoshiro256PlusPlus::seed_from_u64(random.next_u64());
        self.return_to_root();
        if self.tree.nodes[ROOT].is_expanded() {
            self.selector.prepare_root(&mut self.tree);
        }
    }

    /// Runs up to `count` more simulations, and says whether the plan calls for more.
    ///
    /// Most leaves are never visited again, so a position's policy is asked for only on its second visit.
    pub fn simulate(&mut self, evaluator: &mut dyn Evaluator<G>, count: u32) -> bool {
        let pause_at = self.simulations.saturating_add(count);
        while self.simulations < pause_at {
            match self.advance() {
                Step::NeedsPolicy => self.apply_policy(evaluator.policy(&self.position, &self.moves)),
                Step::NeedsValue => self.apply_value(evaluator.value(&self.position)),
                Step::Terminal => {}
                Step::Done => return false,
            }
        }
        true
    }

    /// Finishes the simulation under way.
    pub(crate) fn apply_value(&mut self, wdl: Wdl) {
        let wdl = short_of_proof(wdl);
        let leaf = self.current();
        self.tree.nodes[leaf].own_value = wdl.value;
        self.backpropagate(wdl);
    }

    pub(crate) fn apply_policy(&mut self, logits: &[f32]) {
        assert_eq!(logits.len(), self.moves.len(), "a policy has one logit for each legal move");
        self.priors.clear();
        self.priors.extend_from_slice(logits);
        let root_mover = self.history.position().side_to_move();
        let mover = if self.path.len() % 2 == 1 { root_mover } else { !root_mover };
        let temperature = self.selector.settings.prior_temperature;
        turn_into_priors::<G>(&mut self.priors, &self.moves, mover, &self.move_history, temperature);
        self.tree.expand(self.current(), &self.moves, &self.priors);
        if self.current() == ROOT {
            self.selector.prepare_root(&mut self.tree);
        }
    }

    /// Carries the current simulation as far as it can go without the evaluator.
    pub(crate) fn advance(&mut self) -> Step {
        loop {
            let id = self.current();
            let node = self.tree.nodes[id];
            if id == ROOT && node.is_expanded() && self.is_done() {
                return Step::Done;
            }
            if let Some(proof) = node.proof {
                self.backpropagate(Wdl::exact(proof.value));
                return Step::Terminal;
            } else if node.visits == 0 {
                // Whoever asks for a search wants a move, even where the game could be called a draw.
                if id == ROOT {
                    return Step::NeedsValue;
                }
                let outcome = known_outcome(&self.position, &self.keys, self.oracle.as_deref());
                let Some(Outcome { value, plies, .. }) = outcome else {
                    return Step::NeedsValue;
                };
                self.tree.nodes[id].proof = Some(Proof { value, plies });
            } else if node.is_expanded() {
                self.descend(id);
            } else {
                self.moves.clear();
                self.position.add_legal_moves(&mut self.moves);
                if id == ROOT && !self.search_moves.is_empty() {
                    self.moves.retain(|legal| self.search_moves.contains(legal));
                }
                return if self.moves.is_empty() { Step::Done } else { Step::NeedsPolicy };
            }
        }
    }

    fn reusable_node(&self, history: &History<G>) -> Option<NodeId> {
        let same_game = history.first_position() == self.history.first_position();
        let since = history.moves().strip_prefix(self.history.moves())?;
        // Halving counts on unvisited root moves, and the old root's priors may hold noise.
        if self.selector.settings.algorithm == Algorithm::Gumbel || since.is_empty() || !same_game {
            return None;
        }
        let node = since.iter().try_fold(ROOT, |node, &played| self.tree.find_child(node, played))?;
        if self.tree.nodes[node].is_expanded() { Some(node) } else { None }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.simulations >= self.selector.plan.simulations
            || self.tree.nodes[ROOT].proof.is_some()
            || self.tree.is_full()
    }

    pub(crate) fn current(&self) -> NodeId {
        self.path[self.path.len() - 1]
    }

    fn descend(&mut self, node: NodeId) {
        let edge = self.selector.edge(&self.tree, node, self.simulations);
        let (chosen, child) = self.tree.follow(node, edge);
        self.tree.nodes[child].history_slot =
            MoveHistory::slot(self.position.side_to_move(), G::move_code(chosen));
        self.keys.push(self.position.key());
        self.position.play(chosen);
        self.path.push(child);
    }

    fn backpropagate(&mut self, result: Wdl) {
        self.tree.backpropagate(&self.path, result, &mut self.move_history);
        self.simulations += u32::from(self.path.len() > 1);
        self.return_to_root();
    }

    pub(crate) fn return_to_root(&mut self) {
        self.path.truncate(1);
        self.keys.truncate(self.history.earlier_keys().len());
        self.position.clone_from(self.history.position());
    }
}

/// The first repetition already counts as a draw: if repeating once is best, so is repeating again.
pub(crate) fn known_outcome<G: Game>(
    position: &G,
    keys: &[u64],
    oracle: Option<&dyn Oracle>,
) -> Option<Outcome> {
    if let Some(ending) = position.ending() {
        return Some(Outcome::new(ending.value, 0));
    }
    if History::repeats(position, keys) > 0 {
        return Some(Outcome::new(Value::DRAW, 0));
    }
    oracle?.sure_outcome_of(position)
}

/// An estimate must never look as good as a proof.
#[inline]
pub(crate) fn short_of_proof(wdl: Wdl) -> Wdl {
    const MAX_CERTAINTY: f32 = 0.999;
    Wdl { value: Value(wdl.value.0.clamp(-MAX_CERTAINTY, MAX_CERTAINTY)), ..wdl }
}

pub(crate) fn turn_into_priors<G: Game>(
    logits: &mut [f32],
    moves: &[G::Move],
    mover: Side,
    move_history: &Option<MoveHistory>,
    temperature: f32,
) {
    if let Some(move_history) = move_history {
        for (logit, &legal) in logits.iter_mut().zip(moves) {
            *logit += move_history.bonus(MoveHistory::slot(mover, G::move_code(legal)));
        }
    }
    softmax(logits, temperature);
}
