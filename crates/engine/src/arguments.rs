//! Arguments that several commands share.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::thread;

use anyhow::Result;
use clap::Args;
use vibria_players::GameHandle;
use vibria_rules::AnyHistory;
use vibria_rules::text::read_number;

use crate::failure::bad_usage;

pub(crate) const PLAYER_HELP: &str = "random, minimax, alphabeta, rollouts, net[:PATH], hybrid[:PATH] or uci:COMMAND, \
     then settings such as ,depth=4 ,nodes=400 or ,ms=100";
pub(crate) const STRONGEST_BY_DEFAULT: &str = "[default: the game's strongest]";

#[derive(Args)]
pub(crate) struct PositionArgument {
    /// startpos or the game's position text, and any moves after the word 'moves'
    #[arg(long, value_name = "TEXT", default_value = "startpos")]
    position: String,
}

impl PositionArgument {
    pub fn history(&self, game: GameHandle) -> Result<AnyHistory> {
        game.rules().parse(&self.position).map_err(bad_usage)
    }

    /// The same, as a place for games to begin.
    pub fn unfinished(&self, game: GameHandle) -> Result<AnyHistory> {
        let history = self.history(game)?;
        match history.ending() {
            Some(ending) => Err(bad_usage(format!("the game is over at --position ({})", ending.cause))),
            None => Ok(history),
        }
    }
}

/// `--threads`.
#[derive(Args)]
pub struct ThreadsArgument {
    /// The cores to use [default: all]
    #[arg(long, value_name = "N", value_parser = whole_number::<u16>(1..=1024))]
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

/// Reads a flag's number, which may be written as `10_000` or `1e4`.
pub fn whole_number<T>(range: RangeInclusive<T>) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: FromStr + PartialOrd + Display + Clone,
{
    move |text| {
        let number = read_number(text).filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a whole number from {} to {}", range.start(), range.end()))
    }
}
