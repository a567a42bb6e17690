//! Opening books, and endgame tables as an [`Oracle`](vibria_rules::Oracle). `docs/tables.md` describes both.
//!
//! ```
//! use vibria_rules::{Chess, History, Oracle};
//! use vibria_tables::{BuildOptions, Tablebase, build_table};
//!
//! let folder = tempfile::tempdir()?;
//! build_table::<Chess>("KRvK", &BuildOptions::new(folder.path()), &|_, _| {})?;
//! let game = History::<Chess>::parse("7k/8/6K1/8/8/8/8/R7 w - - 0 1")?;
//! assert_eq!(Tablebase::open(folder.path())?.outcome(game.position()).map(|mate| mate.plies), Some(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod book;
mod endgame;
mod error;

pub use book::{Book, BookBuilder, BookMove};
pub use endgame::{BuildOptions, SideStatistics, Stage, Statistics, Tablebase, build_table};
pub use error::TableError;
