//! The settings that a new run starts from.

use std::collections::BTreeSet;

use include_dir::{Dir, include_dir};
use vibria_model::{ARCHITECTURES, InputKind};
use vibria_rules::text::is_same_name;

use super::overrides::{Overrides, SettingsError};

/// A game's preset has its name. Those with more after a hyphen, and those in `any-game/`, are laid over it.
static PRESETS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../configs");
const ANY_GAME: &str = "any-game";
const FLAG: &str = "--preset";

/// Where a new run's settings come from, before any `--set`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preset {
    /// The file.
    pub name: String,
    /// Why that one.
    pub reason: &'static str,
}

/// The preset that suits the game, the machine and what the user has asked for, and its settings.
pub(super) fn choose(
    game: &str,
    asked: &Overrides,
    has_gpu: bool,
) -> Result<(Preset, Overrides), SettingsError> {
    const ORIGIN: &str = "the built-in preset";
    let mut settings = Overrides::default();
    if let Some(text) = text_of(game) {
        settings.add_toml(ORIGIN, text)?;
    }
    let mut name = format!("configs/{game}.toml");
    let reason = if let Some(preset) = &asked.preset {
        name = add_named(&mut settings, game, preset, has_gpu)?;
        "--preset names it"
    } else if let Some(file) = &asked.file {
        name.clone_from(file);
        "--config names it"
    } else if !has_gpu {
        "the device is the CPU"
    } else if asked.text_of("net.architecture").is_some_and(is_sparse) {
        "a sparse net was asked for"
    } else if let Some(text) = text_of(&format!("{game}-gpu")) {
        settings.add_toml(ORIGIN, text)?;
        name = format!("configs/{game}-gpu.toml");
        "there is a GPU"
    } else {
        "the game has none for a GPU"
    };
    Ok((Preset { name, reason }, settings))
}

/// Adds the settings of `--preset NAME`, and gives their last file. The game's own version is laid over the general one.
pub(super) fn add_named(
    settings: &mut Overrides,
    game: &str,
    name: &str,
    has_gpu: bool,
) -> Result<String, SettingsError> {
    let known = names();
    let Some(&name) = known.iter().find(|known| is_same_name(known, name.trim())) else {
        let known = Vec::from_iter(known).join(", ");
        return Err(SettingsError::new(
            FLAG,
            format!("there is no preset '{name}'; expected one of {known}"),
        ));
    };
    let mut files = vec![format!("{ANY_GAME}/{name}"), format!("{game}-{name}")];
    if name == "resnet" && has_gpu && text_of(&format!("{game}-gpu")).is_some() {
        files = vec![format!("{game}-gpu")];
    }
    let mut last = String::new();
    for (file, text) in files.iter().filter_map(|file| Some((file, text_of(file)?))) {
        settings.add_toml(FLAG, text)?;
        last = format!("configs/{file}.toml");
    }
    Ok(last)
}

fn names() -> BTreeSet<&'static str> {
    let files = PRESETS.get_dir(ANY_GAME).into_iter().flat_map(Dir::files);
    files.filter_map(|file| file.path().file_stem()?.to_str()).collect()
}

fn is_sparse(name: &str) -> bool {
    let mut sparse = ARCHITECTURES.iter().filter(|known| known.input_kind() == InputKind::Features);
    sparse.any(|known| is_same_name(known.name(), name))
}

fn text_of(name: &str) -> Option<&'static str> {
    PRESETS.get_file(format!("{name}.toml"))?.contents_utf8()
}
