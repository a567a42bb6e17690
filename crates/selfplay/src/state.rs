//! What a run must remember beside its weights. It is stored as JSON inside each checkpoint that it can resume from.

use serde::{Deserialize, Serialize};
use vibria_arena::{Entrant, Ladder, Rung};
use vibria_storage::run::RatingMetrics;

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

/// Every gate game so far, and where it has left the run. Nets go by the iteration they were taken at.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LadderRecord {
    pub baseline_version: u32,
    pub best: u64,
    pub last_candidate: u64,
    /// The rung nearest the best net's strength.
    pub rung: u32,
    pub matches: Ladder,
}

impl LadderRecord {
    /// Forgets the games against any other version of the ladder, and says whether there were any.
    pub fn adopt_current_baseline(&mut self) -> bool {
        let is_outdated = self.baseline_version != Rung::VERSION && !self.matches.is_empty();
        self.baseline_version = Rung::VERSION;
        if is_outdated {
            // The newest net is due for a gate again, so even a run with no more to learn gets its rating back.
            self.matches = Ladder::default();
            self.rung = 0;
            self.last_candidate = 0;
        }
        is_outdated
    }

    /// The rating of the net taken at an iteration, if it has played.
    pub fn rating(&self, net: u64) -> Option<RatingMetrics> {
        let ratings = self.matches.ratings();
        let rating = ratings.of(Entrant::Net(net))?;
        let rung = ratings.nearest_rung(Entrant::Net(net))?;
        Some(RatingMetrics {
            iteration: net,
            elo: rating.elo,
            elo_error: rating.error,
            elo_error_from_random: rating.error_from_random,
            nearest_rung: rung.number(),
        })
    }
}
