//! Layers settings: the game's preset or the run's stored ones, then a file, then single keys.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use toml::{Table, Value};
use vibria_rules::nearest;
use vibria_rules::text::is_same_name;

use super::{Settings, limits, saved};

macro_rules! presets {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../../configs/", $name, ".toml")))),*] };
}

/// A game's preset has its name. One for a GPU adds `-gpu`, and is laid over the other.
const PRESETS: [(&str, &str); 10] = presets![
    "cescacs",
    "cescacs-gpu",
    "grand-cescacs",
    "glinski",
    "mccooey",
    "mini-hexchess",
    "chess",
    "ultimate-tictactoe",
    "connect4",
    "tictactoe"
];

/// Where a new run's settings come from, before any `--set`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preset {
    /// The file.
    pub name: String,
    /// Why that one.
    pub reason: &'static str,
}

/// A setting that cannot be used, and where it was given.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{origin}: {cause}")]
pub struct SettingsError {
    /// The file or flag.
    pub origin: String,
    /// What is wrong, naming the key.
    pub cause: String,
}

#[derive(Clone, Debug)]
struct Override {
    origin: String,
    key: String,
    value: Value,
}

impl Override {
    fn error(&self, cause: String) -> SettingsError {
        SettingsError { origin: self.origin.clone(), cause }
    }
}

/// Changes to a run's settings. Later ones win.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    entries: Vec<Override>,
    /// The last file added.
    file: Option<String>,
}

impl Overrides {
    /// Adds the settings in a TOML file.
    pub fn add_file(&mut self, path: &Path) -> Result<(), SettingsError> {
        let origin = path.display().to_string();
        self.file = Some(origin.clone());
        match File::open(path) {
            Ok(file) => self.add_saved(origin, file),
            Err(error) => Err(SettingsError { origin, cause: error.to_string() }),
        }
    }

    fn add_saved(&mut self, origin: String, source: impl Read) -> Result<(), SettingsError> {
        match saved::read(source, &Settings::general("").keys()) {
            Ok(text) => self.add_toml(&origin, &text),
            Err(cause) => Err(SettingsError { origin, cause }),
        }
    }

    fn applied_to(&self, settings: Settings) -> Result<Settings, SettingsError> {
        self.entries.iter().try_fold(settings, Settings::with)
    }

    /// Adds `KEY=VALUE`. The value is TOML, and a word needs no quotes. `origin` names it in errors.
    pub fn add_assignment(&mut self, origin: &str, assignment: &str) -> Result<(), SettingsError> {
        let Some((key, text)) = assignment.split_once('=') else {
            return Err(SettingsError {
                origin: origin.into(),
                cause: format!("'{assignment}' is not KEY=VALUE"),
            });
        };
        self.add_value(origin, key.trim(), text.trim().parse().unwrap_or_else(|_| Value::from(text.trim())));
        Ok(())
    }

    /// The game that the settings name, if they do.
    pub fn game(&self) -> Option<&str> {
        self.word("game")
    }

    /// The preset for a new run, and its text if it is one for a GPU.
    fn choose_preset(&self, game: &str, has_gpu: bool) -> (Preset, Option<&'static str>) {
        let for_gpu = PRESETS.iter().find(|preset| preset.0.strip_suffix("-gpu") == Some(game));
        let (name, reason, text) = match (&self.file, for_gpu) {
            (Some(file), _) => return (Preset { name: file.clone(), reason: "--config names it" }, None),
            _ if !has_gpu => (game, "the device is the CPU", None),
            _ if self.word("net.architecture").is_some_and(|word| is_same_name(word, "sparse")) => {
                (game, "a sparse net was asked for", None)
            }
            (_, Some(&(name, text))) => (name, "there is a GPU", Some(text)),
            (_, None) => (game, "the game has none for a GPU", None),
        };
        (Preset { name: format!("configs/{name}.toml"), reason }, text)
    }

    fn word(&self, key: &str) -> Option<&str> {
        self.entries.iter().rfind(|entry| entry.key == key)?.value.as_str()
    }

    fn add_toml(&mut self, origin: &str, text: &str) -> Result<(), SettingsError> {
        let table = text.parse::<Table>().map_err(|error| {
            let line = 1 + text
                .bytes()
                .take(error.span().map_or(0, |span| span.start))
                .filter(|&byte| byte == b'\n')
                .count();
            SettingsError { origin: origin.into(), cause: format!("line {line}: {}", error.message()) }
        })?;
        for (key, value) in table {
            self.add_value(origin, &key, value);
        }
        Ok(())
    }

