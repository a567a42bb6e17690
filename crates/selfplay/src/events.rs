//! What a run tells its caller.

use std::time::Duration;

use vibria_model::NetSpec;
use vibria_net::Devices;
use vibria_storage::run::{GateMetrics, IterationMetrics, Rating, Speed, Standing};

use crate::settings::Preset;

/// News from a run.
#[derive(Clone, Debug)]
pub enum Event {
    /// The folder is ready and work begins.
    Started(Start),
    /// An iteration's games have been learned from.
    Iteration(IterationMetrics),
    /// A gate has decided, or the budget has ended before it could.
    Gate(Box<GateMetrics>),
    /// Something that the user should know, and that does not stop the run.
    Notice(String),
    /// Sent about once a second while games are being played.
    Speed(Speed),
    /// Sent several times a second.
    Tick(Stage),
}

/// Where a run begins.
#[derive(Clone, Debug)]
pub struct Start {
    /// The iterations to do, if they are limited.
    pub iterations_left: Option<u64>,
    /// The time allowed, if time is limited.
    pub time: Option<Duration>,
    /// The iterations already done.
    pub iterations: u64,
    /// The games already learned from.
    pub games: u64,
    /// Where the settings came from, if the run is new.
    pub preset: Option<Preset>,
    /// The devices that the run uses.
    pub devices: Devices,
    /// The teacher, if it has games left to play.
    pub teacher: Option<String>,
    /// The kind of net.
    pub net: NetSpec,
    /// Its number of weights.
    pub parameters: usize,
    /// The best net's rating so far.
    pub best: Option<Rating>,
    /// How it stands against the classical engine.
    pub equal_time: Option<Standing>,
    /// Whether the run's ratings were dropped, because the ladder has changed since they were measured.
    pub has_new_baseline: bool,
}

/// What a run is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Playing and learning.
    Learning,
    /// Playing and learning, with a gate under way.
    Gating,
    /// Running the last gate.
    Finishing,
}
