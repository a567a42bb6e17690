//! The training job: store an iteration, take the steps it calls for, and make the new weights ready to play.

use std::time::Instant;

use vibria_storage::InFile;
use vibria_storage::run::{IterationMetrics, Shard, StoredGame};

use super::context::Context;
use super::reanalyse::games_to_reanalyse;
use crate::error::TrainError;
use crate::snapshot::Snapshot;
use crate::speed::Work;
use crate::trainer::Trainer;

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
    mut shard: Option<Shard>,
    threads: usize,
    should_stop: &dyn Fn() -> bool,
) -> Result<Trained<'a>, TrainError> {
    let started = Instant::now();
    let settings = context.settings;
    let iteration = trainer.counters.iterations + u64::from(shard.is_some());
    let rate_share = settings.training.rate_share(context.budget.progress(iteration.saturating_sub(1)));

    let mut held_out = None;
    let mut stored_ids = Vec::new();
    if let Some(shard) = &mut shard {
        store(context, iteration, shard)?;
        stored_ids = shard.games.iter().map(|game| game.id).collect();
        trainer.take_in(shard).in_file(&context.folder.shard(iteration))?;
        // No step has seen these games yet, so they show how well the net generalises.
        held_out = trainer.losses_on_newest(shard.sample_count())?;
    }
    let losses = trainer.catch_up(rate_share, threads, should_stop)?;

    let metrics = shard.map(|shard| IterationMetrics {
        window: trainer.buffer_size(),
        learning_rate: rate_share * settings.optimiser.learning_rate,
        value_loss: losses.map(|mean| mean.value),
        policy_loss: losses.map(|mean| mean.policy),
        moves_left_loss: losses.and_then(|mean| mean.moves_left),
        held_out_value_loss: held_out.map(|mean| mean.value),
        held_out_policy_loss: held_out.map(|mean| mean.policy),
        ..IterationMetrics::of_shard(&shard)
    });
    let snapshot = context.snapshot(trainer.weights()?, trainer.counters, context.budget.core_seconds())?;
    let to_reanalyse = games_to_reanalyse(&trainer, &context.folder, settings);
    let work = Work { learning: started.elapsed() * threads as u32, ..Work::default() };
    Ok(Trained { trainer, snapshot, metrics, stored_ids, to_reanalyse, work })
}

fn store(context: &Context<'_>, iteration: u64, shard: &mut Shard) -> Result<(), TrainError> {
    let path = context.folder.shard(iteration);
    // Doing this here spares the workers from having the tables.
    if let Some(tables) = &context.tables {
        for game in &mut shard.games {
            game.cut_short(context.game.rules(), tables).in_file(&path)?;
        }
    }
    Ok(context.folder.write(&path, &shard.to_bytes())?)
}