    fn add_value(&mut self, origin: &str, key: &str, value: Value) {
        match value {
            Value::Table(table) => table
                .into_iter()
                .for_each(|(inner, value)| self.add_value(origin, &format!("{key}.{inner}"), value)),
            value => self.entries.push(Override { origin: origin.into(), key: key.to_lowercase(), value }),
        }
    }
}

impl Settings {
    /// The settings of a new run, and the preset that they start from.
    pub(crate) fn for_new_run(
        game: &str,
        overrides: &Overrides,
        has_gpu: bool,
    ) -> Result<(Self, Preset), SettingsError> {
        let mut layers = Overrides::default();
        let (preset, for_gpu) = overrides.choose_preset(game, has_gpu);
        for text in PRESETS.iter().filter(|preset| preset.0 == game).map(|preset| preset.1).chain(for_gpu) {
            layers.add_toml("the built-in preset", text)?;
        }
        Ok((overrides.applied_to(layers.applied_to(Self::general(game))?)?, preset))
    }

    /// The settings that a trainer has sent to a worker.
    pub(crate) fn of_trainer(game: &str, text: &str) -> Result<Self, SettingsError> {
        let mut layer = Overrides::default();
        layer.add_toml("the trainer's settings", text)?;
        layer.applied_to(Self::general(game))
    }

    pub(crate) fn of_saved_bytes(game: &str, bytes: &[u8]) -> Result<Self, SettingsError> {
        let mut layer = Overrides::default();
        layer.add_saved(String::new(), bytes)?;
        layer.applied_to(Self::general(game))
    }

    /// The settings of a run that goes on, from those in its file. Some of them cannot be overridden.
    pub(crate) fn for_resumed_run(
        game: &str,
        file: &Path,
        overrides: &Overrides,
    ) -> Result<Self, SettingsError> {
        let mut layer = Overrides::default();
        layer.add_file(file)?;
        let stored = layer.applied_to(Self::general(game))?;
        let settings = overrides.applied_to(stored.clone())?;
        let mut before = stored.to_table();
        let mut after = settings.to_table();
        for entry in
            overrides.entries.iter().rev().filter(|entry| limits::FIXED.contains(&entry.key.as_str()))
        {
            if let (Some(old), Some(new)) = (slot(&mut before, &entry.key), slot(&mut after, &entry.key))
                && old != new
            {
                let advice = "leave it as it is, or choose another folder with --run";
                return Err(entry
                    .error(format!("{} is {old} in this run and cannot become {new}; {advice}", entry.key)));
            }
        }
        Ok(settings)
    }

    fn to_table(&self) -> Table {
        Table::try_from(self).expect("settings within their limits are valid TOML")
    }

    /// Changes one key at a time, so that any error can name it.
    fn with(self, entry: &Override) -> Result<Self, SettingsError> {
        let Override { key, value, .. } = entry;
        let mut table = self.to_table();
        let refuse = |reason: &str| entry.error(format!("{key} cannot be {value}: {}", reason.trim()));
        let Some(slot) = slot(&mut table, key) else {
            return Err(
                entry.error(format!("unknown setting '{key}'; did you mean '{}'?", self.key_like(key)))
            );
        };
        *slot = value.clone();
        if let Some(number) = value.as_float().or(value.as_integer().map(|whole| whole as f64)) {
            limits::check(key, number).map_err(|reason| refuse(&reason))?;
        }
        let changed: Self = table.clone().try_into().or_else(|error| {
            // Words may come in any case, but a path must keep its own.
            let in_lower_case = value.as_str().and_then(|word| {
                *self::slot(&mut table, key)? = word.to_lowercase().into();
                table.try_into().ok()
            });
            in_lower_case.ok_or_else(|| refuse(error.message()))
        })?;
        if !is_same_name(&changed.game, &self.game) {
            return Err(entry.error(format!("these settings are for {}, not {}", changed.game, self.game)));
        }
        Ok(Self { game: self.game, ..changed })
    }

    fn keys(&self) -> Vec<String> {
        let mut all = Overrides::default();
        for (key, value) in self.to_table() {
            all.add_value("", &key, value);
        }
        all.entries.into_iter().map(|entry| entry.key).collect()
    }

    /// The real key most like `typed`, which may have the wrong section or none.
    fn key_like(&self, typed: &str) -> String {
        let keys = self.keys();
        let name = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
        let likely_name = nearest(&name(typed), keys.iter().map(|key| name(key)), 1).concat();
        nearest(typed, keys.into_iter().filter(|key| name(key) == likely_name), 1).concat()
    }
}

fn slot<'a>(table: &'a mut Table, key: &str) -> Option<&'a mut Value> {
    match key.split_once('.') {
        Some((section, rest)) => slot(table.get_mut(section)?.as_table_mut()?, rest),
        None => table.get_mut(key).filter(|value| !value.is_table()),
    }
}
