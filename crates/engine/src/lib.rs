//! Every command of vibria that needs no libtorch. `docs/commands.md` describes them.
//!
//! The `vibria-engine` program is these commands alone. `vibria` adds training to them, with the help of the
//! modules that are public here.

pub mod arguments;
mod board;
mod codingame;
mod commands;
pub mod failure;
pub mod interrupt;
pub mod memory;
mod plot;
mod program;
mod rating_plot;
mod site;
pub mod strength;
pub mod terminal;
mod uci;
pub mod units;

pub use commands::Command;
pub use program::Program;
pub use uci::{UCI_COMMANDS, serve_uci};
