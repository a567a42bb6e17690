//! Tree parallelisation: several threads grow one tree by PUCT.
//!
//! A thread locks the tree only to choose a few leaves and to back up its last few. Playing the moves, generating
//! new ones and asking the evaluator are most of the work, and need no lock.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use crossbeam_utils::Backoff;
use vibria_rules::{Game, Oracle, Outcome, Wdl};

use crate::move_history::MoveHistory;
use crate::search::{known_outcome, short_of_proof, turn_into_priors};
use crate::tree::{NodeId, Proof, ROOT, likeliest};
use crate::{Evaluator, Search, SearchSettings, puct};

/// More take the lock less often, but are chosen with less knowledge.
const LEAVES_PER_TURN: usize = 4;

/// What one of the threads keeps for itself.
pub struct SearchThread<G: Game> {
    evaluator: Box<dyn Evaluator<G>>,
    move_history: Option<MoveHistory>,
    /// The first `leaves_out` are waiting to be backed up.
    leaves: Vec<Leaf<G::Move>>,
    leaves_out: usize,
}

struct Leaf<M> {
    path: Vec<NodeId>,
    line: Vec<M>,
    /// On a node's second visit it is expanded, and the simulation goes on to its likeliest move.
    needs_policy: bool,
    moves: Vec<M>,
    priors: Vec<f32>,
    proof: Option<Proof>,
    result: Wdl,
}

/// A thread's copy of what it needs to reach a leaf's position.
struct Root<G> {
    position: G,
    keys: Vec<u64>,
    oracle: Option<Arc<dyn Oracle>>,
    prior_temperature: f32,
}

impl<G: Game> Search<G> {
    /// As [`Search::simulate`], with one of `threads` on the caller's thread, which also asks `should_stop`.
    ///
    /// It must follow a simulation, which expands the root. The tree that it grows depends on timing.
    pub fn simulate_in_parallel(
        &mut self,
        threads: &mut [SearchThread<G>],
        count: u32,
        should_stop: &dyn Fn() -> bool,
    ) -> bool {
        let pause_at = self.simulations.saturating_add(count).min(self.selector.plan.simulations);
        let (main, helpers) = threads.split_first_mut().expect("there is a thread");
        let search = Mutex::new(&mut *self);
        let is_stopped = AtomicBool::new(false);
        std::thread::scope(|scope| {
            for helper in helpers {
                scope.spawn(|| helper.run(&search, pause_at, &|| is_stopped.load(Ordering::Relaxed)));
            }
            main.run(&search, pause_at, should_stop);
            is_stopped.store(true, Ordering::Relaxed);
        });
        !self.is_done()
    }
}

impl<G: Game> SearchThread<G> {
    /// A thread for searches with these settings.
    pub fn new(settings: &SearchSettings, evaluator: Box<dyn Evaluator<G>>) -> Self {
        let new_leaf = |_| Leaf {
            path: Vec::new(),
            line: Vec::new(),
            needs_policy: false,
            moves: Vec::new(),
            priors: Vec::new(),
            proof: None,
            result: Wdl::default(),
        };
        Self {
            evaluator,
            move_history: MoveHistory::new(settings.history_weight),
            leaves: (0..LEAVES_PER_TURN).map(new_leaf).collect(),
            leaves_out: 0,
        }
    }

    /// For simulations on one thread.
    pub fn evaluator(&mut self) -> &mut dyn Evaluator<G> {
        self.evaluator.as_mut()
    }

    fn run(&mut self, shared: &Mutex<&mut Search<G>>, pause_at: u32, should_stop: &dyn Fn() -> bool) {
        let search = lock(shared);
        let mut root = Root {
            position: search.history.position().clone(),
            keys: search.history.earlier_keys().to_vec(),
            oracle: search.oracle.clone(),
            prior_temperature: search.selector.settings.prior_temperature,
        };
        drop(search);
        loop {
            let is_stopped = should_stop();
            let mut search = lock(shared);
            self.back_up(&mut search);
            if is_stopped || !has_room(&search, pause_at) {
                return;
            }
            self.choose_leaves(&mut search, pause_at);
            drop(search);
            for index in 0..self.leaves_out {
                self.evaluate(index, &mut root);
            }
        }
    }

