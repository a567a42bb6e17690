//! A run's nets and state, and everything that is written about them.

use std::fs::{self, File};
use std::io::{self, Write};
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
use crate::remote::message::Edition;
use crate::retention::{prune_checkpoints, prune_shards};
use crate::settings::{self, Settings};
use crate::state::{Counters, RunState};
use crate::tensorboard::TensorBoard;
use crate::trainer::Trainer;
use crate::{GateMetrics, IterationMetrics, TrainError};

/// The weights as they stood after an iteration, ready to play with and to store.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub counters: Counters,
    pub engine: Engine,
    pub weights: Arc<Weights>,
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

    pub fn checkpoint(&self, settings: &Settings) -> Checkpoint {
        let mut provenance = first_provenance(settings);
        provenance.games = self.counters.games;
        provenance.steps = self.counters.steps;
        provenance.core_seconds = self.core_seconds;
        Checkpoint::new(Weights::clone(&self.weights), provenance)
    }
}

/// A net on its way through the gate. It is stored with its state, so that a run could resume from it.
pub(super) struct Candidate {
    pub snapshot: Snapshot,
    state: RunState,
}

pub(super) struct Journal<'a, G> {
    pub folder: &'a RunFolder,
    pub settings: &'a Settings,
    pub budget: &'a Budget,
    pub devices: &'a Devices,
    pub state: RunState,
    pub newest: Snapshot,
    pub best: Snapshot,
    /// For the user, until the coordinator passes them on.
    pub notices: Vec<String>,
    metrics: File,
    /// None once a write has failed.
    tensorboard: Option<TensorBoard>,
    game: PhantomData<G>,
}

impl<'a, G: Encode> Journal<'a, G> {
    /// Brings the folder into line with the saved run. A run that was killed may have written beyond it.
    pub fn begin(
        folder: &'a RunFolder,
        settings: &'a Settings,
        budget: &'a Budget,
        devices: &'a Devices,
        mut saved: Saved,
        trainer: &Trainer<'_, G>,
    ) -> Result<Self, TrainError> {
        let Saved { latest, best, state, .. } = &saved;
        let mut state = state.clone();
        let best_bytes = best.to_bytes::<G>();
        let newest = Snapshot::new::<G>(
            latest.weights.clone(),
            state.counters,
            state.core_seconds,
            settings,
            devices,
        )?;
        let counters = Counters { iterations: state.ladder.best, ..Counters::default() };
        let best = Snapshot::new::<G>(best.weights.clone(), counters, 0.0, settings, devices)?;

        let heading = "# Every setting of this run. The preset configs/cescacs.toml explains them.\n";
        write_atomically(&folder.config(), format!("{heading}{}", settings.to_toml()).as_bytes())?;
        let notices = saved.repair(folder)?;
        write_atomically(&folder.best(), &best_bytes)?;
        if !folder.candidate(state.ladder.best).exists() {
            write_atomically(&folder.candidate(state.ladder.best), &best_bytes)?;
        }
        if !folder.latest().exists() {
            write_latest(folder, newest.checkpoint(settings), &state, trainer)?;
        }
        let metrics = at(&folder.metrics(), open_metrics(folder, &mut state.metrics_bytes))?;
        let tensorboard = None;
        let game = PhantomData;
        let mut journal = Self {
            folder,
            settings,
            budget,
            devices,
            state,
            newest,
            best,
            notices,
            metrics,
            tensorboard,
            game,
        };
        match TensorBoard::create(&folder.tensorboard()) {
            Ok(tensorboard) => journal.tensorboard = Some(tensorboard),
            Err(error) => journal.give_up_tensorboard(&error),
        }
        Ok(journal)
    }

    /// The net that self-play uses.
    pub fn student(&self) -> &Snapshot {
        match self.settings.selfplay.weights {
            settings::Weights::Newest => &self.newest,
            settings::Weights::Best => &self.best,
        }
    }

    /// What workers know that net by, if it is published now.
    pub fn edition(&self) -> Edition {
        let iteration = self.student().counters.iterations;
        let seconds = self.budget.seconds() as u64;
        Edition { run: self.state.identity, iteration, seconds }
    }

    /// The newest net, with the state of the run as it stands.
    pub fn candidate(&mut self) -> Candidate {
        self.state.seconds = self.budget.seconds();
        self.state.core_seconds = self.budget.core_seconds();
        Candidate { snapshot: self.newest.clone(), state: self.state.clone() }
    }

