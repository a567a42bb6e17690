//! What a run reports. Iterations and gates are also the lines of `metrics.jsonl`.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use vibria_model::Architecture;

use crate::shard::Shard;
use crate::{Preset, Speed, Verdict};

/// News from a run.
#[derive(Clone, Debug)]
pub enum Event {
    /// The folder is ready and work begins.
    Started(Start),
    /// An iteration's games have been learned from.
    Iteration(IterationMetrics),
    /// A gate has decided.
    Gate(GateMetrics),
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
    /// The time allowed, if time is limited.
    pub time: Option<Duration>,
    /// The iterations already done.
    pub iterations: u64,
    /// The games already learned from.
    pub games: u64,
    /// Where the settings came from, if the run is new.
    pub preset: Option<Preset>,
    /// The teacher, if it has games left to play.
    pub teacher: Option<String>,
    /// The kind of net.
    pub architecture: Architecture,
    /// Its number of weights.
    pub parameters: usize,
    /// The best net's rating so far.
    pub best: Option<RatingMetrics>,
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
    /// The games played.
    pub new_games: u64,
    /// Those that the teacher played.
    pub teacher_games: u64,
    /// Those that workers played.
    pub remote_games: u64,
    /// Workers' games that were dropped since the last iteration, by cause.
    pub dropped_games: BTreeMap<String, u64>,
    /// The earlier games that were reanalysed.
    pub refreshed_games: u64,
    /// The moves in the new games.
    pub plies: u64,
    /// The simulations that the new games took.
    pub simulations: u64,
    /// Those that reanalysing took.
    pub refresh_simulations: u64,
    /// How many games each cause ended.
    pub endings: BTreeMap<String, u64>,
    /// Games played on after a side would have resigned.
    pub resignations_checked: u64,
    /// Those of them that the side did not lose.
    pub false_resignations: u64,
    /// The positions in the replay window.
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
    /// Self-play's speed over the last few seconds.
    #[serde(flatten)]
    pub speed: Option<Speed>,
}

impl IterationMetrics {
    pub(crate) fn of_shard(Shard { games, refreshed, .. }: &Shard) -> Self {
        let mut metrics = Self {
            new_games: games.len() as u64,
            refreshed_games: refreshed.len() as u64,
            refresh_simulations: refreshed.iter().map(|game| game.simulations).sum(),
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

/// One gate.
#[derive(Clone, Debug, Serialize)]
pub struct GateMetrics {
    /// The version of the ladder. Ratings compare only within one.
    pub baseline_version: u32,
    /// The iteration that the candidate was taken at.
    pub iteration: u64,
    /// The run's total of self-play games.
    pub games: u64,
    /// The run's total time.
    pub seconds: f64,
    /// The rung that both nets played.
    pub rung: u32,
    /// That rung as a player.
    pub opponent: String,
    /// The games that each net played.
    pub gate_games: u64,
    /// Those of them that workers played.
    pub remote_games: u64,
    /// The candidate's score, from 0 to 1.
    pub candidate_score: f64,
    /// The score of the net that was best until now.
    pub best_score: f64,
    /// What the games showed.
    pub verdict: Verdict,
    /// Whether the candidate is now the best.
    pub promoted: bool,
    /// The candidate's rating, if there was time for a game.
    pub candidate: Option<RatingMetrics>,
    /// The rating of the net that is best now.
    pub best: Option<RatingMetrics>,
    /// The Elo of each rung from 0 up, in the same fit.
    pub rung_elos: Vec<f64>,
}

/// A net's strength, fitted to all the gate games so far. Errors are half the width of a 95% interval.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct RatingMetrics {
    /// The iteration that the net was taken at.
    pub iteration: u64,
    /// Elo above random play.
    pub elo: f64,
    /// The error of the net's place on the ladder.
    pub elo_error: f64,
    /// The error with that of the ladder's own steps included.
    pub elo_error_from_random: f64,
    /// The rung nearest its strength.
    pub nearest_rung: u32,
}

/// A line of `metrics.jsonl`.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Line<'a> {
    Iteration(&'a IterationMetrics),
    Gate(&'a GateMetrics),
}
