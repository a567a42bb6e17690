//! A run's nets and state, and everything that is written about them.

use std::fs::{self, File};
use std::io::Write;
use std::marker::PhantomData;
use std::sync::Arc;

use vibria_model::{Checkpoint, Encode, Weights};
use vibria_net::Devices;

use super::budget::Budget;
use super::resume::{Saved, first_provenance};
use crate::engine::Engine;
use crate::error::at;
use crate::folder::{RunFolder, write_atomically};
use crate::gate::GateOutcome;
use crate::metrics::Line;
use crate::settings::Settings;
use crate::state::{Counters, RunState};
use crate::tensorboard::TensorBoard;
use crate::trainer::Trainer;
use crate::{GateMetrics, IterationMetrics, TrainError};

/// The weights as they stood after an iteration, ready to play with and to store.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub counters: Counters,
    pub engine: Engine,
    weights: Arc<Weights>,
    core_seconds: f64,
}

impl Snapshot {
    pub fn new<G: Encode>(
        weights: Weights,
        counters: Counters,
        core_seconds: f64,
        settings: &Settings,
        devices: &Devices,
    ) -> Result<Self, TrainError> {
        let engine = Engine::new::<G>(&weights, devices, settings.net.precision)?;
        Ok(Self { counters, engine, weights: Arc::new(weights), core_seconds })
    }

    fn checkpoint(&self, settings: &Settings) -> Checkpoint {
        let mut provenance = first_provenance(settings);
        (provenance.games, provenance.steps) = (self.counters.games, self.counters.steps);
        provenance.core_seconds = self.core_seconds;
        Checkpoint::new(Weights::clone(&self.weights), provenance)
    }
}

pub(super) struct Journal<'a, G> {
    pub folder: &'a RunFolder,
    pub settings: &'a Settings,
    pub budget: &'a Budget,
    pub devices: &'a Devices,
    pub state: RunState,
    pub newest: Snapshot,
    pub best: Engine,
    metrics: File,
    tensorboard: TensorBoard,
    game: PhantomData<G>,
}

impl<'a, G: Encode> Journal<'a, G> {
    /// Brings the folder into line with the saved run. A run that was killed may have written beyond it.
    pub fn begin(
        folder: &'a RunFolder,
        settings: &'a Settings,
        budget: &'a Budget,
        devices: &'a Devices,
        Saved { latest, best, state }: Saved,
        trainer: &Trainer<'_, G>,
    ) -> Result<Self, TrainError> {
        let newest =
            Snapshot::new::<G>(latest.weights, state.counters, state.core_seconds, settings, devices)?;
        let (best_bytes, best) =
            (best.to_bytes::<G>(), Engine::new::<G>(&best.weights, devices, settings.net.precision)?);
        let heading = "# Every setting of this run. The preset configs/cescacs.toml explains them.\n";
        write_atomically(&folder.config(), format!("{heading}{}", settings.to_toml()).as_bytes())?;
        write_atomically(&folder.best(), &best_bytes)?;
        if !folder.latest().exists() {
            write_atomically(&folder.candidate(0), &best_bytes)?;
            write_latest(folder, newest.checkpoint(settings), &state, trainer)?;
        }

        let path = folder.metrics();
        let metrics = at(&path, File::options().create(true).append(true).open(&path))?;
        at(&path, metrics.metadata().and_then(|file| metrics.set_len(file.len().min(state.metrics_bytes))))?;
        at(&folder.tensorboard(), fs::create_dir_all(folder.tensorboard()))?;
        let tensorboard = TensorBoard::new(&folder.tensorboard());
        Ok(Self {
            folder,
            settings,
            budget,
            devices,
            state,
            newest,
            best,
            metrics,
            tensorboard,
            game: PhantomData,
        })
    }

    pub fn parameter_count(&self) -> usize {
        self.newest.weights.tensors().values().map(|tensor| tensor.values().len()).sum()
    }

    pub fn record_iteration(&mut self, metrics: &mut IterationMetrics) -> Result<(), TrainError> {
        let Counters { iterations, games, positions, steps, .. } = self.state.counters;
        (metrics.iteration, metrics.games, metrics.positions, metrics.steps) =
            (iterations, games, positions, steps);
        metrics.seconds = self.budget.seconds();
        self.log(Line::Iteration(metrics))
    }

    /// Stores the candidate, as the best net too if it was promoted.
    pub fn record_gate(
        &mut self,
        candidate: Snapshot,
        outcome: GateOutcome,
    ) -> Result<GateMetrics, TrainError> {
        let (iteration, GateOutcome { record, rung, verdict, scores }) =
            (candidate.counters.iterations, outcome);
        let (bytes, promoted) =
            (candidate.checkpoint(self.settings).to_bytes::<G>(), record.best == iteration);
        write_atomically(&self.folder.candidate(iteration), &bytes)?;
        if promoted {
            write_atomically(&self.folder.best(), &bytes)?;
            self.best = candidate.engine;
        }
        let metrics = GateMetrics {
            baseline_version: record.baseline_version,
            iteration,
            games: self.state.counters.games,
            seconds: self.budget.seconds(),
            rung: rung.number(),
            opponent: rung.to_string(),
            gate_games: 2 * scores[0].count(),
            candidate_score: scores[0].mean(),
            best_score: scores[1].mean(),
            verdict,
            promoted,
            candidate: record.rating(iteration),
            best: record.rating(record.best),
            rung_elos: record.ratings().of_rungs(),
        };
        self.state.ladder = record;
        self.log(Line::Gate(&metrics)).map(|()| metrics)
    }

    /// Writes the file that a resumed run starts from, then makes room among the games that it does not need.
    pub fn save(&mut self, trainer: &Trainer<'_, G>) -> Result<(), TrainError> {
        let synced = self.metrics.sync_all().and_then(|()| self.metrics.metadata());
        self.state.metrics_bytes = at(&self.folder.metrics(), synced)?.len();
        (self.state.seconds, self.state.core_seconds) = (self.budget.seconds(), self.budget.core_seconds());
        write_latest(self.folder, self.newest.checkpoint(self.settings), &self.state, trainer)?;
        let kept_bytes = self.settings.replay.kept_megabytes.saturating_mul(1_000_000);
        self.folder.prune_shards(self.state.counters.iterations, trainer.iterations_in_window(), kept_bytes)
    }

    fn log(&mut self, line: Line<'_>) -> Result<(), TrainError> {
        let text = serde_json::to_string(&line).expect("plain records serialise") + "\n";
        at(&self.folder.metrics(), self.metrics.write_all(text.as_bytes()))?;
        self.tensorboard.write(line);
        Ok(())
    }
}

fn write_latest<G: Encode>(
    folder: &RunFolder,
    mut checkpoint: Checkpoint,
    state: &RunState,
    trainer: &Trainer<'_, G>,
) -> Result<(), TrainError> {
    checkpoint.optimiser = trainer.optimiser()?;
    checkpoint.run_state = Some(serde_json::to_string(state).expect("plain records serialise"));
    write_atomically(&folder.latest(), &checkpoint.to_bytes::<G>())
}