    pub fn parameter_count(&self) -> usize {
        self.newest.weights.tensors().values().map(|tensor| tensor.values().len()).sum()
    }

    pub fn record_iteration(&mut self, metrics: &mut IterationMetrics) -> Result<(), TrainError> {
        let Counters { iterations, games, positions, steps, .. } = self.state.counters;
        metrics.iteration = iterations;
        metrics.games = games;
        metrics.positions = positions;
        metrics.steps = steps;
        metrics.seconds = self.budget.seconds();
        self.log(Line::Iteration(metrics))
    }

    /// Stores the candidate, as the best net too if it was promoted.
    pub fn record_gate(
        &mut self,
        Candidate { snapshot, state }: Candidate,
        outcome: GateOutcome,
    ) -> Result<GateMetrics, TrainError> {
        let iteration = snapshot.counters.iterations;
        let GateOutcome { record, rung, verdict, scores, remote_openings } = outcome;
        let mut checkpoint = snapshot.checkpoint(self.settings);
        let promoted = record.best == iteration;
        let as_best = if promoted { Some(checkpoint.to_bytes::<G>()) } else { None };
        checkpoint.run_state = Some(to_json(&RunState { ladder: record.clone(), ..state }));
        write_atomically(&self.folder.candidate(iteration), &checkpoint.to_bytes::<G>())?;
        if let Some(bytes) = as_best {
            write_atomically(&self.folder.best(), &bytes)?;
            self.best = snapshot;
        }
        let metrics = GateMetrics {
            baseline_version: record.baseline_version,
            iteration,
            games: self.state.counters.games,
            seconds: self.budget.seconds(),
            rung: rung.number(),
            opponent: rung.to_string(),
            gate_games: 2 * scores[0].count(),
            remote_games: 2 * remote_openings,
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

    /// Writes the file that a resumed run starts from, then makes room among the files that it does not need.
    pub fn save(&mut self, trainer: &Trainer<'_, G>) -> Result<(), TrainError> {
        at(&self.folder.metrics(), self.metrics.sync_all())?;
        self.state.seconds = self.budget.seconds();
        self.state.core_seconds = self.budget.core_seconds();
        write_latest(self.folder, self.newest.checkpoint(self.settings), &self.state, trainer)?;
        let kept_bytes = self.settings.replay.kept_megabytes.saturating_mul(1_000_000);
        let first_needed = self.state.counters.iterations + 1 - trainer.iterations_in_window();
        prune_shards(&self.folder.path, first_needed, kept_bytes)?;
        prune_checkpoints(&self.folder.path, self.state.ladder.best, self.settings.gate.kept_checkpoints)
    }

    fn log(&mut self, line: Line<'_>) -> Result<(), TrainError> {
        let text = to_json(&line) + "\n";
        at(&self.folder.metrics(), self.metrics.write_all(text.as_bytes()))?;
        self.state.metrics_bytes += text.len() as u64;
        if let Some(Err(error)) = self.tensorboard.as_mut().map(|tensorboard| tensorboard.write(line)) {
            self.give_up_tensorboard(&error);
        }
        Ok(())
    }

    fn give_up_tensorboard(&mut self, error: &io::Error) {
        self.tensorboard = None;
        let folder = self.folder.tensorboard();
        self.notices
            .push(format!("{}: {error}. The run goes on without TensorBoard's curves.", folder.display()));
    }
}

/// Opens the metrics to add to, cut back to the whole lines among their first `length` bytes.
fn open_metrics(folder: &RunFolder, length: &mut u64) -> io::Result<File> {
    let file = File::options().create(true).append(true).open(folder.metrics())?;
    if file.metadata()?.len() < *length {
        let last_end = fs::read(folder.metrics())?.iter().rposition(|&byte| byte == b'\n');
        *length = last_end.map_or(0, |end| end as u64 + 1);
    }
    file.set_len(*length).map(|()| file)
}

fn to_json(record: &impl serde::Serialize) -> String {
    serde_json::to_string(record).expect("plain records serialise")
}

fn write_latest<G: Encode>(
    folder: &RunFolder,
    mut checkpoint: Checkpoint,
    state: &RunState,
    trainer: &Trainer<'_, G>,
) -> Result<(), TrainError> {
    checkpoint.optimiser = trainer.optimiser()?;
    checkpoint.run_state = Some(to_json(state));
    folder.replace_latest(&checkpoint.to_bytes::<G>())
}
