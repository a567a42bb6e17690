//! Opening books, and endgame tables as an [`Oracle`](vibria_rules::Oracle). `docs/tables.md` describes both.
//!
//! ```
//! use vibria_rules::{Chess, Oracle, Rules};
//! use vibria_tables::{BuildOptions, Tablebase, build_table};
//!
//! let chess = Rules::of::<Chess>();
//! let folder = tempfile::tempdir()?;
//! build_table(chess, "KRvK", &BuildOptions::new(folder.path()), &|_, _| {})?;
//! let tables: &dyn Oracle = &Tablebase::open(chess, folder.path())?;
//! let mate = tables.outcome_after(&chess.parse("7k/8/6K1/8/8/8/8/R7 w - - 0 1")?);
//! assert_eq!(mate.map(|mate| mate.plies), Some(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod book;
mod endgame;
mod error;

pub use book::{Book, BookBuilder, BookMove};
pub use endgame::{BuildOptions, SideStatistics, Stage, Statistics, Tablebase, build_table};
pub use error::TableError;
