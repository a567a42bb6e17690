//! One call of [`train`]: opening the run, keeping the cores busy, and saving.

mod actors;
mod budget;
mod candidate;
mod context;
mod data;
mod dry_run;
mod journal;
mod options;
mod pool;
mod queue;
mod reanalyse;
mod resume;
mod salvage;
mod scheduler;
mod start;
mod training_job;

use std::mem;
use std::sync::atomic::AtomicBool;

use vibria_net::Device;
use vibria_storage::run::{LockedRun, Rating, Standing};

use self::actors::Actors;
pub(crate) use self::budget::Budget;
use self::context::{Context, open_tables, read_gate_openings};
use self::data::Data;
pub use self::dry_run::dry_run;
use self::journal::Journal;
pub use self::options::{InitialNet, TrainOptions};
use self::queue::GameQueue;
use self::resume::Saved;
use self::scheduler::{Stages, schedule};
use self::start::{Beginning, begin};
use crate::actor::Source;
use crate::agent::Agent;
use crate::error::TrainError;
use crate::events::{Event, Start};
use crate::machine::{Resources, prove_gpus};
use crate::remote::Host;
use crate::seeds;
use crate::settings::{Settings, SettingsError, absolute};

/// Where a run stands when [`train`] returns.
#[derive(Clone, Debug)]
pub struct Summary {
    /// The run's total.
    pub iterations: u64,
    /// The run's total.
    pub games: u64,
    /// The iteration that the best net was taken at.
    pub best_iteration: u64,
    /// Its rating, if it has played.
    pub best: Option<Rating>,
    /// How it stands against the classical engine.
    pub equal_time: Option<Standing>,
    /// Whether there is a newer net that no gate has judged.
    pub has_unjudged_net: bool,
}

/// Trains until the budget is spent or `interrupt` is set, then saves.
///
/// Nothing on disk changes until the settings, and the run being resumed, have been read and found good.
pub fn train(
    options: &TrainOptions,
    interrupt: &AtomicBool,
    on_event: &mut dyn FnMut(&Event),
) -> Result<Summary, TrainError> {
    let game = options.game;
    let existing = LockedRun::open(&options.folder)?;
    let Beginning { mut settings, preset, devices, memory, mut saved, earlier_settings } =
        begin(options, existing.as_deref())?;
    let devices = &devices;
    let tables = open_tables(game.rules(), &settings)?;
    let gate_openings = read_gate_openings(game.rules(), &settings)?;
    let mut data = Data::open(game.rules(), &options.data, &settings)?;
    if options.proves_gpus {
        prove_gpus(game, &settings, devices)?;
    }
    let learned_from = learned_from(options, &saved);
    if learned_from != saved.latest.provenance.learned_from {
        saved.state.counters.data_iterations = 0;
    }
    let has_new_baseline = saved.state.gates.adopt_current_baseline();
    let (data_iterations, iterations) =
        iteration_counts(options, &data, saved.state.counters.data_iterations);
    let budget = Budget::new(options.time, iterations, options.threads, &saved.state, &mut settings);

    let takes_turns = budget.threads == 1 && devices.all() == [Device::CPU] && options.nats.is_none();
    let mut trainer = saved.trainer(&settings, devices.first())?;
    trainer.max_positions = memory.replay_positions;
    let mut queue = GameQueue::new(&settings, trainer.counters, takes_turns);
    if let Some(folder) = &existing {
        trainer.on_threads(budget.threads, |trainer| {
            saved.restore_games(folder, &settings, trainer, &mut queue)
        })?;
    }
    let teacher = Agent::teacher(game, &settings, queue.next_id(), devices)?;
    check_players(options, &settings, teacher.is_some())?;
    let mut host =
        options.nats.as_ref().map(|address| Host::connect(game, address, &settings)).transpose()?;
    if let (Some(host), Some(folder)) = (&mut host, &existing) {
        host.stored_ids = saved.newest_ids(folder, host.doubtful_games)?;
    }

    let folder = match existing {
        Some(folder) => folder,
        None => LockedRun::create(&options.folder)?,
    };
    let mut notices = mem::take(&mut data.notices);
    for (key, old, new) in
        earlier_settings.map(|earlier| settings.changes_since(&earlier)).unwrap_or_default()
    {
        notices.push(format!("{key} was {old}, and is now {new}."));
    }
    if memory.replay_positions < settings.replay.max_positions {
        let count = memory.replay_positions;
        notices
            .push(format!("The replay buffer stops at {count} positions, as there is no memory for more."));
    }
    let resources = Resources {
        threads: budget.threads,
        has_gpus: devices.are_gpus(),
        cache_megabytes: memory.cache_megabytes,
    };
    let context = Context {
        game,
        settings: &settings,
        devices,
        resources,
        folder,
        budget,
        until: options.until,
        data,
        data_iterations,
        learned_from,
        tables,
        gate_openings,
    };
    let mut journal = Journal::begin(&context, saved, &trainer)?;
    journal.notices.extend(notices);
    if host.is_some() && journal.state.identity == 0 {
        journal.state.identity = seeds::unrepeatable() | 1;
        // Saving twice puts it in `previous` too.
        journal.save(&trainer)?;
        journal.save(&trainer)?;
    }
    on_event(&Event::Started(Start {
        iterations_left: iterations,
        time: context.budget.time,
        iterations: trainer.counters.iterations,
        games: trainer.counters.games,
        preset,
        devices: devices.clone(),
        teacher: teacher.as_ref().and(settings.teacher.player.spec()).map(ToString::to_string),
        net: settings.net.spec(),
        parameters: journal.newest.weights.parameter_count(),
        best: journal.state.gates.best_rating(game.name()),
        equal_time: journal.standing(),
        has_new_baseline,
    }));

    let mut actors = Actors::default();
    if options.plays_games {
        let feeding = actors.add(&context, Source::Student, &journal.newest.agent)?;
        if let Some(size) = feeding.batch_size {
            let precision = settings.net.precision.on(devices.first());
            let threads = feeding.actors;
            journal
                .notices
                .push(format!("Self-play: batches of {size} in {precision}. Search threads: {threads}."));
        }
    }
    if let Some(teacher) = &teacher {
        actors.add(&context, Source::Teacher, teacher)?;
    }
    schedule(&mut journal, Stages { actors, queue, trainer }, host.as_ref(), interrupt, on_event)?;

    let counters = journal.state.counters;
    let gates = &journal.state.gates;
    Ok(Summary {
        iterations: counters.iterations,
        games: counters.games,
        best_iteration: gates.best,
        best: gates.best_rating(game.name()),
        equal_time: journal.standing(),
        has_unjudged_net: gates.is_open || counters.iterations > gates.last_candidate,
    })
}

