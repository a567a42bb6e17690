//! The training job: store an iteration, take the steps it calls for, and make the new weights ready to play.

use std::path::Path;
use std::time::Instant;

use vibria_storage::InFile;
use vibria_storage::run::{IterationMetrics, Shard, StoredGame};

use super::context::Context;
use super::reanalyse::games_to_reanalyse;
use crate::error::TrainError;
use crate::snapshot::Snapshot;
use crate::speed::Work;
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
    shard: Option<(Shard, Origin)>,
    threads: usize,
    should_stop: &dyn Fn() -> bool,
) -> Result<Trained<'a>, TrainError> {
    let started = Instant::now();
    let settings = context.settings;
    let iteration = trainer.counters.iterations + u64::from(shard.is_some());
    let rate_share = settings.training.rate_share(context.budget.progress(iteration.saturating_sub(1)));

    let mut held_out = None;
    let mut stored_ids = Vec::new();
    let mut metrics = None;
    if let Some((mut shard, origin)) = shard {
        let mut path = Path::new("--data").to_owned();
        if origin == Origin::SelfPlay {
            path = context.folder.shard(iteration);
            shard = store(context, &path, shard)?;
            stored_ids = shard.games.iter().map(|game| game.id).collect();
        }
        let samples = trainer.take_in(&shard, origin).in_file(&path)?;
        // No step has seen these games yet, so they show how well the net generalises.
        held_out = trainer.losses_on_newest(samples)?;
        metrics = Some(metrics_of(&shard, origin));
    }
    let losses = trainer.catch_up(rate_share, threads, should_stop)?;

    let metrics = metrics.map(|of_games| IterationMetrics {
        window: trainer.buffer_size(),
        learning_rate: rate_share * settings.optimiser.rate_at(trainer.counters.steps.max(1)),
        value_loss: losses.map(|mean| mean.value),
        policy_loss: losses.map(|mean| mean.policy),
        moves_left_loss: losses.and_then(|mean| mean.moves_left),
        held_out_value_loss: held_out.map(|mean| mean.value),
        held_out_policy_loss: held_out.map(|mean| mean.policy),
        live_units: held_out.and_then(|mean| mean.live_units),
        ..of_games
    });
    let snapshot = context.snapshot(trainer.weights()?, trainer.counters, context.budget.core_seconds())?;
    let to_reanalyse = games_to_reanalyse(&trainer, &context.folder, settings);
    let work = Work { learning: started.elapsed() * threads as u32, ..Work::default() };
    Ok(Trained { trainer, snapshot, metrics, stored_ids, to_reanalyse, work })
}

/// Gives the games as they now are on disk, rounded, so that a resumed run learns the same from them.
fn store(context: &Context<'_>, path: &Path, mut shard: Shard) -> Result<Shard, TrainError> {
    // Doing this here spares the workers from having the tables.
    if let Some(tables) = &context.tables {
        for game in &mut shard.games {
            game.cut_short(context.game.rules(), tables).in_file(path)?;
        }
    }
    let bytes = shard.to_bytes();
    context.folder.write(path, &bytes)?;
    Ok(Shard::from_bytes(&bytes).in_file(path)?)
}

fn metrics_of(shard: &Shard, origin: Origin) -> IterationMetrics {
    let metrics = IterationMetrics::of_shard(shard);
    match origin {
        Origin::SelfPlay => metrics,
        Origin::Data => IterationMetrics {
            new_games: metrics.new_games,
            data_games: metrics.new_games,
            plies: metrics.plies,
            endings: metrics.endings,
            ..IterationMetrics::default()
        },
    }
}