    fn choose_leaves(&mut self, search: &mut Search<G>, pause_at: u32) {
        for _ in 0..LEAVES_PER_TURN {
            if !has_room(search, pause_at) {
                return;
            }
            let leaf = &mut self.leaves[self.leaves_out];
            let mut mover = search.history.position().side_to_move();
            let tree = &mut search.tree;
            let mut node = ROOT;
            leaf.path.clear();
            leaf.path.push(node);
            leaf.line.clear();
            while tree.nodes[node].is_expanded() && tree.nodes[node].proof.is_none() {
                let edge = puct::select(tree, node, &search.selector.settings, false);
                let (chosen, child) = tree.follow(node, edge);
                tree.nodes[child].history_slot = MoveHistory::slot(mover, G::move_code(chosen));
                leaf.line.push(chosen);
                leaf.path.push(child);
                node = child;
                mover = !mover;
            }
            if let Some(proof) = tree.nodes[node].proof {
                tree.backpropagate(&leaf.path, Wdl::exact(proof.value), &mut self.move_history);
                search.simulations += 1;
            } else if tree.nodes[node].virtual_losses > 0 {
                // Another simulation has this leaf, and nothing has changed that would lead the next elsewhere.
                return;
            } else {
                leaf.needs_policy = tree.nodes[node].visits > 0;
                for &node in &leaf.path {
                    tree.nodes[node].virtual_losses += 1;
                }
                self.leaves_out += 1;
            }
        }
    }

    fn evaluate(&mut self, index: usize, root: &mut Root<G>) {
        let leaf = &mut self.leaves[index];
        let earlier_keys = root.keys.len();
        let mut position = root.position.clone();
        for &played in &leaf.line {
            root.keys.push(position.key());
            position.play(played);
        }
        if leaf.needs_policy {
            leaf.moves.clear();
            position.add_legal_moves(&mut leaf.moves);
            leaf.priors.clear();
            leaf.priors.extend_from_slice(self.evaluator.policy(&position, &leaf.moves));
            let mover = position.side_to_move();
            let move_history = &self.move_history;
            turn_into_priors::<G>(&mut leaf.priors, &leaf.moves, mover, move_history, root.prior_temperature);
            root.keys.push(position.key());
            position.play(leaf.moves[likeliest(leaf.priors.iter().copied())]);
        }
        let outcome = known_outcome(&position, &root.keys, root.oracle.as_deref());
        leaf.proof = outcome.map(|Outcome { value, plies, .. }| Proof { value, plies });
        leaf.result = match leaf.proof {
            Some(proof) => Wdl::exact(proof.value),
            None => short_of_proof(self.evaluator.value(&position)),
        };
        root.keys.truncate(earlier_keys);
    }

    fn back_up(&mut self, search: &mut Search<G>) {
        let root_mover = search.history.position().side_to_move();
        let tree = &mut search.tree;
        for leaf in &mut self.leaves[..self.leaves_out] {
            for &node in &leaf.path {
                tree.nodes[node].virtual_losses -= 1;
            }
            let mut node = leaf.path[leaf.path.len() - 1];
            if leaf.needs_policy {
                tree.expand(node, &leaf.moves, &leaf.priors);
                let (chosen, child) = tree.follow(node, 0);
                let mover = if leaf.line.len() % 2 == 0 { root_mover } else { !root_mover };
                tree.nodes[child].history_slot = MoveHistory::slot(mover, G::move_code(chosen));
                leaf.path.push(child);
                node = child;
            }
            tree.nodes[node].proof = leaf.proof;
            tree.nodes[node].own_value = leaf.result.value;
            tree.backpropagate(&leaf.path, leaf.result, &mut self.move_history);
            search.simulations += 1;
        }
        self.leaves_out = 0;
    }
}

/// Whether another simulation may start.
fn has_room<G: Game>(search: &Search<G>, pause_at: u32) -> bool {
    !search.is_done() && search.simulations + search.tree.nodes[ROOT].virtual_losses < pause_at
}

/// The lock is held for microseconds, and a thread that slept would take longer than that to wake.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    let backoff = Backoff::new();
    loop {
        match mutex.try_lock() {
            Ok(guard) => return guard,
            Err(TryLockError::WouldBlock) => backoff.snooze(),
            Err(TryLockError::Poisoned(_)) => panic!("another search thread has failed"),
        }
    }
}
