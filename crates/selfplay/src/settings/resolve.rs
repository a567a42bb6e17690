//! Layers settings: the game's preset or the run's stored ones, then a file, then single keys.

use std::path::Path;

use toml::{Table, Value};
use vibria_rules::nearest;
use vibria_rules::text::is_same_name;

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
        Ok((Self::general(game).with(&of_preset)?.with(overrides)?, preset))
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

    /// The settings of a run that goes on, from those in its file. Some of them cannot be overridden.
    pub(crate) fn for_resumed_run(
        game: &str,
        file: &Path,
        overrides: &Overrides,
        has_gpu: bool,
    ) -> Result<Self, SettingsError> {
        let mut overrides = overrides.clone();
        if let Some(name) = &overrides.preset {
            let mut of_preset = Overrides::default();
            preset::add_named(&mut of_preset, game, name, has_gpu)?;
            overrides.add_defaults(of_preset);
        }
        let mut in_file = Overrides::default();
        in_file.add_file(file)?;
        let stored = Self::general(game).with(&in_file)?;
        let mut before = stored.to_table();
        let settings = stored.with(&overrides)?;
        let mut after = settings.to_table();
        for Override { origin, key, .. } in overrides.entries.iter().rev() {
            if limits::FIXED.contains(&key.as_str())
                && let Some(old) = slot(&mut before, key)
                && let Some(new) = slot(&mut after, key)
                && old != new
            {
                let advice = "leave it as it is, or choose another folder with --run";
                let cause = format!("{key} is {old} in this run and cannot become {new}; {advice}");
                return Err(SettingsError::new(origin, cause));
            }
        }
        Ok(settings)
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
        if let Some(number) = value.as_float().or(value.as_integer().map(|whole| whole as f64)) {
            limits::check(key, number).map_err(|reason| refusal(&reason))?;
        }
        // Words may come in any case, but a path must keep its own.
        if changed.is_err()
            && let Some(word) = value.as_str()
        {
            changed = self.try_value(key, word.to_lowercase().into())?.or(changed);
        }
        let changed = changed.map_err(|error| refusal(error.message()))?;
        if !is_same_name(&changed.game, &self.game) {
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