/// How many iterations are to come from the data, and the most that this call is to do.
///
/// Before self-play the epochs are gone through once, however often the run is resumed. Without it they are a budget.
fn iteration_counts(options: &TrainOptions, data: &Data, done: u64) -> (u64, Option<u64>) {
    let per_epoch = data.iterations_per_epoch();
    let has_selfplay = options.plays_games || options.nats.is_some();
    if has_selfplay {
        let count = per_epoch.saturating_mul(options.epochs.unwrap_or(1));
        return (count.saturating_sub(done), options.iterations);
    }
    let Some(epochs) = options.epochs else { return (u64::MAX, options.iterations) };
    let count = per_epoch.saturating_mul(epochs);
    (count, Some(count.min(options.iterations.unwrap_or(u64::MAX))))
}

/// All that the run's nets owe to others, this call's data included.
fn learned_from(options: &TrainOptions, saved: &Saved) -> Vec<String> {
    let mut sources = saved.latest.provenance.learned_from.clone();
    for path in &options.data {
        let source = absolute(&path.to_string_lossy());
        if !sources.contains(&source) {
            sources.push(source);
        }
    }
    sources
}

/// Workers play only the net's new games, so the rest needs a trainer that plays.
fn check_players(
    options: &TrainOptions,
    settings: &Settings,
    has_teacher: bool,
) -> Result<(), SettingsError> {
    let refuse = |cause| Err(SettingsError::new("--no-selfplay", cause));
    if options.plays_games {
        return Ok(());
    }
    if options.nats.is_none() && options.data.is_empty() {
        return refuse("with neither --nats nor --data, there would be no games");
    }
    if has_teacher {
        return refuse("a teacher's games are played by the trainer alone");
    }
    if settings.replay.reanalyse_share > 0.0 {
        return refuse("games are reanalysed by the trainer alone; add --set replay.reanalyse_share=0");
    }
    Ok(())
}
