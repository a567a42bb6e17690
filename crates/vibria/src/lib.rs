//! The commands of vibria, an AlphaZero-style self-play trainer. `docs/commands.md` describes them.
//!
//! [`main_for`] gives the same commands to a game of your own; see `docs/add-your-own-game.md`.

mod arguments;
mod bench;
mod doctor;
mod progress;
mod tensorboard;
mod train;
mod worker;

use std::process::ExitCode;

use clap::Parser;
pub use vibria_alphabeta::{Heuristics, Technique, Techniques};
use vibria_engine::Program;
pub use vibria_model::{Encode, FeatureEncoder, Grid, InputShape, MoveAddress, PlaneEncoder, Planes};
use vibria_model::{Net, Weights};
use vibria_net::{Device, Libtorch, Precision};
pub use vibria_players::Playable;
use vibria_players::{BUILT_IN_GAMES, GameHandle, NetPlacement, game_handle};
pub use vibria_rules as rules;
use vibria_rules::{ContractError, check_rules};

/// An outside game is checked on this many plies before any search trusts it. That takes some milliseconds.
const CHECKED_PLIES: usize = 2000;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

/// Learns board games by self-play, measures the result against alpha-beta, and lets you play it.
#[derive(Parser)]
#[command(name = "vibria", version = version())]
enum CommandLine {
    /// Learn a game by self-play, or carry on with a run
    Train(Box<train::Train>),
    /// Play games for a run that trains on another machine
    Worker(worker::Work),
    /// Measure the speed of move generation, alpha-beta, self-play and learning
    Bench(bench::Bench),
    /// Check libtorch and the devices, and suggest settings
    Doctor(doctor::Doctor),
    #[command(flatten)]
    Engine(Box<vibria_engine::Command>),
}

/// Runs the command that the process's arguments name, and reports any error.
pub fn main() -> ExitCode {
    main_with(BUILT_IN_GAMES, || Ok(()))
}

/// Like [`main`], with `G` as the only game. It is refused if it fails [`rules::check_rules`].
pub fn main_for<G: Playable>() -> ExitCode {
    main_with(const { &[game_handle::<G>()] }, || check_rules::<G>(CHECKED_PLIES))
}

fn main_with(games: &'static [GameHandle], check_rules: fn() -> Result<(), ContractError>) -> ExitCode {
    Program::main(games, Some(to_device), |command_line, program| {
        if !matches!(&command_line, CommandLine::Engine(command) if !command.searches()) {
            check_rules()?;
        }
        run(command_line, program)
    })
}

fn run(command_line: CommandLine, program: Program) -> anyhow::Result<()> {
    match command_line {
        CommandLine::Train(command) => command.run(program),
        CommandLine::Worker(command) => command.run(program),
        CommandLine::Bench(command) => command.run(program),
        CommandLine::Doctor(command) => command.run(),
        CommandLine::Engine(command) => command.run(program),
    }
}

fn version() -> &'static str {
    format!("{} (libtorch {})", env!("CARGO_PKG_VERSION"), Libtorch::VERSION).leak()
}

fn to_device(weights: &Weights, placement: &NetPlacement) -> Result<Net, String> {
    let device = placement.device.parse::<Device>().map_err(|error| error.to_string())?;
    let precision = placement.precision.parse::<Precision>().map_err(|error| error.to_string())?;
    vibria_net::to_device(weights, device, precision).map_err(|error| error.to_string())
}
