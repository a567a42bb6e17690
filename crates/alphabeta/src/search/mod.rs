//! Fail-soft negamax with iterative deepening. Threads use Lazy SMP: they search the same root and share only the table.

mod negamax;
mod ordering;
pub(crate) mod params;
mod picker;
mod pruning;
mod quiescence;
mod root;
mod thread;
mod trust;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use vibria_rules::{History, Oracle};

use self::ordering::MoveOrdering;
use self::thread::{SearchThread, Shared};
pub use self::trust::Trust;
use crate::table::TranspositionTable;
use crate::{Evaluator, HandCrafted, Heuristics, Report, SearchLimits, Techniques};

const DEFAULT_TABLE_BYTES: usize = 16 << 20;
const MIN_TABLE_BYTES: usize = 1 << 16;
const TABLE_BYTES_PER_NODE: u64 = 64;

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
    /// These techniques, 16 MB and one thread.
    pub fn new(techniques: Techniques) -> Self {
        Self { techniques, table_bytes: DEFAULT_TABLE_BYTES, threads: 1, trusts_evaluator: false }
    }

    /// These, with no larger a table than searches of `nodes` positions can use.
    pub fn sized_for(self, nodes: u64) -> Self {
        let useful = usize::try_from(nodes.saturating_mul(TABLE_BYTES_PER_NODE)).unwrap_or(usize::MAX);
        Self { table_bytes: self.table_bytes.min(useful.max(MIN_TABLE_BYTES)), ..self }
    }
}

/// What one thread keeps from move to move.
struct ThreadData<G: Heuristics> {
    evaluator: Box<dyn Evaluator<G>>,
    ordering: MoveOrdering,
}

/// A search, and what it remembers from move to move.
///
/// ```
/// use vibria_alphabeta::{Score, SearchLimits, Searcher};
/// use vibria_rules::{Chess, History};
///
/// let history = History::<Chess>::parse("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1")?;
/// let report = Searcher::default().search(&history, &SearchLimits::nodes(1000));
/// assert_eq!(report.lines[0].score, Score::WinIn(1));
/// # Ok::<(), vibria_rules::RulesError>(())
/// ```
pub struct Searcher<G: Heuristics> {
    settings: SearchSettings,
    table: TranspositionTable,
    oracle: Option<Arc<dyn Oracle>>,
    main: ThreadData<G>,
    helpers: Vec<ThreadData<G>>,
}

impl<G: Heuristics> Default for Searcher<G> {
    fn default() -> Self {
        Self::new(SearchSettings::new(G::TECHNIQUES), &|| Box::new(HandCrafted))
    }
}

impl<G: Heuristics> Searcher<G> {
    /// A searcher that remembers nothing yet, with an evaluator for each thread.
    pub fn new(settings: SearchSettings, new_evaluator: &dyn Fn() -> Box<dyn Evaluator<G>>) -> Self {
        let thread_data = || ThreadData { evaluator: new_evaluator(), ordering: MoveOrdering::new() };
        Self {
            settings,
            table: TranspositionTable::new(settings.table_bytes),
            oracle: None,
            main: thread_data(),
            helpers: (1..settings.threads).map(|_| thread_data()).collect(),
        }
    }

    /// From now on, a position below the root whose outcome `oracle` is sure of is not searched.
    pub fn set_oracle(&mut self, oracle: Arc<dyn Oracle>) {
        self.oracle = Some(oracle);
    }

    /// Forgets everything, as before a new game.
    pub fn clear(&mut self) {
        self.table.clear();
        self.main.ordering.clear();
        for helper in &mut self.helpers {
            helper.ordering.clear();
        }
    }

    /// Searches the position reached, deeper and deeper, until a limit ends it.
    pub fn search(&mut self, history: &History<G>, limits: &SearchLimits<'_, G>) -> Report<G> {
        self.table.begin_search();
        let shared = &Shared::new(&self.table, self.settings, self.oracle.as_deref(), history);
        let mut main = SearchThread::new(shared, &mut self.main, limits);
        if self.helpers.is_empty() {
            return main.iterative_deepening(1);
        }
        std::thread::scope(|scope| {
            for (index, data) in self.helpers.iter_mut().enumerate() {
                let search_moves = limits.search_moves;
                let help = move || {
                    let should_stop = || shared.is_over.load(Relaxed);
                    let limits =
                        SearchLimits { search_moves, should_stop: &should_stop, ..SearchLimits::default() };
                    // Starting deeper sends a helper ahead of the main thread, to fill the table for it.
                    SearchThread::new(shared, data, &limits).iterative_deepening(2 + index as u32 % 2);
                };
                spawn_helper(scope, Box::new(help));
            }
            let _stop_helpers = shared.end_on_drop();
            main.iterative_deepening(1)
        })
    }
}

/// Not generic, so that the code that starts a thread is compiled once for all games.
fn spawn_helper<'scope>(
    scope: &'scope std::thread::Scope<'scope, '_>,
    help: Box<dyn FnOnce() + Send + 'scope>,
) {
    // A thread that the system refuses only makes the search slower.
    let _ = std::thread::Builder::new().spawn_scoped(scope, help);
}
