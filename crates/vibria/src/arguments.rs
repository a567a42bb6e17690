//! Arguments that several commands share.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use vibria_arena::load_contender;
use vibria_players::{Contender, Playable, PlayerSpec};
use vibria_rules::{Game, History};
use vibria_selfplay::{Address, Devices, LocalLoader, NetError, Overrides, TrainError};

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
    pub fn history<G: Game>(&self) -> Result<History<G>> {
        History::parse(&self.position).map_err(bad_usage)
    }
}

#[derive(Args)]
pub(crate) struct ThreadsArgument {
    /// The cores to use [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl ThreadsArgument {
    pub fn count(&self) -> usize {
        self.threads.map_or_else(core_count, usize::from)
    }
}

pub(crate) fn core_count() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

#[derive(Args)]
pub(crate) struct DeviceArgument {
    /// auto (every GPU, or else the CPU), cpu, cuda, cuda:N, or a list such as cuda:0,cuda:1
    #[arg(long, default_value = "auto")]
    device: String,
}

impl DeviceArgument {
    pub fn devices(&self) -> Result<Devices> {
        self.device.parse().map_err(|error| match error {
            NetError::UnknownDevice(_) => bad_usage(error),
            error => error.into(),
        })
    }
}

#[derive(Args)]
pub(crate) struct SettingsArguments {
    /// A TOML file of settings, laid over the game's preset; see configs/
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Changes one setting, as in --set selfplay.simulations=32
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
}

impl SettingsArguments {
    pub fn overrides(&self) -> Result<Overrides> {
        let mut overrides = Overrides::default();
        for file in self.config.iter() {
            overrides.add_file(file)?;
        }
        self.assignments
            .iter()
            .try_for_each(|text| overrides.add_assignment("--set", text))
            .map_err(bad_usage)?;
        Ok(overrides)
    }
}

/// A bad setting is bad usage if it came from a flag rather than from a file.
pub(crate) fn blame(error: TrainError) -> anyhow::Error {
    match error {
        TrainError::Settings(error) if error.origin.starts_with("--") => bad_usage(error),
        error => error.into(),
    }
}

/// On a server, a run goes by its folder's own name.
pub(crate) fn address(url: &str, run: &Path) -> Result<Address> {
    let run = std::path::absolute(run).map_err(bad_usage)?;
    Address::new(url, &run.file_name().unwrap_or_default().to_string_lossy()).map_err(bad_usage)
}

pub(crate) fn parse_time(text: &str) -> Result<Duration, &'static str> {
    humantime::parse_duration(text).map_err(|_| "expected a time with its unit, such as 30s, 10m or 2h")
}

/// The player that `spec` names, with its net read from a checkpoint or from a run folder's best.
pub(crate) fn load_player<G: Playable>(spec: &PlayerSpec) -> Result<Contender<G>> {
    Ok(load_contender(spec, &LocalLoader)?)
}
