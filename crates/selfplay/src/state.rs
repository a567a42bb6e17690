//! What a run must remember beside its weights. It is stored as JSON inside each checkpoint that it can resume from.

use serde::{Deserialize, Serialize};

use crate::gate::GateRecord;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunState {
    /// Tells its workers' games from those of another run of the same name. 0 until it has had workers.
    #[serde(default)]
    pub identity: u64,
    pub counters: Counters,
    #[serde(rename = "ladder")]
    pub gates: GateRecord,
    pub seconds: f64,
    pub core_seconds: f64,
    pub gate_core_seconds: f64,
    /// Lines of `metrics.jsonl` beyond this tell of work that a killed run must do again.
    pub metrics_bytes: u64,
}

impl RunState {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain records serialise")
    }
}

/// How far learning has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counters {
    /// The iterations taken in.
    pub iterations: u64,
    /// Those of them that came from `--data`, since it last named a new source.
    #[serde(default)]
    pub data_iterations: u64,
    /// The new games of all iterations.
    pub games: u64,
    /// Above the id of every game of the trainer's own. It passes `games` when games in flight are dropped at a stop.
    pub next_game_id: u64,
    /// The samples of those games.
    pub positions: u64,
    /// The optimiser's steps.
    pub steps: u64,
    /// Samples that the reuse setting calls for and no step has drawn yet.
    pub samples_owed: f64,
}
