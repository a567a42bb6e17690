//! The classical baseline: iterative-deepening principal variation search on hand-made evaluations.
//!
//! ```
//! use vibria_alphabeta::{Limits, Searcher};
//! use vibria_rules::{Connect4, Game, History};
//!
//! let history = History::<Connect4>::parse("121212")?;
//! let report = Searcher::new().search(&history, Limits::depth(4), &|| false, &mut |_| {});
//! assert_eq!(Connect4::move_text(report.line[0]), "1");
//! # Ok::<(), vibria_rules::RulesError>(())
//! ```

mod evaluation;
mod ordering;
mod score;
mod search;
mod table;

pub use evaluation::Heuristics;
pub use score::Score;
pub use search::{Limits, Report, Searcher};

/// Changes whenever the search or an evaluation plays differently. Ratings compare only within a version.
pub const VERSION: u32 = 1;
