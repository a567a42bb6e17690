use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use vibria_net::{Device, Devices};
use vibria_players::GameHandle;

use crate::relay::Address;
use crate::settings::{Overrides, absolute};

/// What to train, where, and for how long.
#[derive(Clone)]
pub struct TrainOptions {
    /// The game to learn.
    pub game: GameHandle,
    /// The run folder. If it holds a run, that run goes on.
    pub folder: PathBuf,
    /// Changes to the preset's settings, or to the stored ones.
    pub overrides: Overrides,
    /// How much longer to train. With no limit at all, the setting `default_time` is the budget.
    pub time: Option<Duration>,
    /// How many more iterations to do.
    pub iterations: Option<u64>,
    /// Stop early, once the best net is shown to have at least this Elo.
    pub until: Option<f64>,
    /// The cores to keep busy.
    pub threads: usize,
    /// The net learns on the first of these. A resnet plays on all.
    pub devices: Devices,
    /// Whether each GPU must first show that it computes what the CPU does.
    pub proves_gpus: bool,
    /// The bytes of memory that the run may take.
    pub memory: u64,
    /// Where workers can join the run.
    pub nats: Option<Address>,
    /// The net that a new run starts from, in place of random weights.
    pub init: Option<InitialNet>,
    /// Run folders and files of records to learn from before any self-play.
    pub data: Vec<PathBuf>,
    /// How often to go through them. With none: once, or with no self-play until the budget is spent.
    pub epochs: Option<u64>,
    /// If not, any self-play is left to workers.
    pub plays_games: bool,
}

impl TrainOptions {
    /// One thread on the CPU, with the default settings and budget.
    pub fn new(game: GameHandle, folder: impl Into<PathBuf>) -> Self {
        Self {
            game,
            folder: folder.into(),
            overrides: Overrides::default(),
            time: None,
            iterations: None,
            until: None,
            threads: 1,
            devices: Device::CPU.into(),
            proves_gpus: true,
            memory: u64::MAX,
            nats: None,
            init: None,
            data: Vec::new(),
            epochs: None,
            plays_games: true,
        }
    }
}

/// A checkpoint or a run folder, written `net:PATH`, or the shipped net, written `net`.
#[derive(Clone, Debug)]
pub struct InitialNet(pub Option<String>);

impl InitialNet {
    /// How a provenance names it, whichever folder the command was given in.
    pub(super) fn source(&self) -> String {
        Self(self.0.as_deref().map(absolute)).to_string()
    }
}

impl FromStr for InitialNet {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, path) = text.split_once(':').unwrap_or((text, ""));
        if !kind.eq_ignore_ascii_case("net") {
            return Err("expected net for the shipped net, or net:PATH for a checkpoint or a run");
        }
        Ok(Self(if path.is_empty() { None } else { Some(path.into()) }))
    }
}

impl fmt::Display for InitialNet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(path) => write!(formatter, "net:{path}"),
            None => formatter.write_str("net"),
        }
    }
}
