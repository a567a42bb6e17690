use std::path::PathBuf;
use std::time::Duration;

use vibria_net::{Device, Devices};
use vibria_players::GameHandle;

use crate::relay::Address;
use crate::settings::Overrides;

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
    /// The cores to keep busy.
    pub threads: usize,
    /// The net learns on the first of these. A resnet plays on all.
    pub devices: Devices,
    /// Where workers can join the run.
    pub nats: Option<Address>,
    /// If not, all of self-play is left to workers.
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
            threads: 1,
            devices: Device::CPU.into(),
            nats: None,
            plays_games: true,
        }
    }
}
