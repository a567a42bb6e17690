//! The rules and notations of vibria's games, behind one [`Game`] trait.
//!
//! Searches and encoders take a game as a type. All other code takes its [`Rules`] and an [`AnyHistory`].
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

mod any_game;
mod any_history;
pub mod chess;
#[doc(hidden)]
pub mod chessmen;
mod connect4;
mod contract;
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

pub use any_game::{MoveCode, Rules};
pub use any_history::{AnyHistory, HistoryMethods};
pub use chess::Chess;
pub use connect4::Connect4;
pub use contract::{ContractError, check_contract, check_rules};
pub use diagram::{Diagram, DiagramCell, Tiling};
pub use error::RulesError;
pub use game::{Ending, Game, perft};
pub use hash::mix;
pub use hex::{Cescacs, Glinski, GrandCescacs, McCooey, MiniHexchess};
pub use history::History;
pub use oracle::{Oracle, Outcome};
pub use record::{Note, Record, RecordError, RecordStyle, Records, Termination};
pub use side::{BySide, Side};
pub use suggest::nearest;
pub use tictactoe::TicTacToe;
pub use ultimate::UltimateTicTacToe;
pub use value::{Value, Wdl, WhiteValue};

/// The one list of the built-in games, with the default first.
///
/// It calls the macro named with each game's type and its name, as in `$callback! { Chess "chess", … }`.
#[macro_export]
macro_rules! built_in_games {
    ($callback:ident) => {
        $callback! {
            Cescacs "cescacs",
            GrandCescacs "grand-cescacs",
            Glinski "glinski",
            McCooey "mccooey",
            MiniHexchess "mini-hexchess",
            Chess "chess",
            UltimateTicTacToe "ultimate-tictactoe",
            Connect4 "connect4",
            TicTacToe "tictactoe"
        }
    };
}
