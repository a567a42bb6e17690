//! One call of [`train`]: opening the run, keeping the workers busy, and saving.

mod aids;
mod budget;
mod coordinator;
mod journal;
mod lanes;
mod lesson;
mod pool;
mod queue;
mod resume;
mod salvage;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use vibria_net::{Device, Devices};
use vibria_players::Playable;
use vibria_relay::Address;

use self::aids::Aids;
use self::budget::Budget;
use self::coordinator::coordinate;
use self::journal::Journal;
use self::lanes::Lanes;
use self::resume::Saved;
pub(crate) use self::resume::untrained;
use crate::engine::Engine;
use crate::folder::RunFolder;
use crate::remote::Host;
use crate::settings::Settings;
use crate::{Event, Overrides, RatingMetrics, SettingsError, Start, TrainError, seeds};

/// What to train, where, and for how long.
#[derive(Clone, Debug)]
pub struct TrainOptions {
    /// The run folder. If it holds a run, that run goes on.
    pub folder: PathBuf,
    /// Changes to the preset's settings, or to the stored ones.
    pub overrides: Overrides,
    /// How much longer to train. With no limit at all, the setting `default_time` is the budget.
    pub time: Option<Duration>,
    /// How many more iterations to do.
    pub iterations: Option<u64>,
    /// The cores to keep busy.
    pub threads: usize,
    /// The net learns on the first of these. A resnet plays on all.
    pub devices: Devices,
    /// Where workers can join the run.
    pub nats: Option<Address>,
    /// If not, all of self-play is left to workers.
    pub plays_games: bool,
}

impl TrainOptions {
    /// One thread on the CPU, with the default settings and budget.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let overrides = Overrides::default();
        Self {
            folder: folder.into(),
            overrides,
            time: None,
            iterations: None,
            threads: 1,
            devices: Device::CPU.into(),
            nats: None,
            plays_games: true,
        }
    }
}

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
pub fn train<G: Playable>(
    options: &TrainOptions,
    interrupt: &AtomicBool,
    on_event: &mut dyn FnMut(&Event),
) -> Result<Summary, TrainError> {
    let TrainOptions { overrides, devices, .. } = options;
    let existing = RunFolder::open(&options.folder)?;
    let (mut settings, preset) = match &existing {
        Some(folder) => (Settings::for_resumed_run(G::NAME, &folder.config(), overrides)?, None),
        None => Settings::for_new_run(G::NAME, overrides, devices.first().is_gpu())
            .map(|new| (new.0, Some(new.1)))?,
    };
    let aids = Aids::<G>::read(&settings)?;
    let mut saved = Saved::read::<G>(existing.as_ref(), &settings)?;
    let has_new_baseline = saved.state.ladder.adopt_current_baseline();
    let budget = Budget::new(options, &saved.state, &mut settings);
    let takes_turns = budget.threads == 1 && devices.all() == [Device::CPU] && options.nats.is_none();
    let (trainer, queue) = saved.restore::<G>(existing.as_ref(), &settings, devices.first(), takes_turns)?;
    let teacher = Engine::teacher::<G>(&settings, queue.next_id(), devices)?;
    check_players(options, &settings, teacher.is_some())?;
    let host = options.nats.as_ref().map(|address| Host::connect(address, &settings)).transpose()?;
    let stored_ids = match host.as_ref().zip(existing.as_ref()) {
        Some(((_, doubtful), folder)) => saved.newest_ids::<G>(folder, *doubtful)?,
        None => Vec::new(),
    };

    let folder = existing.map_or_else(|| RunFolder::create(&options.folder), Ok)?;
    let mut journal = Journal::begin(&folder, &settings, &budget, devices, saved, &trainer)?;
    if host.is_some() && journal.state.identity == 0 {
        // Saving twice puts it in `previous` too.
        journal.state.identity = seeds::unrepeatable() | 1;
        journal.save(&trainer).and_then(|()| journal.save(&trainer))?;
    }
    on_event(&Event::Started(Start {
        time: budget.time,
        iterations: trainer.counters.iterations,
        games: trainer.counters.games,
        preset,
        teacher: teacher.as_ref().and(settings.teacher.player.spec()).map(ToString::to_string),
        architecture: settings.net.architecture(),
        parameters: journal.parameter_count(),
        best: journal.state.ladder.rating(journal.state.ladder.best),
        has_new_baseline,
    }));
    let lanes = if options.plays_games {
        Some(Lanes::new(&journal.newest.engine, teacher, &settings, devices, budget.threads))
    } else {
        None
    };
    let remote = host.as_ref().map(|(host, _)| (host, stored_ids));
    coordinate(
        &mut journal,
        trainer,
        (queue, lanes.unwrap_or_default()),
        &aids,
        remote,
        interrupt,
        on_event,
    )?;

    let counters = journal.state.counters;
    let ladder = &journal.state.ladder;
    Ok(Summary {
        iterations: counters.iterations,
        games: counters.games,
        best_iteration: ladder.best,
        best: ladder.rating(ladder.best),
    })
}

/// Workers play only the net's new games, so the rest needs a trainer that plays.
fn check_players(
    options: &TrainOptions,
    settings: &Settings,
    has_teacher: bool,
) -> Result<(), SettingsError> {
    let cause = match () {
        () if options.plays_games => return Ok(()),
        () if options.nats.is_none() => "with no workers either, there would be no games",
        () if has_teacher => "a teacher's games are played by the trainer alone",
        () if settings.replay.reanalyse_share > 0.0 => "games are reanalysed by the trainer alone",
        () => return Ok(()),
    };
    Err(SettingsError { origin: "--no-selfplay".into(), cause: cause.into() })
}
