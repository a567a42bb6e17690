//! The rules and notations of vibria's games, behind one [`Game`] trait.
//!
//! ```
//! use vibria_rules::{Cescacs, Game, History};
//!
//! let mut history = History::<Cescacs>::parse("startpos")?;
//! assert_eq!(history.position().legal_moves().len(), 68);
//! history.play_text("g7g13")?;
//! assert!(history.to_string().ends_with("b RKRrkr P@G9,11[G13] 0 1"));
//! # Ok::<(), vibria_rules::RulesError>(())
//! ```

pub mod chess;
#[doc(hidden)]
pub mod chessmen;
mod connect4;
mod diagram;
mod error;
mod game;
mod hash;
pub mod hex;
mod history;
mod oracle;
mod record;
mod rows;
mod side;
mod spelling;
mod suggest;
pub mod text;
mod tictactoe;
mod ultimate;
mod value;

pub use chess::Chess;
pub use connect4::Connect4;
pub use diagram::{Diagram, DiagramCell, Tiling};
pub use error::RulesError;
pub use game::{Ending, Game, perft};
pub use hash::mix;
pub use hex::{Cescacs, Glinski, GrandCescacs, McCooey, MiniHexchess};
pub use history::History;
pub use oracle::{Oracle, Outcome};
pub use record::{Record, RecordError, RecordStyle, Records};
pub use side::{BySide, Side};
pub use suggest::nearest;
pub use tictactoe::TicTacToe;
pub use ultimate::UltimateTicTacToe;
pub use value::{Value, Wdl, WhiteValue};
