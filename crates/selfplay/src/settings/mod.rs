//! A run's settings. `configs/cescacs.toml` explains each one.

mod limits;
mod resolve;
mod span;

use serde::{Deserialize, Serialize};
use vibria_mcts::{Algorithm, SearchSettings};
use vibria_model::Widths;
use vibria_net::OptimiserSettings;

pub use self::resolve::{Overrides, SettingsError};
pub(crate) use self::span::{Horizon, Span};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    pub game: String,
    pub seed: u64,
    pub default_time: Span,
    pub net: Widths,
    pub selfplay: SelfPlay,
    pub search: SearchSettings,
    pub replay: Replay,
    pub training: Training,
    pub optimiser: OptimiserSettings,
    pub gate: Gate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SelfPlay {
    pub games_per_iteration: u64,
    pub weights: Weights,
    pub simulations: u32,
    pub full_search_share: f64,
    pub fast_simulations: u32,
    pub random_plies: usize,
    pub opening_plies: usize,
    pub opening_temperature: f32,
    pub temperature: f32,
    pub most_plies: usize,
    pub resign_share: f64,
    pub resign_threshold: f32,
    pub resign_plies: usize,
}

/// Which net plays the self-play games.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Weights {
    Newest,
    Best,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Replay {
    pub least_positions: u64,
    pub most_positions: u64,
    pub recent_share: f64,
    pub policy_moves: usize,
    pub kept_megabytes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Training {
    pub batch_size: usize,
    pub reuse: f64,
    pub td_lambda: f32,
    pub horizon: Horizon,
    pub decay_share: f64,
    pub final_rate_share: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gate {
    pub work_share: f64,
    pub simulations: u64,
    pub most_openings: usize,
    pub margin: f64,
    pub strict: bool,
}

impl Settings {
    /// What a game with no preset starts from.
    fn general(game: &str) -> Self {
        let mut search = SearchSettings::default();
        (search.algorithm, search.prior_temperature, search.considered_moves) = (Algorithm::Gumbel, 1.3, 8);
        Self {
            game: game.into(),
            seed: 1,
            default_time: Span(std::time::Duration::from_secs(600)),
            net: Widths::default(),
            selfplay: SelfPlay {
                games_per_iteration: 128,
                weights: Weights::Newest,
                simulations: 24,
                full_search_share: 1.0,
                fast_simulations: 8,
                random_plies: 0,
                opening_plies: 16,
                opening_temperature: 1.0,
                temperature: 0.5,
                most_plies: 400,
                resign_share: 0.75,
                resign_threshold: 0.93,
                resign_plies: 6,
            },
            search,
            replay: Replay {
                least_positions: 10_000,
                most_positions: 400_000,
                recent_share: 0.25,
                policy_moves: 24,
                kept_megabytes: 1000,
            },
            training: Training {
                batch_size: 512,
                reuse: 2.0,
                td_lambda: 0.8,
                horizon: Horizon::FirstBudget,
                decay_share: 0.5,
                final_rate_share: 0.05,
            },
            optimiser: OptimiserSettings::default(),
            gate: Gate { work_share: 0.15, simulations: 100, most_openings: 32, margin: 0.2, strict: false },
        }
    }

    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("settings within their limits are valid TOML")
    }
}

impl Replay {
    /// How many positions the window holds once the run has made `total`.
    pub fn capacity(&self, total: u64) -> u64 {
        (self.least_positions + (self.recent_share * total as f64) as u64).min(self.most_positions)
    }
}

impl Training {
    /// The share of the learning rate in use when `progress` of the horizon has passed.
    pub fn rate_share(&self, progress: f64) -> f64 {
        ((1.0 - progress) / self.decay_share.max(f64::MIN_POSITIVE)).clamp(self.final_rate_share, 1.0)
    }
}

#[cfg(test)]
mod tests;
