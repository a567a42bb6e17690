//! What every job of a run reads, and none changes.

use std::sync::Arc;

use vibria_model::{Checkpoint, InputKind, Weights};
use vibria_net::Devices;
use vibria_players::GameHandle;
use vibria_rules::{AnyHistory, Rules};
use vibria_storage::read_openings;
use vibria_storage::run::LockedRun;
use vibria_tables::Tablebase;

use super::budget::Budget;
use super::data::Data;
use crate::agent::Agent;
use crate::error::TrainError;
use crate::machine::Resources;
use crate::settings::{Settings, SettingsError};
use crate::snapshot::Snapshot;
use crate::state::Counters;

/// Gates draw from no more of a file than this.
const MAX_OPENINGS: usize = 100_000;

pub(super) struct Context<'a> {
    pub game: GameHandle,
    pub settings: &'a Settings,
    pub devices: &'a Devices,
    pub resources: Resources,
    pub folder: LockedRun,
    pub budget: Budget,
    /// The rating at which to stop early.
    pub until: Option<f64>,
    pub data: Data,
    /// The iterations that are to come from it, before any self-play.
    pub data_iterations: u64,
    /// For the provenance of new nets.
    pub learned_from: Vec<String>,
    pub tables: Option<Tablebase>,
    /// Empty if the gate makes its own.
    pub gate_openings: Vec<AnyHistory>,
}

impl Context<'_> {
    /// Whether the net plays on GPUs. A sparse net may learn on one, but never plays there.
    pub fn plays_on_gpus(&self) -> bool {
        self.devices.are_gpus() && self.settings.net.architecture.input_kind() == InputKind::Planes
    }

    /// Makes weights ready to play on the run's devices.
    pub fn snapshot(
        &self,
        weights: Weights,
        counters: Counters,
        core_seconds: f64,
    ) -> Result<Snapshot, TrainError> {
        let agent = Agent::new(self.game, &weights, self.devices, self.settings.net.precision)?;
        Ok(Snapshot {
            counters,
            core_seconds,
            agent,
            weights: Arc::new(weights),
            learned_from: self.learned_from.clone(),
        })
    }

    /// The same for the net that was stored at an earlier iteration.
    pub fn earlier_snapshot(&self, iterations: u64, stored: &Checkpoint) -> Result<Snapshot, TrainError> {
        let origin = &stored.provenance;
        let counters =
            Counters { iterations, games: origin.games, steps: origin.steps, ..Counters::default() };
        let snapshot = self.snapshot(stored.weights.clone(), counters, origin.core_seconds)?;
        Ok(Snapshot { learned_from: origin.learned_from.clone(), ..snapshot })
    }
}

pub(super) fn open_tables(rules: &Rules, settings: &Settings) -> Result<Option<Tablebase>, SettingsError> {
    let folder = &settings.selfplay.tables;
    if folder.is_empty() {
        return Ok(None);
    }
    Tablebase::open(rules, folder.as_ref())
        .map(Some)
        .map_err(|error| SettingsError::new("selfplay.tables", error))
}

pub(super) fn read_gate_openings(
    rules: &'static Rules,
    settings: &Settings,
) -> Result<Vec<AnyHistory>, SettingsError> {
    let file = &settings.gate.openings;
    if file.is_empty() {
        return Ok(Vec::new());
    }
    read_openings(rules, file.as_ref(), MAX_OPENINGS)
        .map_err(|error| SettingsError::new("gate.openings", error))
}
