//! The classical engine: alpha-beta search over any evaluation, a hand-made one for each game, and plain minimax.
//!
//! ```
//! use vibria_alphabeta::{Searcher, SearchLimits};
//! use vibria_rules::{Connect4, Game, History};
//!
//! let history = History::<Connect4>::parse("121212")?;
//! let report = Searcher::default().search(&history, &SearchLimits::depth(4));
//! assert_eq!(report.lines[0].moves.first().copied().map(Connect4::move_text), Some("1".into()));
//! # Ok::<(), vibria_rules::RulesError>(())
//! ```

mod connect4_solver;
mod evaluation;
mod game_tree;
mod limits;
mod minimax;
mod score;
mod search;
mod sorting;
mod table;
mod technique;

pub use connect4_solver::Connect4Solver;
#[cfg(feature = "tuning")]
#[doc(hidden)]
pub use evaluation::chessmen::tuning;
pub use evaluation::{Evaluator, HandCrafted, Heuristics};
pub use game_tree::GameTree;
pub use limits::{Line, Report, SearchLimits};
pub use minimax::minimax;
pub use score::{Bound, Score, score_of_value};
pub use search::{SearchSettings, Searcher, Trust};
pub use technique::{Technique, Techniques};

/// Changes whenever the search or an evaluation plays differently. Ratings compare only within a version.
pub const VERSION: u32 = 4;
