//! A rehearsal of `train`: every stage with the real net, settings and devices, in a folder that is then deleted.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use vibria_storage::run::RunFolder;
use vibria_storage::{FileError, InFile};

use super::options::{InitialNet, TrainOptions};
use super::start::{Beginning, begin};
use super::train;
use crate::error::TrainError;
use crate::events::Event;
use crate::settings::{Horizon, Overrides, Settings};

const GAMES: u64 = 2;
const MAX_PLIES: usize = 12;
const MAX_SIMULATIONS: u32 = 16;
/// Covers both parts of the rehearsal, so that resuming changes no setting.
const HORIZON: Horizon = Horizon::Iterations(2);

/// Tries what [`train`] would do with these options, but for meeting workers. Nothing that it writes remains.
///
/// `on_stage` is told, in a sentence, of each stage that has worked. It gives whether all of them were tried.
pub fn dry_run(
    options: &TrainOptions,
    interrupt: &AtomicBool,
    on_stage: &mut dyn FnMut(&str),
) -> Result<bool, TrainError> {
    let folder = RunFolder::new(&options.folder);
    let exists = folder.holds_run()?;
    folder.check_idle()?;
    check_writable(&options.folder)?;
    let Beginning { settings, preset, saved, .. } = begin(options, Some(&folder).filter(|_| exists))?;
    on_stage(&match preset {
        Some(preset) => format!("Settings: a new run in {}, with {}.", options.folder.display(), preset.name),
        None => format!(
            "Settings: {} goes on from iteration {}.",
            options.folder.display(),
            saved.state.counters.iterations
        ),
    });

    let scratch = tempfile::tempdir().in_file(&std::env::temp_dir())?;
    let first_net = scratch.path().join("first.safetensors");
    std::fs::write(&first_net, saved.latest.to_bytes()).in_file(&first_net)?;
    let mut rehearsal = TrainOptions {
        folder: scratch.path().join("run"),
        overrides: Overrides::default(),
        init: Some(InitialNet(Some(first_net.display().to_string()))),
        time: None,
        iterations: Some(1),
        until: None,
        nats: None,
        plays_games: options.plays_games || options.nats.is_some(),
        ..options.clone()
    };
    rehearsal.overrides.add_saved("the dry run", shrunk(settings).to_toml().as_bytes())?;
    let mut on_event = |event: &Event| {
        if let Some(sentence) = describe(event) {
            on_stage(&sentence);
        }
    };
    train(&rehearsal, interrupt, &mut on_event)?;

    // Resuming reads back all that was saved. Self-play comes only after the data, so it may still be to try.
    let lacks_selfplay = rehearsal.plays_games && !rehearsal.data.is_empty();
    if lacks_selfplay {
        rehearsal.data.clear();
    }
    rehearsal.proves_gpus = false;
    rehearsal.iterations = Some(lacks_selfplay.into());
    train(&rehearsal, interrupt, &mut on_event)?;
    Ok(!interrupt.load(Relaxed))
}

/// Few and short games, which still call for a step or two on batches of the real size.
fn shrunk(mut settings: Settings) -> Settings {
    settings.selfplay.games_per_iteration = GAMES;
    settings.selfplay.max_plies = settings.selfplay.max_plies.min(settings.selfplay.random_plies + MAX_PLIES);
    settings.selfplay.simulations = settings.selfplay.simulations.min(MAX_SIMULATIONS);
    settings.selfplay.full_search_share = 1.0;
    settings.replay.min_positions = 1;
    let positions = GAMES as f64 * MAX_PLIES as f64;
    settings.training.reuse = (3.0 * settings.training.batch_size as f64 / positions).min(1000.0);
    settings.training.horizon = HORIZON;
    settings.gate.work_share = 0.0;
    settings.gate.max_openings = 1;
    settings.gate.simulations = 1;
    settings
}

fn describe(event: &Event) -> Option<String> {
    match event {
        Event::Started(start) if start.iterations == 0 => {
            Some(format!("Net: a {} of {} weights, on {}.", start.net, start.parameters, start.devices))
        }
        Event::Started(_) => Some("Saving: the run was stored and resumed.".into()),
        Event::Iteration(metrics) => {
            let source = if metrics.data_games > 0 { "Data" } else { "Self-play" };
            let games = format!("{source}: {} games of {} plies in all.", metrics.new_games, metrics.plies);
            Some(format!("{games}\nLearning: {} steps so far.", metrics.steps))
        }
        Event::Gate(gate) => Some(format!(
            "Gate: {} games on the ladder, and {} against the best net.",
            gate.ladder_games, gate.gate_games
        )),
        Event::Notice(notice) => Some(notice.clone()),
        Event::Speed(_) | Event::Tick(_) => None,
    }
}

/// Tries a file with no name, in the nearest folder that exists.
fn check_writable(folder: &Path) -> Result<(), FileError> {
    let absolute = std::path::absolute(folder).in_file(folder)?;
    let existing = absolute.ancestors().find(|path| path.exists());
    let tried = existing.ok_or(io::Error::from(ErrorKind::NotFound)).and_then(tempfile::tempfile_in);
    tried.map(drop).map_err(|error| FileError::new(folder, format!("it cannot be written: {}", error.kind())))
}
