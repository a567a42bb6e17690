//! Fail-soft negamax with iterative deepening. Threads search the same root and share only the table.

mod deepening;
mod node;
mod ordering;
mod picker;
mod quiescence;
mod selectivity;
mod walk;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use vibria_rules::{History, Oracle};

use self::ordering::Ordering;
use self::walk::{Shared, Walk};
use crate::table::Table;
use crate::{Evaluator, HandMade, Heuristics, Report, Techniques, Terms};

/// How a [`Searcher`] is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchSettings {
    /// What is switched on.
    pub techniques: Techniques,
    /// The size of the transposition table.
    pub table_bytes: usize,
    /// With more than one, results depend on timing.
    pub threads: usize,
    /// Whether to prune and reduce harder, as suits an evaluator that has learned threats and good moves.
    pub trusts_evaluator: bool,
}

impl SearchSettings {
    /// The game's own techniques, 16 MB and one thread.
    pub fn of<G: Heuristics>() -> Self {
        Self { techniques: G::TECHNIQUES, table_bytes: 16 << 20, threads: 1, trusts_evaluator: false }
    }

    /// These, with no larger a table than searches of `nodes` positions can use.
    pub fn sized_for(self, nodes: u64) -> Self {
        let useful = usize::try_from(nodes.saturating_mul(64)).unwrap_or(usize::MAX);
        Self { table_bytes: self.table_bytes.min(useful.max(1 << 16)), ..self }
    }
}

/// What one thread keeps from move to move.
struct Worker<G: Heuristics> {
    evaluator: Box<dyn Evaluator<G>>,
    ordering: Ordering,
}

/// A search, and what it remembers from move to move.
pub struct Searcher<G: Heuristics> {
    settings: SearchSettings,
    table: Table,
    oracle: Option<Arc<dyn Oracle<G>>>,
    main: Worker<G>,
    helpers: Vec<Worker<G>>,
}

impl<G: Heuristics> Default for Searcher<G> {
    fn default() -> Self {
        Self::new(SearchSettings::of::<G>(), || HandMade)
    }
}

impl<G: Heuristics> Searcher<G> {
    /// A searcher that remembers nothing yet, with an evaluator for each thread.
    pub fn new<E: Evaluator<G> + 'static>(settings: SearchSettings, evaluator: impl Fn() -> E) -> Self {
        let worker = || Worker { evaluator: Box::new(evaluator()), ordering: Ordering::new() };
        Self {
            settings,
            table: Table::new(settings.table_bytes),
            oracle: None,
            main: worker(),
            helpers: (1..settings.threads).map(|_| worker()).collect(),
        }
    }

    /// From now on, a position below the root whose outcome `oracle` is sure of is not searched.
    pub fn consult(&mut self, oracle: Arc<dyn Oracle<G>>) {
        self.oracle = Some(oracle);
    }

    /// Forgets everything, as before a new game.
    pub fn clear(&mut self) {
        self.table.clear();
        for worker in self.helpers.iter_mut().chain([&mut self.main]) {
            worker.ordering.clear();
        }
    }

    /// Searches the position reached, deeper and deeper, until the terms end it.
    pub fn search(&mut self, history: &History<G>, terms: &Terms<'_, G>) -> Report<G> {
        self.table.begin_search();
        let shared = &Shared::new(&self.table, self.settings, self.oracle.as_deref(), history);
        let mut walk = Walk::new(shared, &mut self.main, terms);
        if self.helpers.is_empty() {
            return walk.deepen(1);
        }
        thread::scope(|scope| {
            for (index, worker) in self.helpers.iter_mut().enumerate() {
                let only = terms.only;
                let help = move || {
                    let should_stop = || shared.is_over.load(Relaxed);
                    let terms = Terms { only, should_stop: &should_stop, ..Terms::default() };
                    // Starting deeper sends a helper ahead of the main thread, to fill the table for it.
                    Walk::new(shared, worker, &terms).deepen(2 + index as u32 % 2);
                };
                // A thread that the system refuses only makes the search slower.
                let _ = thread::Builder::new().spawn_scoped(scope, help);
            }
            let _stop_helpers = shared.end_on_drop();
            walk.deepen(1)
        })
    }
}
