//! One module for each command: its arguments, and what it does.

mod analyse;
mod board;
mod book;
mod codingame;
mod completions;
mod drift;
mod eval;
mod export_bot;
mod export_games;
mod export_net;
mod export_web;
mod moves;
mod perft;
mod play;
mod replay;
mod serve;
mod stats;
mod status;
mod tablebase;
mod uci;

use std::time::SystemTime;

use anyhow::Result;
use clap::Subcommand;
use vibria_rules::{AnyHistory, Record};

use crate::Program;

/// The commands that need no libtorch.
#[derive(Subcommand)]
pub enum Command {
    /// Measure a player against the alpha-beta ladder, or against other players
    Eval(Box<eval::Eval>),
    /// Say whether runs are training, and how strong they are
    Status(status::Status),
    /// Play a game in the terminal
    Play(play::Play),
    /// Play in a browser, and watch a run there
    Serve(serve::Serve),
    /// Write a site that plays in the browser with no server
    ExportWeb(export_web::ExportWeb),
    /// Be an engine that speaks UCI
    Uci(uci::Uci),
    /// Show what a player makes of each move, or a record's mistakes
    #[command(alias = "analyze")]
    Analyse(analyse::Analyse),
    /// Say what some games show: each side's score, their lengths and variety, and the values of the pieces
    Stats(stats::Stats),
    /// Show how far a MuZero net's model strays from the real game, by depth
    Drift(drift::Drift),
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
    /// Write a run's self-play games as records, or as NumPy arrays
    ExportGames(export_games::ExportGames),
    /// Write a net at half the size to share, or as ONNX
    ExportNet(export_net::ExportNet),
    /// Write a net and its search as one file of Rust, for CodinGame
    ExportBot(export_bot::ExportBot),
    /// Draw a position, or an empty board to print
    Board(board::Board),
    /// Be a CodinGame bot for tic-tac-toe and Ultimate Tic-Tac-Toe
    Codingame(codingame::Codingame),
    /// Print a script that completes these commands in a shell
    Completions(completions::Completions),
}

impl Command {
    /// Whether any player thinks in it. The others only apply the rules, and so help to find a fault in them.
    pub fn searches(&self) -> bool {
        !matches!(
            self,
            Self::Moves(_) | Self::Perft(_) | Self::Replay(_) | Self::Board(_) | Self::Completions(_)
        )
    }

    /// Does what the command says.
    pub fn run(self, program: Program) -> Result<()> {
        match self {
            Self::Eval(command) => command.run(program),
            Self::Status(command) => command.run(program),
            Self::Play(command) => command.run(program),
            Self::Serve(command) => command.run(program),
            Self::ExportWeb(command) => command.run(program),
            Self::Uci(command) => command.run(program),
            Self::Analyse(command) => command.run(program),
            Self::Stats(command) => command.run(program),
            Self::Drift(command) => command.run(program),
            Self::Book(command) => command.run(program),
            Self::Tablebase(tablebase::Tablebase::Build(command)) => command.run(program),
            Self::Moves(command) => command.run(program),
            Self::Perft(command) => command.run(program),
            Self::Replay(command) => command.run(program),
            Self::ExportGames(command) => command.run(program),
            Self::ExportNet(command) => command.run(program),
            Self::ExportBot(command) => command.run(program),
            Self::Board(command) => command.run(program),
            Self::Codingame(command) => command.run(program),
            Self::Completions(command) => command.run(program),
        }
    }
}

/// A record of a game that is played today.
fn todays_record(history: AnyHistory, event: &str, [white, black]: [&str; 2]) -> Record {
    let now = humantime::format_rfc3339(SystemTime::now()).to_string();
    let mut record = Record::new(history);
    record.set_date(&now[.."YYYY-MM-DD".len()]);
    record.set_tag("Event", event);
    record.set_tag("White", white);
    record.set_tag("Black", black);
    record
}
