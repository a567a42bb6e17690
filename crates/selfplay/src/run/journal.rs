//! A run's nets and state, and everything that is written about them.

use vibria_storage::run::{GateMetrics, IterationMetrics, MetricsLine, MetricsLog};

use super::context::Context;
use super::resume::Saved;
use crate::error::TrainError;
use crate::gate::GateOutcome;
use crate::remote::message::WeightsVersion;
use crate::settings::SelfPlayWeights;
use crate::snapshot::Snapshot;
use crate::state::{Counters, RunState};
use crate::trainer::Trainer;

const CONFIG_HEADING: &str = "# Every setting of this run. The preset configs/cescacs.toml explains them.\n";

/// A net on its way through the gate. It is stored with its state, so that a run could resume from it.
pub(super) struct Candidate {
    pub snapshot: Snapshot,
    state: RunState,
}

pub(super) struct Journal<'a> {
    pub context: &'a Context<'a>,
    pub state: RunState,
    pub newest: Snapshot,
    pub best: Snapshot,
    /// For the user, until the scheduler passes them on.
    pub notices: Vec<String>,
    metrics: MetricsLog,
}

impl<'a> Journal<'a> {
    /// Brings the folder into line with the saved run. A run that was killed may have written beyond it.
    pub fn begin(
        context: &'a Context<'a>,
        mut saved: Saved,
        trainer: &Trainer<'_>,
    ) -> Result<Self, TrainError> {
        let folder = &context.folder;
        let mut state = saved.state.clone();
        let newest = context.snapshot(saved.latest.weights.clone(), state.counters, state.core_seconds)?;
        let best_counters = Counters { iterations: state.ladder.best, ..Counters::default() };
        let best = context.snapshot(saved.best.weights.clone(), best_counters, 0.0)?;

        folder
            .write(&folder.config(), format!("{CONFIG_HEADING}{}", context.settings.to_toml()).as_bytes())?;
        let notices = saved.repair(folder)?;
        let best_bytes = saved.best.to_bytes();
        folder.write(&folder.best(), &best_bytes)?;
        if !folder.candidate(state.ladder.best).exists() {
            folder.write(&folder.candidate(state.ladder.best), &best_bytes)?;
        }
        if !folder.latest().exists() {
            write_latest(context, &newest, &state, trainer)?;
        }
        let metrics = MetricsLog::open(folder, state.metrics_bytes)?;
        state.metrics_bytes = metrics.length();
        Ok(Self { context, state, newest, best, notices, metrics })
    }

    /// The net that self-play uses.
    pub fn student(&self) -> &Snapshot {
        match self.context.settings.selfplay.weights {
            SelfPlayWeights::Newest => &self.newest,
            SelfPlayWeights::Best => &self.best,
        }
    }

    /// What workers know that net by, if it is published now.
    pub fn weights_version(&self) -> WeightsVersion {
        WeightsVersion {
            run: self.state.identity,
            iteration: self.student().counters.iterations,
            seconds: self.context.budget.seconds() as u64,
        }
    }

    /// The newest net, with the state of the run as it stands.
    pub fn candidate(&mut self) -> Candidate {
        self.read_clock();
        Candidate { snapshot: self.newest.clone(), state: self.state.clone() }
    }

    pub fn record_iteration(&mut self, metrics: &mut IterationMetrics) -> Result<(), TrainError> {
        let counters = self.state.counters;
        metrics.iteration = counters.iterations;
        metrics.games = counters.games;
        metrics.positions = counters.positions;
        metrics.steps = counters.steps;
        metrics.seconds = self.context.budget.seconds();
        self.log(MetricsLine::Iteration(metrics))
    }

    /// Stores the candidate, as the best net too if it was promoted.
    pub fn record_gate(
        &mut self,
        candidate: Candidate,
        outcome: GateOutcome,
    ) -> Result<GateMetrics, TrainError> {
        let folder = &self.context.folder;
        let GateOutcome { record, rung, comparison, remote_openings } = outcome;
        let iteration = candidate.snapshot.counters.iterations;
        let promoted = record.best == iteration;

        let mut checkpoint = candidate.snapshot.checkpoint(self.context.settings);
        checkpoint.run_state = Some(RunState { ladder: record.clone(), ..candidate.state }.to_json());
        folder.write(&folder.candidate(iteration), &checkpoint.to_bytes())?;
        if promoted {
            checkpoint.run_state = None;
            folder.write(&folder.best(), &checkpoint.to_bytes())?;
            self.best = candidate.snapshot;
        }

        let metrics = GateMetrics {
            baseline_version: record.baseline_version,
            iteration,
            games: self.state.counters.games,
            seconds: self.context.budget.seconds(),
            rung: rung.number(),
            opponent: rung.to_string(),
            gate_games: 2 * comparison.candidate.count(),
            remote_games: 2 * remote_openings,
            candidate_score: comparison.candidate.mean(),
            best_score: comparison.best.mean(),
            verdict: comparison.verdict(),
            promoted,
            candidate: record.rating(iteration),
            best: record.rating(record.best),
            rung_elos: record.matches.ratings().of_rungs(),
        };
        self.state.ladder = record;
        self.log(MetricsLine::Gate(&metrics))?;
        Ok(metrics)
    }

    /// Writes the file that a resumed run starts from, then makes room among the files that it does not need.
    pub fn save(&mut self, trainer: &Trainer<'_>) -> Result<(), TrainError> {
        let Context { folder, settings, .. } = self.context;
        self.metrics.sync()?;
        self.read_clock();
        write_latest(self.context, &self.newest, &self.state, trainer)?;
        let kept_bytes = settings.replay.kept_megabytes.saturating_mul(1_000_000);
        let first_needed = trainer.oldest_iteration_in_buffer();
        if settings.replay.deletes_games {
            folder.delete_old_shards(first_needed, kept_bytes)?;
        } else {
            folder.drop_old_policies(first_needed, kept_bytes)?;
        }
        Ok(folder.prune_checkpoints(self.state.ladder.best, settings.gate.kept_checkpoints)?)
    }

    fn read_clock(&mut self) {
        self.state.seconds = self.context.budget.seconds();
        self.state.core_seconds = self.context.budget.core_seconds();
    }

    fn log(&mut self, line: MetricsLine<'_>) -> Result<(), TrainError> {
        self.metrics.add(line)?;
        self.state.metrics_bytes = self.metrics.length();
        Ok(())
    }
}

fn write_latest(
    context: &Context<'_>,
    newest: &Snapshot,
    state: &RunState,
    trainer: &Trainer<'_>,
) -> Result<(), TrainError> {
    let mut checkpoint = newest.checkpoint(context.settings);
    checkpoint.optimiser = trainer.optimiser()?;
    checkpoint.run_state = Some(state.to_json());
    Ok(context.folder.replace_latest(&checkpoint.to_bytes())?)
}
