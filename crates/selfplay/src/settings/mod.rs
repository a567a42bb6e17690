//! A run's settings. `configs/cescacs.toml` explains each one.

#![allow(missing_docs, reason = "the preset is their documentation")]

mod limits;
mod overrides;
mod preset;
mod resolve;
mod span;
mod teacher;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use vibria_mcts::{Algorithm, SearchSettings};
use vibria_model::nnue::Nnue;
use vibria_model::{Architecture, NetSize, NetSpec};
use vibria_net::{OptimiserSettings, Precision};
use vibria_rules::{AnyHistory, Rules};

pub use self::overrides::{Overrides, SettingsError};
pub use self::preset::Preset;
pub(crate) use self::resolve::absolute;
pub use self::span::{Count, Horizon, Span};
pub use self::teacher::{Teacher, TeacherSpec};

/// They count towards the length of a stored game.
const MAX_START_PLIES: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub game: String,
    pub seed: u64,
    pub default_time: Span,
    pub net: Net,
    pub selfplay: SelfPlay,
    pub batching: Batching,
    pub teacher: Teacher,
    pub search: SearchSettings,
    pub replay: Replay,
    pub training: Training,
    pub optimiser: OptimiserSettings,
    pub gate: Gate,
    pub remote: Remote,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Net {
    pub architecture: &'static dyn Architecture,
    pub position_width: usize,
    pub move_width: usize,
    pub blocks: usize,
    pub channels: usize,
    pub precision: Precision,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batching {
    pub batch_size: Count,
    pub threads_per_gpu: Count,
    pub cache_megabytes: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SelfPlay {
    pub position: String,
    pub games_per_iteration: u64,
    pub weights: SelfPlayWeights,
    pub simulations: u32,
    pub full_search_share: f64,
    pub fast_simulations: u32,
    pub random_plies: usize,
    pub opening_plies: usize,
    pub opening_temperature: f32,
    pub temperature: f32,
    #[serde(rename = "most_plies")]
    pub max_plies: usize,
    pub resign_share: f64,
    pub resign_threshold: f32,
    pub resign_plies: usize,
    pub tables: String,
    pub hybrid_share: f64,
    pub hybrid_after_games: u64,
    pub hybrid_nodes: u64,
}

/// Which net plays the self-play games.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SelfPlayWeights {
    Newest,
    Best,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    #[serde(rename = "least_positions")]
    pub min_positions: u64,
    #[serde(rename = "most_positions")]
    pub max_positions: u64,
    pub recent_share: f64,
    pub policy_moves: usize,
    pub kept_megabytes: u64,
    pub deletes_games: bool,
    pub reanalyse_share: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Training {
    pub batch_size: usize,
    pub reuse: f64,
    pub policy_share: f64,
    pub unroll_steps: usize,
    pub td_lambda: f32,
    pub late_td_lambda: f32,
    pub late_games: u64,
    pub horizon: Horizon,
    pub decay_share: f64,
    pub final_rate_share: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    pub work_share: f64,
    pub simulations: u64,
    #[serde(rename = "most_openings")]
    pub max_openings: usize,
    pub openings: String,
    pub margin: f64,
    pub strict: bool,
    pub kept_checkpoints: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remote {
    pub publish_interval: Span,
    pub oldest_weights: Span,
    pub queued_games: u64,
}

impl Settings {
    /// What a game with no preset starts from.
    fn general(game: &str) -> Self {
        let search = SearchSettings {
            algorithm: Algorithm::Gumbel,
            prior_temperature: 1.3,
            considered_moves: 8,
            ..SearchSettings::default()
        };
        Self {
            game: game.into(),
            seed: 1,
            default_time: Span(Duration::from_secs(600)),
            net: Net {
                architecture: &Nnue,
                position_width: 128,
                move_width: 32,
                blocks: 4,
                channels: 32,
                precision: Precision::Auto,
            },
            selfplay: SelfPlay {
                position: "startpos".into(),
                games_per_iteration: 64,
                weights: SelfPlayWeights::Newest,
                simulations: 20,
                full_search_share: 1.0,
                fast_simulations: 8,
                random_plies: 0,
                opening_plies: 16,
                opening_temperature: 1.0,
                temperature: 0.45,
                max_plies: 400,
                resign_share: 0.75,
                resign_threshold: 0.93,
                resign_plies: 6,
                tables: String::new(),
                hybrid_share: 0.0,
                hybrid_after_games: 30_000,
                hybrid_nodes: 400,
            },
            batching: Batching { batch_size: Count::Auto, threads_per_gpu: Count::Auto, cache_megabytes: 64 },
            teacher: Teacher {
                player: TeacherSpec::default(),
                games: 500,
                fade_games: 1000,
                random_share: 0.05,
            },
            search,
            replay: Replay {
                min_positions: 10_000,
                max_positions: 1_500_000,
                recent_share: 0.15,
                policy_moves: 24,
                kept_megabytes: 2000,
                deletes_games: false,
                reanalyse_share: 0.0,
            },
            training: Training {
                batch_size: 512,
                reuse: 2.5,
                policy_share: 0.3,
                unroll_steps: 5,
                td_lambda: 0.9,
                late_td_lambda: 0.75,
                late_games: 30_000,
                horizon: Horizon::FirstBudget,
                decay_share: 1.0,
                final_rate_share: 0.03,
            },
            optimiser: OptimiserSettings::default(),
            gate: Gate {
                work_share: 0.06,
                simulations: 100,
                max_openings: 100,
                openings: String::new(),
                margin: 0.15,
                strict: false,
                kept_checkpoints: 50,
            },
            remote: Remote {
                publish_interval: Span(Duration::from_secs(2)),
                oldest_weights: Span(Duration::from_secs(300)),
                queued_games: 2000,
            },
        }
    }

    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("settings within their limits are valid TOML")
    }

    fn to_table(&self) -> toml::Table {
        toml::Table::try_from(self).expect("settings within their limits are valid TOML")
    }
}

impl SelfPlay {
    /// Where the run's games begin.
    pub fn start(&self, rules: &Rules) -> Result<AnyHistory, SettingsError> {
        let refusal = |cause: String| SettingsError::new("selfplay.position", cause);
        let history = rules.parse(&self.position).map_err(|error| refusal(error.to_string()))?;
        if history.plies() > MAX_START_PLIES {
            return Err(refusal(format!("it has more moves than the limit of {MAX_START_PLIES}")));
        }
        match history.ending() {
            Some(ending) => Err(refusal(format!("the game is over there ({})", ending.cause))),
            None => Ok(history),
        }
    }

    /// The same, for settings that have been checked.
    pub(crate) fn checked_start(&self, rules: &Rules) -> AnyHistory {
        self.start(rules).expect("the position was checked before any game began")
    }
}

impl Net {
    pub fn spec(&self) -> NetSpec {
        let Self { architecture, position_width, move_width, blocks, channels, .. } = *self;
        NetSpec::new(architecture, NetSize { blocks, channels, position_width, move_width })
    }
}

impl Replay {
    /// How many positions the replay buffer holds once the run has made `total`.
    pub fn capacity(&self, total: u64) -> u64 {
        (self.min_positions + (self.recent_share * total as f64) as u64).min(self.max_positions)
    }
}

impl Training {
    /// The λ of the value targets of games that come after this many.
    /// Long traces start learning off, and later only add noise.
    pub fn lambda_after(&self, games: u64) -> f32 {
        let progress = (games as f32 / self.late_games as f32).min(1.0);
        self.td_lambda + progress * (self.late_td_lambda - self.td_lambda).min(0.0)
    }

    /// The share of the learning rate in use when `progress` of the horizon has passed.
    pub fn rate_share(&self, progress: f64) -> f64 {
        ((1.0 - progress) / self.decay_share.max(f64::MIN_POSITIVE)).clamp(self.final_rate_share, 1.0)
    }
}

#[cfg(test)]
mod tests;
