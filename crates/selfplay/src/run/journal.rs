//! A run's nets and state, and everything that is written about them.

use std::path::Path;

use vibria_storage::run::{GateMetrics, IterationMetrics, MetricsLine, MetricsLog, Standing};
use vibria_storage::{for_sharing, read_checkpoint};

use super::candidate::Candidate;
use super::context::Context;
use super::resume::Saved;
use crate::error::TrainError;
use crate::gate::GateOutcome;
use crate::remote::message::WeightsVersion;
use crate::settings::SelfPlayWeights;
use crate::snapshot::Snapshot;
use crate::state::RunState;
use crate::trainer::Trainer;

pub(super) struct Journal<'a> {
    pub context: &'a Context<'a>,
    pub state: RunState,
    pub newest: Snapshot,
    pub best: Snapshot,
    /// The net whose gate waits for its next turn.
    pub waiting: Option<Candidate>,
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
        let best = context.earlier_snapshot(state.gates.best, &saved.best)?;
        let mut waiting = None;
        if let Some(stored) = &saved.candidate {
            waiting =
                Some(Candidate::new(context.earlier_snapshot(state.gates.last_candidate, stored)?, None));
        }

        let mut notices = Vec::from_iter(folder.lock_warning());
        notices.extend(folder.write_config(&context.settings.to_toml())?);
        notices.extend(saved.repair(folder)?);
        // This comes before the other nets, as a folder with those alone cannot be resumed.
        if !folder.latest().exists() {
            write_latest(context, &newest, &state, trainer)?;
        }
        notices.extend(saved.restore_best(folder)?);
        if !folder.candidate(state.gates.best).exists() {
            folder.write(&folder.candidate(state.gates.best), &saved.best.to_bytes())?;
        }
        let metrics = MetricsLog::open(folder, state.metrics_bytes)?;
        state.metrics_bytes = metrics.length();
        Ok(Self { context, state, newest, best, waiting, notices, metrics })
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

    /// How the best net stands against the classical engine.
    pub fn standing(&self) -> Option<Standing> {
        self.state.gates.standing(self.context.game.name(), self.newest.core_seconds)
    }

    /// The net whose gate is waiting, or else the newest. A budget's last gate is always for the newest.
    pub fn take_candidate(&mut self, is_last_gate: bool) -> Candidate {
        self.read_clock();
        let is_newest = |waiting: &Candidate| waiting.iteration() == self.newest.counters.iterations;
        match self.waiting.take() {
            Some(waiting) if !is_last_gate || is_newest(&waiting) => waiting,
            _ => Candidate::new(self.newest.clone(), Some(self.state.clone())),
        }
    }

    pub fn record_iteration(&mut self, metrics: &mut IterationMetrics) -> Result<(), TrainError> {
        let counters = self.state.counters;
        metrics.iteration = counters.iterations;
        metrics.games = counters.games;
        metrics.positions = counters.positions;
        metrics.steps = counters.steps;
        metrics.seconds = self.context.budget.seconds();
        metrics.core_seconds = self.context.budget.core_seconds();
        self.log(MetricsLine::Iteration(metrics))
    }

    /// Stores the candidate, as the best net too if it was promoted. Unless its gate goes on, that gets a line.
    pub fn record_turn(
        &mut self,
        mut candidate: Candidate,
        outcome: GateOutcome,
        ends_budget: bool,
    ) -> Result<Option<GateMetrics>, TrainError> {
        let Context { folder, settings, .. } = self.context;
        let GateOutcome { mut record, decision, remote_games, core_seconds } = outcome;
        candidate.remote_games += remote_games;
        self.state.gate_core_seconds += core_seconds;
        if decision.promoted {
            record.promotions.push((candidate.snapshot.core_seconds, candidate.iteration()));
        }
        if let Some(state) = candidate.unstored_state.take() {
            let mut checkpoint = candidate.snapshot.checkpoint(settings);
            checkpoint.run_state = Some(RunState { gates: record.clone(), ..state }.to_json());
            folder.write(&folder.candidate(candidate.iteration()), &checkpoint.to_bytes())?;
        }
        if decision.promoted {
            folder
                .write(&folder.best(), &for_sharing(&candidate.snapshot.checkpoint(settings)).to_bytes())?;
            self.best = candidate.snapshot.clone();
        }
        self.state.gates = record;

        let mut line = None;
        if ends_budget || !self.state.gates.is_open {
            let metrics = candidate.metrics(self.context, &self.state, decision);
            self.log(MetricsLine::Gate(&metrics))?;
            line = Some(metrics);
        }
        if self.state.gates.is_open {
            self.waiting = Some(candidate);
        }
        Ok(line)
    }

    /// Writes the file that a resumed run starts from, then makes room among the files that it does not need.
    pub fn save(&mut self, trainer: &Trainer<'_>) -> Result<(), TrainError> {
        let Context { game, folder, settings, .. } = self.context;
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
        let is_own = |iteration, path: &Path| {
            let stored =
                read_checkpoint(path, &game.encodings()).ok().and_then(|checkpoint| checkpoint.run_state);
            let state = stored.and_then(|text| serde_json::from_str::<RunState>(&text).ok());
            state.is_some_and(|state| state.counters.iterations == iteration)
        };
        Ok(folder.prune_checkpoints(self.state.gates.best, settings.gate.kept_checkpoints, &is_own)?)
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
