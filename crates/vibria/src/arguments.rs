//! Arguments that the commands with libtorch share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use vibria_engine::failure::bad_usage;
use vibria_net::{Devices, NetError};
use vibria_selfplay::settings::Overrides;
use vibria_selfplay::{Address, TrainError};

#[derive(Args)]
pub(crate) struct DeviceArgument {
    /// auto (every GPU for a resnet, or else the CPU), cpu, cuda, cuda:N, or a list such as cuda:0,cuda:1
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
    /// A named set of settings, laid over the game's own: alphazero, resnet, muzero or long
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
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
        overrides.preset.clone_from(&self.preset);
        if let Some(file) = &self.config {
            overrides.add_file(file)?;
        }
        for text in &self.assignments {
            overrides.add_assignment("--set", text).map_err(bad_usage)?;
        }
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
