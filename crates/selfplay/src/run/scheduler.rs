//! Gives each free core the first job that is due: training, then the gate, then getting more games.
//!
//! With one thread that order makes the stages take turns, so the weights do not depend on timing.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use vibria_storage::run::Shard;

use super::actors::{Actors, SelfPlayJob};
use super::candidate::{Allowance, Candidate};
use super::context::Context;
use super::journal::Journal;
use super::pool::Pool;
use super::queue::GameQueue;
use super::training_job::{self, Trained};
use crate::actor::{Actor, FinishedGames};
use crate::error::TrainError;
use crate::events::{Event, Stage};
use crate::gate::GateOutcome;
use crate::remote::{Host, Hub};
use crate::speed::{Meter, Work};
use crate::threads::StopOnDrop;
use crate::trainer::Trainer;

const TICK: Duration = Duration::from_millis(50);
const SAVE_INTERVAL: Duration = Duration::from_secs(30);
const SPEED_INTERVAL: Duration = Duration::from_secs(1);
/// Training on a GPU needs cores only to encode its batches.
const MAX_GPU_FEEDERS: usize = 4;
/// Learning gets this many times its share of the cores, as not all of its work can be spread.
const LEARNER_HEADROOM: f64 = 1.5;

/// The way that games take.
pub(super) struct Stages<'a> {
    pub actors: Actors<'a>,
    pub queue: GameQueue<'a>,
    pub trainer: Trainer<'a>,
}

/// What a job gives back.
enum JobResult<'a> {
    Played { actor: Box<Actor<'a>>, games: usize, finished: FinishedGames },
    Read(Shard),
    Trained(Box<Trained<'a>>),
    Gated { candidate: Box<Candidate>, outcome: Box<GateOutcome> },
}

struct Scheduler<'run, 'a> {
    context: &'a Context<'a>,
    journal: &'run mut Journal<'a>,
    on_event: &'run mut dyn FnMut(&Event),
    pool: Pool<'run, JobResult<'a>>,
    stop_learning: &'run AtomicBool,
    stop_last_gate: &'run AtomicBool,
    actors: Actors<'a>,
    queue: GameQueue<'a>,
    /// None while a job has it.
    trainer: Option<Trainer<'a>>,
    hub: Option<Hub<'run, 'a>>,
    /// The iterations still to come from the data, and whether a job is reading one.
    data_left: u64,
    is_reading: bool,
    meter: Meter,
    stage: Stage,
    progress_at_last_gate: f64,
    next_save: Instant,
    next_speed_report: Instant,
}

/// Runs until the budget is spent or `interrupt` is set, and saves.
pub(super) fn schedule<'a>(
    journal: &mut Journal<'a>,
    Stages { actors, queue, trainer }: Stages<'a>,
    host: Option<&Host<'a>>,
    interrupt: &AtomicBool,
    on_event: &mut dyn FnMut(&Event),
) -> Result<(), TrainError> {
    let context = journal.context;
    let stop_learning = &AtomicBool::new(false);
    let stop_last_gate = &AtomicBool::new(false);
    thread::scope(|scope| {
        let _stop_jobs = [StopOnDrop(stop_learning), StopOnDrop(stop_last_gate)];
        let scheduler = Scheduler {
            context,
            journal,
            on_event,
            pool: Pool::new(scope, context.budget.threads),
            stop_learning,
            stop_last_gate,
            actors,
            queue,
            progress_at_last_gate: context.budget.progress(trainer.counters.iterations),
            trainer: Some(trainer),
            hub: host.map(|host| Hub::start(scope, host)),
            data_left: context.data_iterations,
            is_reading: false,
            meter: Meter::new(),
            stage: Stage::Learning,
            next_save: Instant::now() + SAVE_INTERVAL,
            next_speed_report: Instant::now() + SPEED_INTERVAL,
        };
        scheduler.run(interrupt)
    })
}

