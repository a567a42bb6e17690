//! The settings and the net that a call of `train` starts from.

use vibria_model::{Checkpoint, NetSpec};
use vibria_net::Devices;
use vibria_players::Loader;
use vibria_storage::run::RunFolder;

use super::options::{InitialNet, TrainOptions};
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
    /// The first net, unless the run has been saved before.
    pub first_net: Option<Checkpoint>,
}

pub(super) fn begin(options: &TrainOptions, existing: Option<&RunFolder>) -> Result<Beginning, TrainError> {
    let game = options.game;
    let has_been_saved = existing.is_some_and(|folder| folder.latest().exists() || folder.metrics().exists());
    let mut initial = None;
    if let Some(InitialNet(path)) = &options.init
        && !has_been_saved
    {
        initial = Some(Loader::of_files(None).checkpoint(game, path.as_deref())?.weights);
    }

    let has_gpu = options.devices.first().is_gpu();
    let mut preset = None;
    let settings = if let Some(folder) = existing {
        Settings::for_resumed_run(game.name(), &folder.config(), &options.overrides, has_gpu)?
    } else {
        let mut overrides = options.overrides.clone();
        if let Some(weights) = &initial {
            overrides.add_defaults(settings_for(weights.spec())?);
        }
        let (settings, chosen) = Settings::for_new_run(game.name(), &overrides, has_gpu)?;
        preset = Some(chosen);
        settings
    };
    let devices = options.devices.for_net(settings.net.architecture.input_kind());
    let memory = MemoryPlan::for_training(game, &settings, &devices, options.threads, options.memory)?;
    if has_been_saved {
        return Ok(Beginning { settings, preset, devices, memory, first_net: None });
    }

    let mut first_net = untrained(game, &settings);
    if let (Some(weights), Some(init)) = (initial, &options.init) {
        if weights.spec() != settings.net.spec() {
            let cause = format!(
                "it is a {}, but the settings ask for a {}; --data teaches a net of another size from a run's games",
                weights.spec(),
                settings.net.spec()
            );
            return Err(SettingsError::new(INIT_FLAG, cause).into());
        }
        first_net.weights = weights;
        first_net.provenance.learned_from.push(init.to_string());
    }
    Ok(Beginning { settings, preset, devices, memory, first_net: Some(first_net) })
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

/// The command that began a run also resumes it, but a run cannot be given another first net.
pub(super) fn check_init(options: &TrainOptions, learned_from: &[String]) -> Result<(), SettingsError> {
    match &options.init {
        Some(init) if !learned_from.contains(&init.to_string()) => {
            let folder = options.folder.display();
            let cause = format!(
                "{folder} holds a run that did not start from {init}; choose a new folder with --run"
            );
            Err(SettingsError::new(INIT_FLAG, cause))
        }
        _ => Ok(()),
    }
}
