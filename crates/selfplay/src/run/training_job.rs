//! The training job: store an iteration, take the steps it calls for, and make the new weights ready to play.

use std::path::Path;
use std::time::Instant;

use vibria_arena::Scores;
use vibria_rules::Rules;
use vibria_storage::InFile;
use vibria_storage::run::{IterationMetrics, Shard, StoredGame};

use super::context::Context;
use super::reanalyse::games_to_reanalyse;
use crate::error::TrainError;
use crate::snapshot::Snapshot;
use crate::speed::Work;
use crate::threads::ShouldStop;
use crate::trainer::{Origin, Trainer};

/// What a training job gives back.
pub(super) struct Trained<'a> {
    pub trainer: Trainer<'a>,
    pub snapshot: Snapshot,
    /// None if there was no new iteration.
    pub metrics: Option<IterationMetrics>,
    /// The games that are now on disk.
    pub stored_ids: Vec<u64>,
    pub to_reanalyse: Vec<StoredGame>,
    pub work: Work,
}

/// `shard` is none if there are only steps left over from an interrupted iteration.
pub(super) fn run<'a>(
    context: &Context<'_>,
    mut trainer: Trainer<'a>,
    mut shard: Option<(Shard, Origin)>,
    threads: usize,
    should_stop: ShouldStop<'_>,
) -> Result<Trained<'a>, TrainError> {
    let started = Instant::now();
    let path = context.folder.shard(trainer.counters.iterations + 1);
    let mut stored_ids = Vec::new();
    let mut is_unstored = false;
    if let Some((played, Origin::SelfPlay)) = &mut shard {
        stored_ids = played.games.iter().map(|game| game.id).collect();
        cut_short(context, &path, played)?;
        // One thread learns from the games as they are on disk, rounded, so that a resumed run learns the same.
        // More threads cannot be repeated anyway, and store the games meanwhile.
        is_unstored = threads > 1;
        if !is_unstored {
            *played = Shard::from_bytes(&store(context, &path, played)?).in_file(&path)?;
        }
    }
    let unstored = shard.as_ref().filter(|_| is_unstored);
    let (metrics, stored) = trainer.on_threads(threads, |trainer| {
        rayon::join(
            || learn(context, trainer, shard.as_ref(), should_stop),
            || unstored.map(|(played, _)| store(context, &path, played)).transpose(),
        )
    });
    stored?;
    let metrics = metrics?;

    let snapshot = context.snapshot(trainer.weights()?, trainer.counters, context.budget.core_seconds())?;
    let to_reanalyse = games_to_reanalyse(&trainer, &context.folder, context.settings);
    let mut work = Work { learning: started.elapsed() * threads as u32, ..Work::default() };
    if context.devices.first().is_gpu() {
        work.gpu_learning = started.elapsed();
    }
    Ok(Trained { trainer, snapshot, metrics, stored_ids, to_reanalyse, work })
}

fn learn(
    context: &Context<'_>,
    trainer: &mut Trainer<'_>,
    shard: Option<&(Shard, Origin)>,
    should_stop: ShouldStop<'_>,
) -> Result<Option<IterationMetrics>, TrainError> {
    let settings = context.settings;
    let iteration = trainer.counters.iterations + u64::from(shard.is_some());
    let rate_share = settings.training.rate_share(context.budget.progress(iteration.saturating_sub(1)));
    let Some((shard, origin)) = shard else {
        trainer.catch_up(rate_share, should_stop)?;
        return Ok(None);
    };
    let source = if *origin == Origin::Data { "--data".into() } else { context.folder.shard(iteration) };
    let samples = trainer.take_in(shard, *origin).in_file(&source)?;
    // No step has seen these games yet, so they show how well the net generalises.
    let held_out = trainer.losses_on_newest(samples)?;
    let losses = trainer.catch_up(rate_share, should_stop)?;
    Ok(Some(IterationMetrics {
        window: trainer.buffer_size(),
        learning_rate: rate_share * settings.optimiser.rate_at(trainer.counters.steps.max(1)),
        value_loss: losses.map(|mean| mean.value),
        policy_loss: losses.map(|mean| mean.policy),
        moves_left_loss: losses.and_then(|mean| mean.moves_left),
        held_out_value_loss: held_out.map(|mean| mean.value),
        held_out_policy_loss: held_out.map(|mean| mean.policy),
        live_units: held_out.and_then(|mean| mean.live_units),
        ..metrics_of(context.game.rules(), shard, *origin)
    }))
}

/// Doing this here spares the workers from having the tables.
fn cut_short(context: &Context<'_>, path: &Path, shard: &mut Shard) -> Result<(), TrainError> {
    let Some(tables) = &context.tables else { return Ok(()) };
    for game in &mut shard.games {
        game.cut_short(context.game.rules(), tables).in_file(path)?;
    }
    Ok(())
}

/// Gives what it wrote.
fn store(context: &Context<'_>, path: &Path, shard: &Shard) -> Result<Vec<u8>, TrainError> {
    let bytes = shard.to_bytes();
    context.folder.write(path, &bytes)?;
    Ok(bytes)
}

fn metrics_of(rules: &Rules, shard: &Shard, origin: Origin) -> IterationMetrics {
    let metrics = IterationMetrics::of_shard(shard);
    match origin {
        Origin::SelfPlay => with_results(rules, shard, metrics),
        Origin::Data => IterationMetrics {
            new_games: metrics.new_games,
            data_games: metrics.new_games,
            plies: metrics.plies,
            endings: metrics.endings,
            ..IterationMetrics::default()
        },
    }
}

fn with_results(rules: &Rules, shard: &Shard, mut metrics: IterationMetrics) -> IterationMetrics {
    let Some(Ok(start)) = shard.games.first().map(|game| game.beginning(rules)) else { return metrics };
    let mut scores = Scores::default();
    let mut draws = 0;
    for result in shard.games.iter().filter_map(|game| game.outcome(start.side_to_move())) {
        scores.add((1.0 + f64::from(result.0)) / 2.0);
        draws += u64::from(result.0.abs() < 1.0);
    }
    if scores.count() > 0 {
        metrics.white_score = Some(scores.mean());
        metrics.white_score_error = Some(scores.error());
        metrics.draw_share = Some(draws as f64 / scores.count() as f64);
    }
    metrics
}
