//! Gives each free core the job that is most behind: learning, then the gate, then self-play.
//!
//! With one thread that order makes the stages take turns, so the weights do not depend on timing.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use rand::seq::IndexedRandom;
use vibria_players::{Contender, Limits, Playable};

use super::aids::Aids;
use super::journal::{Candidate, Journal};
use super::lanes::{Lanes, Shift};
use super::lesson::{Learned, Lesson};
use super::pool::Pool;
use super::queue::GameQueue;
use crate::gate::{Gate, GateOutcome};
use crate::play::{Harvest, Lane};
use crate::remote::{Host, Hub};
use crate::seeds::{self, Purpose};
use crate::speed::{Meter, Work};
use crate::trainer::Trainer;
use crate::{Event, Stage, TrainError};

const TICK: Duration = Duration::from_millis(50);
const SAVE_INTERVAL: Duration = Duration::from_secs(30);
const SPEED_INTERVAL: Duration = Duration::from_secs(1);
/// Learning on a GPU needs cores only to encode its batches.
const MAX_GPU_FEEDERS: usize = 4;

enum Done<'a, G: Playable> {
    Played(Box<(Lane<'a, G>, usize, Harvest)>),
    Learned(Box<Learned<'a, G>>),
    Gated { candidate: Box<Candidate>, outcome: Option<GateOutcome>, core_seconds: f64 },
}

/// Tells running jobs to give up.
#[derive(Default)]
struct Signals {
    stop_learning: AtomicBool,
    stop_gating: AtomicBool,
}

/// Stops every job when dropped, so that no error or panic leaves the workers running.
struct StopOnDrop<'a>(&'a Signals);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.stop_learning.store(true, Relaxed);
        self.0.stop_gating.store(true, Relaxed);
    }
}

struct Coordinator<'run, 'a, G: Playable> {
    journal: &'run mut Journal<'a, G>,
    pool: Pool<'run, Done<'a, G>>,
    signals: &'run Signals,
    queue: GameQueue<'a>,
    lanes: Lanes<'a, G>,
    aids: &'a Aids<G>,
    hub: Option<Hub<'run, 'a>>,
    meter: Meter,
    /// None while a worker has it.
    trainer: Option<Trainer<'a, G>>,
    is_gating: bool,
    progress_at_last_gate: f64,
    next_save: Instant,
}

/// Runs until the budget is spent or `interrupt` is set, and saves.
pub(super) fn coordinate<'a, G: Playable>(
    journal: &mut Journal<'a, G>,
    trainer: Trainer<'a, G>,
    (queue, lanes): (GameQueue<'a>, Lanes<'a, G>),
    aids: &'a Aids<G>,
    remote: Option<(&Host<'a>, Vec<u64>)>,
    interrupt: &AtomicBool,
    on_event: &mut dyn FnMut(&Event),
) -> Result<(), TrainError> {
    let signals = Signals::default();
    thread::scope(|scope| {
        let _stop_jobs = StopOnDrop(&signals);
        let coordinator = Coordinator {
            pool: Pool::new(scope, journal.budget.threads),
            progress_at_last_gate: journal.budget.progress(trainer.counters.iterations),
            journal,
            signals: &signals,
            queue,
            lanes,
            aids,
            hub: remote.map(|(host, stored_ids)| Hub::start::<G>(scope, host, &stored_ids)),
            meter: Meter::new(),
            trainer: Some(trainer),
            is_gating: false,
            next_save: Instant::now() + SAVE_INTERVAL,
        };
        coordinator.run(interrupt, on_event)
    })
}

