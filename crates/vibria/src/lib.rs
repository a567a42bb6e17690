//! The commands of vibria, an AlphaZero-style self-play trainer. `docs/commands.md` describes them.

mod arguments;
mod board;
mod commands;
mod failure;
mod interrupt;
mod progress;
mod units;

use std::process::ExitCode;

use clap::Parser;

/// Runs the command that the process's arguments name, and reports any error.
pub fn main() -> ExitCode {
    let command = commands::Command::parse();
    failure::report(|| command.run())
}
