//! The files outside a run's folder that its settings name.

use vibria_arena::read_openings;
use vibria_rules::{Game, History, Oracle};
use vibria_tables::Tablebase;

use crate::SettingsError;
use crate::settings::Settings;

/// Gates draw from no more of a file than this.
const MAX_OPENINGS: usize = 100_000;

pub(super) struct Aids<G: Game> {
    pub tables: Option<Box<dyn Oracle<G>>>,
    /// Empty if the gate makes its own.
    pub openings: Vec<History<G>>,
}

impl<G: Game> Aids<G> {
    pub fn read(settings: &Settings) -> Result<Self, SettingsError> {
        let mut aids = Self { tables: None, openings: Vec::new() };
        let refuse = |key: &str, cause| SettingsError { origin: key.into(), cause };
        if !settings.selfplay.tables.is_empty() {
            let tables = Tablebase::open(settings.selfplay.tables.as_ref());
            aids.tables =
                Some(Box::new(tables.map_err(|error| refuse("selfplay.tables", error.to_string()))?));
        }
        if !settings.gate.openings.is_empty() {
            aids.openings = read_openings(settings.gate.openings.as_ref(), MAX_OPENINGS)
                .map_err(|error| refuse("gate.openings", error.to_string()))?;
        }
        Ok(aids)
    }
}
