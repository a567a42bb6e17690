//! The settings and the net that a call of `train` starts from.

use vibria_model::{Checkpoint, NetSpec, Weights};
use vibria_net::Devices;
use vibria_players::Loader;
use vibria_rules::text::is_same_name;
use vibria_storage::FileError;
use vibria_storage::run::RunFolder;

use super::options::{InitialNet, TrainOptions};
use super::resume::Saved;
use crate::error::TrainError;
use crate::machine::MemoryPlan;
use crate::settings::{Overrides, Preset, Settings, SettingsError};
use crate::snapshot::untrained;

const INIT_FLAG: &str = "--init";

pub(super) struct Beginning {
    pub settings: Settings,
    /// Where the settings came from, if the run is new.
    pub preset: Option<Preset>,
    /// Those that the run's net has a use for.
    pub devices: Devices,
    pub memory: MemoryPlan,
    /// The run as it was last saved, or its first net.
    pub saved: Saved,
    /// Its settings then, if it has been saved.
    pub earlier_settings: Option<Settings>,
}

/// Reads and checks all that a call starts from, and changes nothing.
pub(super) fn begin(options: &TrainOptions, existing: Option<&RunFolder>) -> Result<Beginning, TrainError> {
    let game = options.game;
    let mut saved = None;
    if let Some(folder) = existing {
        let stored_game = folder.game().unwrap_or(game.name().into());
        if !is_same_name(&stored_game, game.name()) && !is_same_name(&stored_game, game.rules().title) {
            let cause = format!("these settings are for {stored_game}, not {}", game.name());
            return Err(FileError::new(&folder.config(), cause).into());
        }
        if folder.has_work()? {
            saved = Some(Saved::read(game, folder)?);
        }
    }
    let mut initial = None;
    if let (Some(InitialNet(path)), None) = (&options.init, &saved) {
        initial = Some(Loader::of_files(None).checkpoint(game, path.as_deref())?.weights);
    }

    let has_gpu = options.devices.first().is_gpu();
    let mut preset = None;
    let mut earlier_settings = None;
    let settings = if let Some(folder) = existing {
        let last_saved = saved.as_ref().map_or("", |saved| &saved.latest.provenance.settings);
        let (settings, earlier) = Settings::for_resumed_run(
            game.name(),
            last_saved,
            &folder.config(),
            &options.overrides,
            has_gpu,
        )?;
        earlier_settings = Some(earlier);
        settings
    } else {
        let mut overrides = options.overrides.clone();
        if let Some(weights) = &initial {
            overrides.add_defaults(settings_for(weights.spec())?);
        }
        let (settings, chosen) = Settings::for_new_run(game.name(), &overrides, has_gpu)?;
        preset = Some(chosen);
        settings
    };
    settings.selfplay.start(game.rules())?;
    let devices = options.devices.for_net(settings.net.architecture.input_kind());
    let memory = MemoryPlan::for_training(game, &settings, &devices, options.threads, options.memory)?;
    let saved = match saved {
        Some(saved) => saved,
        None => Saved::new(game, first_net(options, &settings, initial)?),
    };
    saved.check_net(&settings)?;
    check_init(options, &saved.latest.provenance.learned_from)?;
    Ok(Beginning { settings, preset, devices, memory, saved, earlier_settings })
}

fn first_net(
    options: &TrainOptions,
    settings: &Settings,
    initial: Option<Weights>,
) -> Result<Checkpoint, SettingsError> {
    let mut first_net = untrained(options.game, settings);
    if let (Some(weights), Some(init)) = (initial, &options.init) {
        if weights.spec() != settings.net.spec() {
            let cause = format!(
                "it is a {}, but the settings ask for a {}; --data teaches a net of another size from a run's games",
                weights.spec(),
                settings.net.spec()
            );
            return Err(SettingsError::new(INIT_FLAG, cause));
        }
        first_net.weights = weights;
        first_net.provenance.learned_from.push(init.source());
    }
    Ok(first_net)
}

/// What a run that starts from such a net has, unless the user says otherwise.
fn settings_for(spec: NetSpec) -> Result<Overrides, SettingsError> {
    let mut overrides = Overrides::default();
    overrides.add_assignment(INIT_FLAG, &format!("net.architecture={}", spec.architecture.name()))?;
    for (key, size) in [
        ("blocks", spec.size.blocks),
        ("channels", spec.size.channels),
        ("position_width", spec.size.position_width),
        ("move_width", spec.size.move_width),
    ] {
        if size > 0 {
            overrides.add_assignment(INIT_FLAG, &format!("net.{key}={size}"))?;
        }
    }
    // Long traces, a high rate and weak decay only get learning started.
    for assignment in
        ["training.late_games=1", "optimiser.steady_steps=200", "optimiser.decay_warmup_steps=0"]
    {
        overrides.add_assignment(INIT_FLAG, assignment)?;
    }
    Ok(overrides)
}

/// The command that began a run also resumes it, from any folder, but a run cannot be given another first net.
fn check_init(options: &TrainOptions, learned_from: &[String]) -> Result<(), SettingsError> {
    match &options.init {
        Some(init) if !learned_from.contains(&init.source()) => {
            let folder = options.folder.display();
            let cause = format!(
                "{folder} holds a run that did not start from {init}; choose a new folder with --run"
            );
            Err(SettingsError::new(INIT_FLAG, cause))
        }
        _ => Ok(()),
    }
}
