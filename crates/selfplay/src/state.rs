//! What a run must remember beside its weights. It is stored as JSON inside each checkpoint that it can resume from.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunState {
    /// Tells its workers' games from those of another run of the same name. 0 until it has had workers.
    #[serde(default)]
    pub identity: u64,
    pub counters: Counters,
    pub ladder: LadderRecord,
    pub seconds: f64,
    pub core_seconds: f64,
    pub gate_core_seconds: f64,
    /// Lines of `metrics.jsonl` beyond this tell of work that a killed run must do again.
    pub metrics_bytes: u64,
}

/// How far learning has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counters {
    pub iterations: u64,
    pub games: u64,
    /// Above the id of every game of the trainer's own. It passes `games` when games in flight are dropped at a stop.
    pub next_game_id: u64,
    pub positions: u64,
    pub steps: u64,
    /// Samples that the reuse setting calls for and no step has drawn yet.
    pub samples_owed: f64,
}

/// Every gate game so far, and where it has left the run. Nets go by the iteration they were taken at.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LadderRecord {
    pub baseline_version: u32,
    pub best: u64,
    pub last_candidate: u64,
    /// The rung nearest the best net's strength.
    pub rung: u32,
    pub matches: Vec<MatchRecord>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MatchRecord {
    /// The net that played, or none if it was the rung above.
    pub net: Option<u64>,
    pub rung: u32,
    pub games: u64,
    pub score: f64,
}
