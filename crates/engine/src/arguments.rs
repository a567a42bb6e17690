//! Arguments that several commands share.

use std::borrow::Cow;
use std::thread;

use anyhow::Result;
use clap::Args;
use vibria_players::GameHandle;
use vibria_rules::AnyHistory;

use crate::failure::bad_usage;

pub(crate) const PLAYER_HELP: &str = "random, minimax, alphabeta, rollouts, net[:PATH], hybrid[:PATH] or uci:COMMAND, \
     then settings such as ,depth=4 ,nodes=400 or ,ms=100";

#[derive(Args)]
pub(crate) struct PositionArgument {
    /// startpos, or the game's position text
    #[arg(long, value_name = "TEXT", default_value = "startpos")]
    position: String,
}

impl PositionArgument {
    pub fn history(&self, game: GameHandle) -> Result<AnyHistory> {
        game.rules().parse(&self.position).map_err(bad_usage)
    }
}

/// `--threads`.
#[derive(Args)]
pub struct ThreadsArgument {
    /// The cores to use [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl ThreadsArgument {
    /// The number given, or else all.
    pub fn count(&self) -> usize {
        self.threads.map_or_else(core_count, usize::from)
    }
}

/// The cores that this process may use.
pub fn core_count() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// A word as a shell needs it, for a command that is suggested to the user.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    // Only a NUL cannot be quoted, and no path or argument has one.
    shlex::try_quote(word).unwrap_or_default()
}
