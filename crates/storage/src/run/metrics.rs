//! The lines of `metrics.jsonl`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{GateMetrics, Shard};

/// One iteration. Counts are for it alone unless they say otherwise.
#[derive(Clone, Debug, Default, Serialize)]
pub struct IterationMetrics {
    /// Counted from 1.
    pub iteration: u64,
    /// The run's total.
    pub games: u64,
    /// The run's total of positions that can be trained on.
    pub positions: u64,
    /// The run's total of optimiser steps.
    pub steps: u64,
    /// The run's total time.
    pub seconds: f64,
    /// The same, times its threads.
    pub core_seconds: f64,
    /// The games played.
    pub new_games: u64,
    /// Those that the teacher played.
    pub teacher_games: u64,
    /// Those that workers played.
    pub remote_games: u64,
    /// Those that came from `--data`, and so were played elsewhere.
    pub data_games: u64,
    /// Workers' games that were dropped since the last iteration, by cause.
    pub dropped_games: BTreeMap<String, u64>,
    /// The earlier games that were reanalysed.
    #[serde(rename = "refreshed_games")]
    pub reanalysed_games: u64,
    /// The moves in the new games.
    pub plies: u64,
    /// The simulations that the new games took.
    pub simulations: u64,
    /// Those that reanalysing took.
    #[serde(rename = "refresh_simulations")]
    pub reanalyse_simulations: u64,
    /// How many games each cause ended.
    pub endings: BTreeMap<String, u64>,
    /// White's mean score in the new games that have a result, from 0 to 1.
    pub white_score: Option<f64>,
    /// Half the width of its 95% interval.
    pub white_score_error: Option<f64>,
    /// The share of those games that nobody won outright.
    pub draw_share: Option<f64>,
    /// Games played on after a side would have resigned.
    pub resignations_checked: u64,
    /// Those of them that the side did not lose.
    pub false_resignations: u64,
    /// The positions in the replay buffer.
    pub window: u64,
    /// The rate that the schedule gave.
    pub learning_rate: f64,
    /// The mean over the steps taken.
    pub value_loss: Option<f64>,
    /// The mean over the steps taken.
    pub policy_loss: Option<f64>,
    /// The mean over the steps taken, for a resnet.
    pub moves_left_loss: Option<f64>,
    /// On the new games, before any was trained on. If it is far above `value_loss`, the net is memorising.
    pub held_out_value_loss: Option<f64>,
    /// On the new games, before any was trained on.
    pub held_out_policy_loss: Option<f64>,
    /// The share of a hidden layer's units whose output varies over the new games, for the layer with the fewest.
    pub live_units: Option<f64>,
    /// Self-play's speed over the last few seconds.
    #[serde(flatten)]
    pub speed: Option<Speed>,
}

impl IterationMetrics {
    /// The figures that follow from the iteration's games.
    pub fn of_shard(Shard { games, reanalysed, .. }: &Shard) -> Self {
        let mut metrics = Self {
            new_games: games.len() as u64,
            reanalysed_games: reanalysed.len() as u64,
            reanalyse_simulations: reanalysed.iter().map(|game| game.simulations).sum(),
            ..Self::default()
        };
        for game in games {
            metrics.teacher_games += u64::from(game.by_teacher);
            metrics.remote_games += u64::from(game.is_remote());
            metrics.plies += (game.opening.len() + game.turns.len()) as u64;
            metrics.simulations += game.simulations;
            *metrics.endings.entry(game.cause.clone()).or_default() += 1;
            metrics.resignations_checked += u64::from(game.resignation_was_right.is_some());
            metrics.false_resignations += u64::from(game.resignation_was_right == Some(false));
        }
        metrics
    }
}

/// Self-play's recent speed.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Speed {
    /// Cache hits and finished positions included.
    pub simulations_per_s: f64,
    /// Present while a resnet is playing.
    #[serde(flatten)]
    pub batching: Option<BatchingSpeed>,
    /// The stage that most limits the run.
    pub bottleneck: Bottleneck,
}

/// How well a resnet is being fed.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct BatchingSpeed {
    /// The positions that the net computed, over all devices.
    pub evaluations_per_s: f64,
    /// Those of one batch.
    pub mean_batch_size: f64,
    /// The share of the leaves that the cache answered instead.
    pub cache_hit_share: f64,
    /// The games that the search threads hold.
    pub games_in_flight: usize,
}

/// A stage of training.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bottleneck {
    /// The cores' part of self-play. With a sparse net, that is all of it.
    Search,
    /// A resnet's batches.
    Evaluation,
    /// The optimiser's steps.
    Learning,
}

/// A line of `metrics.jsonl`.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum MetricsLine<'a> {
    /// An iteration's.
    Iteration(&'a IterationMetrics),
    /// A gate's.
    Gate(&'a GateMetrics),
}
