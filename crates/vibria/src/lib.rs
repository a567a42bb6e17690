//! The commands of vibria, an AlphaZero-style self-play trainer. `docs/commands.md` describes them.
//!
//! [`main_for`] gives the same commands to a game of your own; see `docs/add-your-own-game.md`.

mod arguments;
mod board;
mod commands;
mod failure;
mod games;
mod interrupt;
mod memory;
mod progress;
mod records;
mod site;
mod units;

use std::process::ExitCode;

pub use vibria_alphabeta::{Heuristics, Technique, Techniques};
pub use vibria_model::{Encode, Grid, InputShape, MoveAddress, Planes};
pub use vibria_players::Playable;
pub use vibria_rules as rules;

/// Runs the command that the process's arguments name, and reports any error.
// Inlined, so that a program with a game of its own does not compile the nine built-in ones.
#[inline]
pub fn main() -> ExitCode {
    commands::main::<games::BuiltIn>()
}

/// Like [`main`], with `G` as the only game.
pub fn main_for<G: Playable>() -> ExitCode {
    commands::main::<games::Only<G>>()
}
