//! Every gate game of a run so far, and where they have left it.

use serde::{Deserialize, Serialize};
use vibria_arena::{EqualTime, Ladder, Rung};
use vibria_storage::run::{Rating, Standing};

/// Nets go by the iteration that they were taken at.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct GateRecord {
    pub baseline_version: u32,
    pub best: u64,
    pub last_candidate: u64,
    /// Whether the last candidate's gate still waits for games.
    pub is_open: bool,
    #[serde(flatten)]
    pub ladder: Ladder,
    /// Each net that has become the best, after the core-seconds at which it was taken.
    pub promotions: Vec<(f64, u64)>,
    pub equal_time: Option<EqualTime>,
    /// What a game cost in the last turn.
    pub core_seconds_per_game: Option<f64>,
}

impl GateRecord {
    /// Forgets the games against any other version of the ladder, and says whether there were any.
    pub fn adopt_current_baseline(&mut self) -> bool {
        let is_outdated = self.baseline_version != Rung::VERSION && !self.ladder.is_empty();
        if is_outdated {
            // The newest net is due for a gate again, so even a run with no more to learn gets its rating back.
            *self = Self { best: self.best, ..Self::default() };
        }
        self.baseline_version = Rung::VERSION;
        is_outdated
    }

    /// The best net's rating, if it has played.
    pub fn best_rating(&self, game: &str) -> Option<Rating> {
        self.ladder.ratings(game).of(self.best)
    }

    /// How the best net stands against alpha-beta, in a run that has had `core_seconds`.
    pub fn standing(&self, game: &str, core_seconds: f64) -> Option<Standing> {
        let ratings = self.ladder.ratings(game);
        let best = ratings.of(self.best)?;
        let EqualTime { milliseconds, height } = self.equal_time?;
        let rung_played = self.ladder.last_rung(self.best).map_or(best.nearest_rung, Rung::number);
        let way_to_engine = ratings.scale.rise(rung_played.into(), height);
        let half_way = self.promotions.iter().rfind(|&&(taken, _)| taken <= core_seconds / 2.0);
        let gain = half_way.and_then(|&(_, net)| ratings.lead(self.best, net));
        Some(Standing {
            ms_per_move: milliseconds,
            lead: best.elo - ratings.scale.rise(0.0, height).difference,
            lead_error: best.elo_error.hypot(way_to_engine.error),
            at_least: best.at_least,
            gain: gain.map(|gain| gain.difference),
            gain_error: gain.map(|gain| gain.error),
        })
    }
}
