//! Changes to settings, from files and from the command line.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use toml::{Table, Value};
use vibria_storage::settings_file;

use super::Settings;

/// A setting that cannot be used, and where it was given.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{origin}: {cause}")]
pub struct SettingsError {
    /// The file or flag.
    pub origin: String,
    /// What is wrong, naming the key.
    pub cause: String,
}

impl SettingsError {
    pub(crate) fn new(origin: &str, cause: impl ToString) -> Self {
        Self { origin: origin.into(), cause: cause.to_string() }
    }
}

/// A new value for one key, such as `selfplay.simulations`.
#[derive(Clone, Debug)]
pub(super) struct Override {
    pub origin: String,
    pub key: String,
    pub value: Value,
}

/// Changes to a run's settings. Later ones win.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub(super) entries: Vec<Override>,
    /// The last file added.
    pub(super) file: Option<String>,
    /// The name of a preset that goes beneath all these changes.
    pub preset: Option<String>,
}

impl Overrides {
    /// Adds the settings in a TOML file.
    pub fn add_file(&mut self, path: &Path) -> Result<(), SettingsError> {
        let origin = path.display().to_string();
        let file = File::open(path).map_err(|error| SettingsError::new(&origin, error))?;
        self.add_saved(&origin, file)?;
        self.file = Some(origin);
        Ok(())
    }

    /// Adds the settings in a file's bytes. `origin` names it in errors.
    pub fn add_saved(&mut self, origin: &str, source: impl Read) -> Result<(), SettingsError> {
        let text =
            settings_file::read(source, &all_keys()).map_err(|cause| SettingsError::new(origin, cause))?;
        self.add_toml(origin, &text)
    }

    /// Adds `KEY=VALUE`. The value is TOML, and a word needs no quotes. `origin` names it in errors.
    pub fn add_assignment(&mut self, origin: &str, assignment: &str) -> Result<(), SettingsError> {
        let Some((key, text)) = assignment.split_once('=') else {
            return Err(SettingsError::new(origin, format!("'{assignment}' is not KEY=VALUE")));
        };
        let value = text.trim().parse().unwrap_or_else(|_| Value::from(text.trim()));
        self.add_value(origin, key.trim(), value);
        Ok(())
    }

    /// Adds changes that those already here win over.
    pub(crate) fn add_defaults(&mut self, defaults: Self) {
        self.entries.splice(..0, defaults.entries);
    }

    /// The game that the settings name, if they do.
    pub fn game(&self) -> Option<&str> {
        self.text_of("game")
    }

    /// The last value given to a key, if it is text.
    pub(super) fn text_of(&self, key: &str) -> Option<&str> {
        self.entries.iter().rfind(|entry| entry.key == key)?.value.as_str()
    }

    pub(super) fn add_toml(&mut self, origin: &str, text: &str) -> Result<(), SettingsError> {
        let table = text.parse::<Table>().map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            SettingsError::new(origin, format!("line {line}: {}", error.message()))
        })?;
        for (key, value) in table {
            self.add_value(origin, &key, value);
        }
        Ok(())
    }

    fn add_value(&mut self, origin: &str, key: &str, value: Value) {
        let Value::Table(section) = value else {
            self.entries.push(Override { origin: origin.into(), key: key.to_lowercase(), value });
            return;
        };
        for (name, value) in section {
            self.add_value(origin, &format!("{key}.{name}"), value);
        }
    }
}

/// Every key that there is, with its section.
pub(super) fn all_keys() -> Vec<String> {
    let mut all = Overrides::default();
    for (key, value) in Settings::general("").to_table() {
        all.add_value("", &key, value);
    }
    all.entries.into_iter().map(|entry| entry.key).collect()
}
