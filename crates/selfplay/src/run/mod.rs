//! One call of [`train`]: opening the run, keeping the cores busy, and saving.

mod actors;
mod budget;
mod context;
mod journal;
mod options;
mod pool;
mod queue;
mod reanalyse;
mod resume;
mod salvage;
mod scheduler;
mod training_job;

use std::sync::atomic::AtomicBool;

use vibria_net::Device;
use vibria_storage::run::{LockedRun, RatingMetrics};

use self::actors::Actors;
use self::budget::Budget;
use self::context::{Context, open_tables, read_gate_openings};
use self::journal::Journal;
pub use self::options::TrainOptions;
use self::queue::GameQueue;
use self::resume::Saved;
use self::scheduler::{Stages, schedule};
use crate::actor::Source;
use crate::agent::Agent;
use crate::error::TrainError;
use crate::events::{Event, Start};
use crate::remote::Host;
use crate::seeds;
use crate::settings::{Preset, Settings, SettingsError};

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
    pub best: Option<RatingMetrics>,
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
    let devices = &options.devices;
    let existing = LockedRun::open(&options.folder)?;
    let (mut settings, preset) = settings_for(options, existing.as_ref())?;
    let tables = open_tables(game.rules(), &settings)?;
    let gate_openings = read_gate_openings(game.rules(), &settings)?;
    let mut saved = Saved::read(game, existing.as_deref(), &settings)?;
    let has_new_baseline = saved.state.ladder.adopt_current_baseline();
    let budget = Budget::new(options, &saved.state, &mut settings);

    let takes_turns = budget.threads == 1 && devices.all() == [Device::CPU] && options.nats.is_none();
    let mut trainer = saved.trainer(&settings, devices.first())?;
    let mut queue = GameQueue::new(&settings, trainer.counters, takes_turns);
    if let Some(folder) = &existing {
        saved.restore_games(folder, &settings, &mut trainer, &mut queue)?;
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
    let context = Context { game, settings: &settings, devices, folder, budget, tables, gate_openings };
    let mut journal = Journal::begin(&context, saved, &trainer)?;
    if host.is_some() && journal.state.identity == 0 {
        journal.state.identity = seeds::unrepeatable() | 1;
        // Saving twice puts it in `previous` too.
        journal.save(&trainer)?;
        journal.save(&trainer)?;
    }
    on_event(&Event::Started(Start {
        time: context.budget.time,
        iterations: trainer.counters.iterations,
        games: trainer.counters.games,
        preset,
        teacher: teacher.as_ref().and(settings.teacher.player.spec()).map(ToString::to_string),
        net: settings.net.spec(),
        parameters: journal.newest.weights.parameter_count(),
        best: journal.state.ladder.rating(journal.state.ladder.best),
        has_new_baseline,
    }));

    let mut actors = Actors::default();
    if options.plays_games {
        actors.add(&context, Source::Student, &journal.newest.agent);
    }
    if let Some(teacher) = &teacher {
        actors.add(&context, Source::Teacher, teacher);
    }
    schedule(&mut journal, Stages { actors, queue, trainer }, host.as_ref(), interrupt, on_event)?;

    let counters = journal.state.counters;
    let ladder = &journal.state.ladder;
    Ok(Summary {
        iterations: counters.iterations,
        games: counters.games,
        best_iteration: ladder.best,
        best: ladder.rating(ladder.best),
    })
}

/// The settings, and the preset that they come from if the run is new.
fn settings_for(
    options: &TrainOptions,
    existing: Option<&LockedRun>,
) -> Result<(Settings, Option<Preset>), SettingsError> {
    let name = options.game.name();
    if let Some(folder) = existing {
        return Ok((Settings::for_resumed_run(name, &folder.config(), &options.overrides)?, None));
    }
    let (settings, preset) =
        Settings::for_new_run(name, &options.overrides, options.devices.first().is_gpu())?;
    Ok((settings, Some(preset)))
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
    if options.nats.is_none() {
        return refuse("with no workers either, there would be no games");
    }
    if has_teacher {
        return refuse("a teacher's games are played by the trainer alone");
    }
    if settings.replay.reanalyse_share > 0.0 {
        return refuse("games are reanalysed by the trainer alone");
    }
    Ok(())
}
