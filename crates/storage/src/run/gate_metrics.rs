//! The line of `metrics.jsonl` that tells of a gate. Errors are half the width of a 95% interval.

use serde::{Deserialize, Serialize};

/// What a gate's games showed about the candidate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It is far likelier to lead the best net by the margin than to trail by it.
    Better,
    /// The other way round.
    Worse,
    /// Neither was shown.
    #[default]
    Undecided,
}

/// One gate. Lines that release 1 wrote lack some fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GateMetrics {
    /// The version of the ladder. Ratings compare only within one.
    pub baseline_version: u32,
    /// The iteration that the candidate was taken at.
    pub iteration: u64,
    /// The run's total of self-play games.
    pub games: u64,
    /// The run's total time.
    pub seconds: f64,
    /// The run's core time when the candidate was taken.
    pub core_seconds: Option<f64>,
    /// The rung that the candidate played last.
    pub rung: u32,
    /// That rung as a player.
    pub opponent: String,
    /// The candidate's games against all rungs.
    pub ladder_games: u64,
    /// Its games against the best net.
    pub gate_games: u64,
    /// Those of them that workers played.
    pub remote_games: u64,
    /// The candidate's score in them, from 0 to 1.
    pub candidate_score: f64,
    /// The score of the net that was best until now.
    pub best_score: f64,
    /// The candidate's Elo over that net, by all the games of the run.
    pub lead: Option<f64>,
    /// Its error.
    pub lead_error: Option<f64>,
    /// What the games showed.
    pub verdict: Verdict,
    /// Whether the candidate has replaced the best.
    pub promoted: bool,
    /// Whether the budget ended before the gate had games enough to decide.
    pub waiting: bool,
    /// The candidate's rating, if there was time for a game.
    pub candidate: Option<Rating>,
    /// The rating of the net that is best now.
    pub best: Option<Rating>,
    /// The rating of the net that the run began with.
    pub first: Option<Rating>,
    /// How the best net stands against alpha-beta.
    pub equal_time: Option<Standing>,
    /// The Elo of each rung from 0 up.
    pub rung_elos: Vec<f64>,
}

/// A net's strength, fitted to all the gate games so far.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Rating {
    /// The iteration that the net was taken at.
    pub iteration: u64,
    /// Elo above random play.
    pub elo: f64,
    /// The error of the net's place on the ladder.
    pub elo_error: f64,
    /// The error with that of the ladder's own steps included.
    pub elo_error_from_random: f64,
    /// The rung nearest its strength, of those that have been measured.
    pub nearest_rung: u32,
    /// Whether it has won every game against the rungs, so that only the low end of the interval is known.
    #[serde(default)]
    pub at_least: bool,
}

impl Rating {
    /// The low end of its interval.
    pub fn lower_bound(&self) -> f64 {
        self.elo - self.elo_error
    }
}

/// A net against the classical engine, when that has as long for a move.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Standing {
    /// What the net takes in gate games.
    pub ms_per_move: f64,
    /// The net's Elo over the engine.
    pub lead: f64,
    /// Its error.
    pub lead_error: f64,
    /// Whether only the low end of that interval is known.
    pub at_least: bool,
    /// The net's Elo over the one that was best when the run was half as long.
    pub gain: Option<f64>,
    /// Its error, which is 0 if they are the same net.
    pub gain_error: Option<f64>,
}