impl<'run, 'a: 'run> Scheduler<'run, 'a> {
    fn run(mut self, interrupt: &AtomicBool) -> Result<(), TrainError> {
        self.stop_if_strong_enough();
        loop {
            let is_interrupted = interrupt.load(Relaxed);
            let is_time_for_last_gate = self.context.budget.seconds_left() <= self.kept_for_last_gate();
            self.stop_last_gate.fetch_or(is_interrupted, Relaxed);
            self.stop_learning.fetch_or(is_interrupted || is_time_for_last_gate, Relaxed);
            let is_winding_down = self.stop_learning.load(Relaxed);
            self.meet_workers();
            for notice in self.journal.notices.drain(..) {
                (self.on_event)(&Event::Notice(notice));
            }

            let wants_games = !is_winding_down && self.has_iterations_left();
            while wants_games && self.pool.free_cores() > 0 && self.start_next_job() {}
            let awaits_workers = wants_games && self.hub.is_some();
            if self.pool.is_idle() && !awaits_workers {
                if is_interrupted || !self.has_candidate() {
                    return self.save();
                }
                self.start_last_gate();
            }

            self.wait_for_a_job()?;
            if Instant::now() >= self.next_save {
                self.save()?;
            }
            if !is_winding_down && self.stage != Stage::Finishing && Instant::now() >= self.next_speed_report
            {
                self.next_speed_report = Instant::now() + SPEED_INTERVAL;
                (self.on_event)(&Event::Speed(self.meter.speed(self.actors.games_in_flight())));
            }
            (self.on_event)(&Event::Tick(self.stage));
        }
    }

    /// Offers the workers the newest weights, and takes what games of theirs there is room for.
    fn meet_workers(&mut self) {
        let Some(hub) = &mut self.hub else { return };
        hub.offer(self.journal.weights_version(), &self.journal.student().weights);
        let games = hub.games(self.queue.room());
        let simulations = games.iter().map(|game| game.simulations).sum();
        self.meter.add(Work { simulations, ..Work::default() });
        self.queue.add_finished(games);
        self.journal.notices.extend(hub.take_news());
    }

    fn has_iterations_left(&self) -> bool {
        self.journal.state.counters.iterations < self.context.budget.last_iteration
    }

    /// Whether there are weights that no gate has judged, and no turn is under way.
    fn has_candidate(&self) -> bool {
        let state = &self.journal.state;
        let has_new_weights = state.counters.iterations > state.gates.last_candidate;
        self.stage == Stage::Learning && (has_new_weights || self.journal.waiting.is_some())
    }

    /// Time for the longest duel, and half as many games on the ladder. Until a gate has played, self-play's games show what one costs.
    fn kept_for_last_gate(&self) -> f64 {
        let Context { settings, budget, .. } = self.context;
        let state = &self.journal.state;
        let game_seconds = state.gates.core_seconds_per_game.unwrap_or_else(|| {
            let effort = settings.gate.simulations as f64 / f64::from(settings.selfplay.simulations);
            effort * budget.core_seconds() / state.counters.games.max(1) as f64
        });
        budget.last_gate(3.0 * settings.gate.max_openings as f64 * game_seconds)
    }

    fn stop_if_strong_enough(&self) {
        if let Some(wanted) = self.context.until
            && let Some(best) = self.journal.state.gates.best_rating(self.context.game.name())
        {
            self.stop_learning.fetch_or(best.lower_bound() >= wanted, Relaxed);
        }
    }

    /// Says whether there was a job to start.
    fn start_next_job(&mut self) -> bool {
        let has_work = |trainer: &mut Trainer<'a>| trainer.steps_owed() > 0 || self.queue.has_complete();
        if let Some(trainer) = self.trainer.take_if(has_work) {
            self.start_training(trainer);
            return true;
        }
        let budget = &self.context.budget;
        let state = &self.journal.state;
        let since_last_gate = budget.progress(state.counters.iterations) - self.progress_at_last_gate;
        let threads = budget.gate_threads(self.context.plays_on_gpus());
        let can_open_gate = state.counters.steps > 0 && budget.can_open_gate(since_last_gate, threads);
        let is_gate_due = self.journal.waiting.is_some() || can_open_gate;
        if is_gate_due && self.has_candidate() && budget.has_room_for_turn(state.gate_core_seconds) {
            self.start_turn(Allowance { threads, seconds: budget.gate_turn(threads), is_last: false });
            return true;
        }
        if self.queue.is_full() {
            return false;
        }
        if self.data_left > 0 { self.start_reading() } else { self.start_playing() }
    }

    fn start_reading(&mut self) -> bool {
        let context = self.context;
        let number = self.queue.next_iteration();
        if self.is_reading || number >= context.budget.last_iteration {
            return false;
        }
        self.is_reading = true;
        self.pool.start(1, move || Ok(JobResult::Read(context.data.read(number, context.settings)?)));
        true
    }

    fn start_playing(&mut self) -> bool {
        let student = &self.journal.student().agent;
        let job = self.actors.next_job(student, &mut self.queue, self.context.budget.last_iteration);
        let Some(SelfPlayJob { mut actor, agent, tasks, games }) = job else { return false };
        let stop = self.stop_learning;
        self.pool.start(1, move || {
            let finished = actor.work(tasks, &agent, &|| stop.load(Relaxed))?;
            Ok(JobResult::Played { actor: Box::new(actor), games, finished })
        });
        true
    }

    fn start_training(&mut self, trainer: Trainer<'a>) {
        let context = self.context;
        // Steps left over from an interrupted iteration come before any new games.
        let shard = if trainer.steps_owed() == 0 { self.queue.take_complete() } else { None };
        let threads = self.learner_threads();
        let stop = self.stop_learning;
        self.pool.start(threads, move || {
            let trained = training_job::run(context, trainer, shard, threads, &|| stop.load(Relaxed))?;
            Ok(JobResult::Trained(Box::new(trained)))
        });
    }

    /// Enough to finish an iteration before self-play has the next. Any that are not free soon will be.
    fn learner_threads(&self) -> usize {
        let cores = self.context.budget.threads;
        let share = self.meter.learning_share() * cores as f64;
        let with_headroom = ((LEARNER_HEADROOM * share).ceil() as usize).min(cores / 2);
        let mut threads = with_headroom.max(share.round() as usize).max(1);
        // If more games are already waiting, training is the stage that is behind.
        if self.queue.has_complete() {
            threads = threads.max(self.pool.free_cores());
        }
        if self.context.devices.first().is_gpu() { threads.min(MAX_GPU_FEEDERS) } else { threads }
    }

    fn start_last_gate(&mut self) {
        let budget = &self.context.budget;
        // Stopping the stages may have used some of the time kept for this gate.
        let kept = self.kept_for_last_gate();
        let seconds = budget.seconds_left().clamp(kept / 2.0, kept);
        self.start_turn(Allowance { threads: budget.threads, seconds, is_last: true });
    }

    fn start_turn(&mut self, allowance: Allowance) {
        let candidate = Box::new(self.journal.take_candidate(allowance.is_last));
        let relay = self.hub.as_ref().filter(|hub| hub.has_workers()).map(|hub| &*hub.host.relay);
        let gate = candidate.gate(self.context, &self.journal.best, relay, allowance);
        if candidate.unstored_state.is_some() {
            self.progress_at_last_gate = self.context.budget.progress(candidate.iteration());
        }
        self.stage = if allowance.is_last { Stage::Finishing } else { Stage::Gating };

        let record = self.journal.state.gates.clone();
        let stop = if allowance.is_last { self.stop_last_gate } else { self.stop_learning };
        self.pool.start(allowance.threads, move || {
            let outcome = Box::new(gate.run(record, &|| stop.load(Relaxed)));
            Ok(JobResult::Gated { candidate, outcome })
        });
    }

    /// Takes in the result of a job, if one finishes within a tick.
    fn wait_for_a_job(&mut self) -> Result<(), TrainError> {
        let started = Instant::now();
        let result = self.pool.wait(TICK)?;
        if self.queue.is_full() {
            self.meter.add(Work { held_back: started.elapsed(), ..Work::default() });
        }
        match result {
            None => {}
            Some(JobResult::Played { actor, games, finished }) => {
                self.actors.give_back(*actor, games);
                self.meter.add(finished.work);
                self.queue.hand_in(finished.games, finished.reanalysed);
            }
            Some(JobResult::Read(shard)) => {
                self.is_reading = false;
                self.data_left -= 1;
                self.queue.add_data(shard);
            }
            Some(JobResult::Trained(trained)) => self.finish_training(*trained)?,
            Some(JobResult::Gated { candidate, outcome }) => self.finish_turn(*candidate, *outcome)?,
        }
        Ok(())
    }

    fn finish_turn(&mut self, candidate: Candidate, outcome: GateOutcome) -> Result<(), TrainError> {
        let is_last = self.stage == Stage::Finishing;
        if !is_last {
            self.stage = Stage::Learning;
        }
        self.next_save = Instant::now();
        if let Some(metrics) = self.journal.record_turn(candidate, outcome, is_last)? {
            (self.on_event)(&Event::Gate(Box::new(metrics)));
        }
        self.stop_if_strong_enough();
        Ok(())
    }

    fn finish_training(&mut self, trained: Trained<'a>) -> Result<(), TrainError> {
        self.journal.state.counters = trained.trainer.counters;
        self.journal.newest = trained.snapshot;
        self.trainer = Some(trained.trainer);
        self.meter.add(trained.work);
        self.queue.add_to_reanalyse(trained.to_reanalyse);
        let Some(mut metrics) = trained.metrics else { return Ok(()) };
        metrics.speed = Some(self.meter.speed(self.actors.games_in_flight()));
        if let Some(hub) = &mut self.hub {
            hub.confirm(&trained.stored_ids);
            metrics.dropped_games = hub.take_dropped();
        }
        self.journal.record_iteration(&mut metrics)?;
        (self.on_event)(&Event::Iteration(metrics));
        Ok(())
    }

    /// Saves, unless a job has the trainer; then the save stays due.
    fn save(&mut self) -> Result<(), TrainError> {
        let Some(trainer) = &self.trainer else { return Ok(()) };
        self.next_save = Instant::now() + SAVE_INTERVAL;
        self.journal.save(trainer)
    }
}
