//! One module for each command: its arguments, and what it does for any game.

mod analyse;
mod bench;
mod board;
mod book;
mod codingame;
mod doctor;
mod eval;
mod export_games;
mod export_net;
mod export_web;
mod moves;
mod perft;
mod play;
mod replay;
mod serve;
mod tablebase;
mod train;
mod uci;
mod worker;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Arg, CommandFactory, FromArgMatches, Parser};
use clap_complete::Shell;
use vibria_selfplay::Libtorch;

use crate::failure;
use crate::games::Games;

/// Learns board games by self-play, measures the result against alpha-beta, and lets you play it.
#[derive(Parser)]
#[command(name = "vibria", version = format!("{} (libtorch {})", env!("CARGO_PKG_VERSION"), Libtorch::VERSION).leak() as &str)]
enum Command {
    /// Learn a game by self-play, or carry on with a run
    Train(train::Train),
    /// Play games for a run that trains on another machine
    Worker(worker::Work),
    /// Measure a player against the alpha-beta ladder, or against other players
    Eval(eval::Eval),
    /// Play a game in the terminal
    Play(play::Play),
    /// Play in a browser, and watch a run there
    Serve(serve::Serve),
    /// Write a site that plays in the browser with no server
    ExportWeb(export_web::ExportWeb),
    /// Be an engine that speaks UCI
    Uci(uci::Uci),
    /// Show a position's best lines, or a record's mistakes
    #[command(alias = "analyze")]
    Analyse(analyse::Analyse),
    /// Make and browse opening books
    #[command(subcommand)]
    Book(book::Book),
    /// Compute endgame tables
    #[command(subcommand)]
    Tablebase(tablebase::Tablebase),
    /// List a position's legal moves
    Moves(moves::Moves),
    /// Count the move sequences of a given length
    Perft(perft::Perft),
    /// Check a file of games or positions, and print where each ends
    Replay(replay::Replay),
    /// Write a run's self-play games as records
    ExportGames(export_games::ExportGames),
    /// Write a run's best net at half the size, to share
    ExportNet(export_net::ExportNet),
    /// Draw a position, or an empty board to print
    Board(board::Board),
    /// Be a CodinGame bot for tic-tac-toe and Ultimate Tic-Tac-Toe
    Codingame(codingame::Codingame),
    /// Measure the speed of move generation, alpha-beta, self-play and learning
    Bench(bench::Bench),
    /// Check libtorch and the devices, and suggest settings
    Doctor(doctor::Doctor),
    /// Print a script that completes these commands in a shell
    Completions {
        /// The shell
        shell: Shell,
    },
}

pub(crate) fn main<Offered: Games>() -> ExitCode {
    let list_games = |argument: Arg| match argument.get_help().filter(|_| argument.get_id() == "game") {
        Some(help) => {
            let help = format!("{help}. One of: {}", Offered::names().join(", "));
            argument.help(help)
        }
        None => argument,
    };
    let matches = Command::command()
        .mut_subcommands(|command| {
            command.mut_args(list_games).mut_subcommands(|inner| inner.mut_args(list_games))
        })
        .get_matches();
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    failure::report(|| command.run::<Offered>())
}

impl Command {
    fn run<Offered: Games>(self) -> anyhow::Result<()> {
        match self {
            Self::Train(command) => Offered::run(command.game()?, command),
            Self::Worker(command) => command.run::<Offered>(),
            Self::Eval(command) => Offered::run(Some(command.game.clone()), command),
            Self::Play(command) => Offered::run(Some(command.game.clone()), command),
            Self::Serve(command) => command.run::<Offered>(),
            Self::ExportWeb(command) => command.run::<Offered>(),
            Self::Uci(command) => Offered::run(Some(command.game.clone()), command),
            Self::Analyse(command) => Offered::run(Some(command.game.clone()), command),
            Self::Book(command) => command.run::<Offered>(),
            Self::Tablebase(command) => command.run::<Offered>(),
            Self::Moves(command) => Offered::run(Some(command.game.clone()), command),
            Self::Perft(command) => Offered::run(Some(command.game.clone()), command),
            Self::Replay(command) => Offered::run(Some(command.game.clone()), command),
            Self::Board(command) => Offered::run(Some(command.game.clone()), command),
            Self::ExportGames(command) => Offered::run(Some(command.run.game()?), command),
            Self::ExportNet(command) => Offered::run(Some(command.run.game()?), command),
            Self::Codingame(command) => command.run(),
            Self::Bench(command) => Offered::run(command.game()?, command),
            Self::Doctor(command) => command.run(),
            Self::Completions { shell } => {
                // The generator panics if its reader goes away.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "vibria", &mut script);
                Ok(io::stdout().write_all(&script)?)
            }
        }
    }
}