impl<'run, 'a: 'run, G: Playable> Coordinator<'run, 'a, G> {
    fn run(mut self, interrupt: &AtomicBool, on_event: &mut dyn FnMut(&Event)) -> Result<(), TrainError> {
        let budget = self.journal.budget;
        let mut is_finishing = false;
        let mut last_speed = Instant::now();
        loop {
            let interrupted = interrupt.load(Relaxed);
            let winding_down = interrupted || budget.is_time_for_last_gate();
            self.signals.stop_gating.fetch_or(interrupted, Relaxed);
            self.signals.stop_learning.fetch_or(winding_down, Relaxed);
            self.meet_workers();
            for notice in self.journal.notices.drain(..) {
                on_event(&Event::Notice(notice));
            }
            while !winding_down && self.pool.free_cores() > 0 && self.start_next_job() {}

            let awaits_workers = self.hub.is_some() && self.has_iterations_left() && !winding_down;
            if self.pool.is_idle() && !awaits_workers {
                if interrupted || !self.has_candidate() {
                    return self.save();
                }
                is_finishing = true;
                // Stopping the stages may have used some of the time kept for this gate.
                let kept = budget.longest_gate(budget.threads);
                self.start_gate(budget.threads, budget.seconds_left().clamp(kept / 2.0, kept));
            }
            let waiting_since = Instant::now();
            let done = self.pool.wait(TICK)?;
            if self.queue.is_full() {
                self.meter.add(Work { held_back: waiting_since.elapsed(), ..Work::default() });
            }
            if let Some(done) = done {
                self.finish_job(done)?.inspect(|event| on_event(event));
            }
            if Instant::now() >= self.next_save {
                self.save()?;
            }
            if !winding_down && !is_finishing && last_speed.elapsed() >= SPEED_INTERVAL {
                last_speed = Instant::now();
                on_event(&Event::Speed(self.meter.speed(self.lanes.games_in_flight())));
            }
            let stage = if self.is_gating { Stage::Gating } else { Stage::Learning };
            on_event(&Event::Tick(if is_finishing { Stage::Finishing } else { stage }));
        }
    }

    /// Offers the workers the newest weights, and takes what games of theirs there is room for.
    fn meet_workers(&mut self) {
        let Some(hub) = &mut self.hub else { return };
        hub.offer(self.journal.edition(), &self.journal.student().weights);
        let games = hub.games(self.queue.room());
        self.meter
            .add(Work { simulations: games.iter().map(|game| game.simulations).sum(), ..Work::default() });
        self.queue.add_finished(games);
        self.journal.notices.extend(hub.take_news());
    }

    fn has_iterations_left(&self) -> bool {
        self.journal.state.counters.iterations < self.journal.budget.last_iteration
    }

    fn start_next_job(&mut self) -> bool {
        let budget = self.journal.budget;
        let state = &self.journal.state;
        let has_iterations_left = self.has_iterations_left();
        let has_work = |trainer: &mut Trainer<'a, G>| trainer.steps_owed() > 0 || self.queue.has_complete();
        if let Some(trainer) = self.trainer.take_if(|trainer| has_iterations_left && has_work(trainer)) {
            self.start_learning(trainer);
            return true;
        }
        let since_last_gate = budget.progress(state.counters.iterations) - self.progress_at_last_gate;
        if has_iterations_left
            && self.has_candidate()
            && budget.has_room_for_gate(state.gate_core_seconds, since_last_gate)
        {
            self.start_gate(budget.gate_threads(), budget.longest_gate(budget.gate_threads()));
            return true;
        }
        has_iterations_left && !self.queue.is_full() && self.start_playing()
    }

    fn has_candidate(&self) -> bool {
        let counters = self.journal.state.counters;
        !self.is_gating && counters.iterations > self.journal.state.ladder.last_candidate
    }

    fn start_playing(&mut self) -> bool {
        let student = &self.journal.student().engine;
        let shift = self.lanes.next_shift(student, &mut self.queue, self.journal.budget.last_iteration);
        let Some(Shift { mut lane, engine, tasks, games }) = shift else { return false };
        let stop = &self.signals.stop_learning;
        self.pool.start(1, move || {
            let harvest = lane.work(tasks, &engine, &|| stop.load(Relaxed))?;
            Ok(Done::Played(Box::new((lane, games, harvest))))
        });
        true
    }

    fn start_learning(&mut self, trainer: Trainer<'a, G>) {
        let Journal { folder, settings, budget, devices, .. } = *self.journal;
        // Steps left over from an interrupted iteration come before any new games.
        let shard = (trainer.steps_owed() == 0).then(|| self.queue.take_complete()).flatten();
        // More games are already waiting, so learning is the stage that is behind.
        let mut threads = if self.queue.has_complete() { self.pool.free_cores() } else { 1 };
        if devices.first().is_gpu() {
            threads = threads.min(MAX_GPU_FEEDERS);
        }
        let lesson = Lesson {
            trainer,
            shard,
            tables: self.aids.tables.as_deref(),
            threads,
            folder,
            settings,
            budget,
            devices,
        };
        let stop = &self.signals.stop_learning;
        self.pool.start(threads, move || Ok(Done::Learned(Box::new(lesson.run(&|| stop.load(Relaxed))?))));
    }

    fn start_gate(&mut self, threads: usize, seconds: f64) {
        let Journal { settings, budget, .. } = *self.journal;
        let candidate = Box::new(self.journal.candidate());
        let limits = Limits::nodes(settings.gate.simulations);
        let nets = [&candidate.snapshot, &self.journal.best];
        let iteration = candidate.snapshot.counters.iterations;
        // Workers know only the random openings.
        let host = self
            .hub
            .as_ref()
            .filter(|hub| hub.has_workers() && self.aids.openings.is_empty())
            .map(|hub| hub.host);
        let gate = Gate::<G> {
            settings: &settings.gate,
            record: self.journal.state.ladder.clone(),
            iteration,
            candidate: Contender::net(nets[0].engine.gate_net(), limits),
            best: Contender::net(nets[1].engine.gate_net(), limits),
            workers: host.map(|host| (&*host.relay, nets.map(|net| net.checkpoint(settings)))),
            book: self
                .aids
                .openings
                .sample(
                    &mut seeds::random(settings.seed, Purpose::Gate, iteration),
                    settings.gate.most_openings,
                )
                .cloned()
                .collect(),
            seed: seeds::seed(settings.seed, Purpose::Gate, iteration),
            threads,
            seconds,
        };
        self.is_gating = true;
        self.progress_at_last_gate = budget.progress(iteration);
        let stop = &self.signals.stop_gating;
        self.pool.start(threads, move || {
            let started = Instant::now();
            let outcome = gate.run(&|| stop.load(Relaxed));
            let core_seconds = started.elapsed().as_secs_f64() * threads as f64;
            Ok(Done::Gated { candidate, outcome: (!stop.load(Relaxed)).then_some(outcome), core_seconds })
        });
    }

    fn finish_job(&mut self, done: Done<'a, G>) -> Result<Option<Event>, TrainError> {
        match done {
            Done::Played(played) => {
                let (lane, games, harvest) = *played;
                self.lanes.give_back(lane, games);
                self.meter.add(harvest.work);
                self.queue.hand_in(harvest.games, harvest.refreshed);
                Ok(None)
            }
            Done::Learned(learned) => {
                let Learned { trainer, snapshot, metrics, stored_ids, to_refresh, work } = *learned;
                self.journal.state.counters = trainer.counters;
                self.journal.newest = snapshot;
                self.trainer = Some(trainer);
                self.meter.add(work);
                self.queue.add_refreshes(to_refresh);
                let Some(mut metrics) = metrics else { return Ok(None) };
                metrics.speed = Some(self.meter.speed(self.lanes.games_in_flight()));
                if let Some(hub) = &mut self.hub {
                    hub.confirm(&stored_ids);
                    metrics.dropped_games = hub.take_dropped();
                }
                self.journal.record_iteration(&mut metrics)?;
                Ok(Some(Event::Iteration(metrics)))
            }
            Done::Gated { candidate, outcome, core_seconds } => {
                self.is_gating = false;
                self.journal.state.gate_core_seconds += core_seconds;
                self.next_save = Instant::now();
                outcome
                    .map(|outcome| self.journal.record_gate(*candidate, outcome).map(Event::Gate))
                    .transpose()
            }
        }
    }

    /// Saves, unless a worker has the trainer; then the save stays due.
    fn save(&mut self) -> Result<(), TrainError> {
        let Some(trainer) = &self.trainer else { return Ok(()) };
        self.next_save = Instant::now() + SAVE_INTERVAL;
        self.journal.save(trainer)
    }
}
