//! Layers settings: the game's preset or the run's stored ones, then a file, then single keys.

use std::path::Path;

use toml::{Table, Value};
use vibria_players::built_in_game;
use vibria_rules::nearest;
use vibria_rules::text::{is_same_name, read_number, read_switch};
use vibria_storage::without_folders;

use super::overrides::{Override, Overrides, SettingsError, all_keys};
use super::preset::{self, Preset};
use super::{Count, Settings, limits};

impl Settings {
    /// The settings of a new run, and the preset that they start from.
    pub fn for_new_run(
        game: &str,
        overrides: &Overrides,
        has_gpu: bool,
    ) -> Result<(Self, Preset), SettingsError> {
        let (preset, of_preset) = preset::choose(game, overrides, has_gpu)?;
        Ok((Self::general(game).with(&of_preset)?.with(overrides)?.with_absolute_paths(), preset))
    }

    /// The settings that a trainer has sent to a worker. Its batches were for its own machine, so they are left out.
    pub fn of_trainer(game: &str, text: &str) -> Result<Self, SettingsError> {
        let mut sent = Overrides::default();
        sent.add_toml("the trainer's settings", text)?;
        let mut settings = Self::general(game).with(&sent)?;
        settings.batching.batch_size = Count::Auto;
        settings.batching.threads_per_gpu = Count::Auto;
        Ok(settings)
    }

    /// The settings of a run that goes on: those of its last save, then those in its file, then the overrides.
    ///
    /// Some cannot change. It also gives the first of those three.
    pub(crate) fn for_resumed_run(
        game: &str,
        last_saved: &str,
        file: &Path,
        overrides: &Overrides,
        has_gpu: bool,
    ) -> Result<(Self, Self), SettingsError> {
        let mut overrides = overrides.clone();
        if let Some(name) = &overrides.preset {
            let mut of_preset = Overrides::default();
            preset::add_named(&mut of_preset, game, name, has_gpu)?;
            overrides.add_defaults(of_preset);
        }
        let mut in_file = Overrides::default();
        in_file.add_file(file)?;
        let mut of_save = in_file.clone();
        of_save.add_toml("the last checkpoint", last_saved)?;
        let saved = Self::general(game).with(&of_save)?.with_absolute_paths();
        overrides.add_defaults(in_file);
        let settings = saved.clone().with(&overrides)?.with_absolute_paths();

        for (key, old, new) in settings.changes_since(&saved) {
            // A teacher's net may have been moved.
            let name = |value: &Value| value.as_str().map(without_folders);
            let has_only_moved = key == "teacher.player" && name(&old) == name(&new);
            if limits::FIXED.contains(&key.as_str()) && !has_only_moved {
                let origin = overrides
                    .entries
                    .iter()
                    .rfind(|entry| entry.key == key)
                    .map_or("", |entry| &entry.origin);
                let advice = "leave it as it is, or choose another folder with --run";
                let cause = format!("{key} is {old} in this run and cannot become {new}; {advice}");
                return Err(SettingsError::new(origin, cause));
            }
        }
        Ok((settings, saved))
    }

    /// Each key whose value is not what it was, with the old value and the new.
    pub(crate) fn changes_since(&self, earlier: &Self) -> Vec<(String, Value, Value)> {
        let mut before = earlier.to_table();
        let mut after = self.to_table();
        let mut changes = Vec::new();
        for key in all_keys() {
            if let (Some(old), Some(new)) = (slot(&mut before, &key), slot(&mut after, &key))
                && old != new
            {
                changes.push((key, old.clone(), new.clone()));
            }
        }
        changes
    }

    /// So that a run resumes from any folder.
    fn with_absolute_paths(mut self) -> Self {
        for path in [&mut self.gate.openings, &mut self.selfplay.tables] {
            *path = absolute(path);
        }
        self.teacher.player.change_path(absolute);
        self
    }

    /// Changes one key at a time, so that any error can name it.
    fn with(mut self, overrides: &Overrides) -> Result<Self, SettingsError> {
        for Override { origin, key, value } in &overrides.entries {
            self = self.with_value(key, value).map_err(|cause| SettingsError::new(origin, cause))?;
        }
        Ok(self)
    }

    fn with_value(self, key: &str, value: &Value) -> Result<Self, String> {
        let refusal = |reason: &str| format!("{key} cannot be {value}: {}", reason.trim());
        let mut changed = self.try_value(key, value.clone())?;
        let mut number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
        for reading in other_readings(key, value) {
            if changed.is_err()
                && let Ok(settings) = self.try_value(key, reading.clone())?
            {
                number = reading.as_float().or(reading.as_integer().map(|whole| whole as f64));
                changed = Ok(settings);
            }
        }
        if let Some(number) = number {
            limits::check(key, number).map_err(|reason| refusal(&reason))?;
        }
        let changed = changed.map_err(|error| refusal(error.message()))?;
        let named = built_in_game(&changed.game).map_or(changed.game.as_str(), |game| game.name());
        if !is_same_name(named, &self.game) {
            return Err(format!("these settings are for {}, not {}", changed.game, self.game));
        }
        Ok(Self { game: self.game, ..changed })
    }

    /// The outer error is for the key, and the inner one for the value.
    fn try_value(&self, key: &str, value: Value) -> Result<Result<Self, toml::de::Error>, String> {
        let mut table = self.to_table();
        let Some(slot) = slot(&mut table, key) else {
            return Err(format!("unknown setting '{key}'; did you mean '{}'?", key_like(key)));
        };
        *slot = value;
        Ok(table.try_into())
    }
}

/// What a value may mean if it does not fit its setting as it is. A path always fits, and so keeps its case.
fn other_readings(key: &str, value: &Value) -> Vec<Value> {
    let text = value.as_str().map_or_else(|| value.to_string(), String::from);
    let readings = [
        read_number(&text).map(Value::Integer),
        read_number(&text).map(Value::Float),
        read_switch(&text).map(Value::Boolean),
        value.as_str().map(|word| word.to_lowercase().into()),
        // A position of Connect Four is all digits.
        if key == "selfplay.position" { Some(text.as_str().into()) } else { None },
    ];
    readings.into_iter().flatten().collect()
}

/// An empty path stands for none, and stays so.
pub(crate) fn absolute(path: &str) -> String {
    std::path::absolute(path).map_or(path.into(), |path| path.to_string_lossy().into())
}

/// The real key most like `typed`, which may have the wrong section or none.
fn key_like(typed: &str) -> String {
    let keys = all_keys();
    let name = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let likely_name = nearest(&name(typed), keys.iter().map(|key| name(key)), 1).concat();
    nearest(typed, keys.into_iter().filter(|key| name(key) == likely_name), 1).concat()
}

/// Where a table keeps the value of a key such as `selfplay.simulations`.
fn slot<'a>(table: &'a mut Table, key: &str) -> Option<&'a mut Value> {
    match key.split_once('.') {
        Some((section, rest)) => slot(table.get_mut(section)?.as_table_mut()?, rest),
        None => table.get_mut(key).filter(|value| !value.is_table()),
    }
}
