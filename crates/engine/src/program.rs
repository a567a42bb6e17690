//! What sets one of our programs apart from another: its games, its commands, and whether it has libtorch.

use std::process::ExitCode;

use anyhow::Result;
use clap::{Arg, Parser};
use vibria_players::{GameHandle, Loader, PlayerFactory, PlayerSpec, ToDevice, find_game};

use crate::failure::{self, bad_usage};
use crate::memory;

/// The program that a command runs in.
#[derive(Clone, Copy)]
pub struct Program {
    /// The default comes first.
    pub(crate) games: &'static [GameHandle],
    pub(crate) loader: Loader<'static>,
    pub(crate) command_line: fn() -> clap::Command,
}

impl Program {
    /// Parses the process's arguments, has `run` obey them, and reports any error.
    pub fn main<CommandLine: Parser>(
        games: &'static [GameHandle],
        to_device: Option<ToDevice>,
        run: impl FnOnce(CommandLine, Self) -> Result<()>,
    ) -> ExitCode {
        let program = Self { games, loader: Loader::of_files(to_device), command_line: CommandLine::command };
        let matches = program.with_game_names(CommandLine::command()).get_matches();
        let parsed = CommandLine::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        failure::report(|| run(parsed, program))
    }

    /// The game that a person means by this name.
    pub fn game(self, name: &str) -> Result<GameHandle> {
        find_game(self.games, name).map_err(|error| match self.games {
            [only] => bad_usage(format!("unknown game '{name}'; this program plays {}", only.name())),
            _ => bad_usage(error),
        })
    }

    /// The same, or the default game if none is named.
    pub fn game_or_default(self, name: Option<&str>) -> Result<GameHandle> {
        match name {
            Some(name) => self.game(name),
            None => Ok(self.games[0]),
        }
    }

    pub(crate) fn player(self, game: GameHandle, spec: &PlayerSpec) -> Result<PlayerFactory> {
        memory::check_hash(spec.table_megabytes.unwrap_or(0), 0).map_err(anyhow::Error::msg)?;
        Ok(self.loader.player(game, spec)?)
    }

    /// Lists the games in the help of every argument that names one.
    fn with_game_names(self, command: clap::Command) -> clap::Command {
        let list_games = |argument: Arg| {
            if argument.get_id() != "game" {
                return argument;
            }
            let names: Vec<_> = self.games.iter().map(|game| game.name()).collect();
            let help = argument.get_help().cloned().unwrap_or_default();
            argument.help(format!("{help}. One of: {}", names.join(", ")))
        };
        command.mut_args(list_games).mut_subcommands(|inner| self.with_game_names(inner))
    }
}
