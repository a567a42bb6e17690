//! A machine that plays for a run elsewhere. It keeps nothing on disk.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use crate::relay::{Address, RETRY, RelayError};
use vibria_model::Checkpoint;
use vibria_net::{Device, Devices, set_threads};
use vibria_players::GameHandle;

use super::gating;
use super::link::Link;
use super::message::{Briefing, WeightsVersion};
use crate::actor::{Actor, Source, Task};
use crate::agent::Agent;
use crate::error::TrainError;
use crate::settings::Settings;
use crate::threads::{ShouldStop, StopOnDrop, sleep};

const REPORT_INTERVAL: Duration = Duration::from_secs(10);

/// Where to work, and with what.
#[derive(Clone, Debug)]
pub struct WorkerOptions {
    /// The run.
    pub address: Address,
    /// The cores to keep busy.
    pub threads: usize,
    /// A resnet plays on all of these.
    pub devices: Devices,
}

impl WorkerOptions {
    /// One thread on the CPU.
    pub fn new(address: Address) -> Self {
        Self { address, threads: 1, devices: Device::CPU.into() }
    }
}

/// News from a worker.
#[derive(Clone, Debug)]
pub enum WorkerEvent {
    /// The server or the run cannot be reached, or the queue is full. Sent at each try.
    Waiting(String),
    /// Sent every ten seconds while it has a run.
    Progress {
        /// The games that the server has acknowledged.
        games: u64,
        /// That of the weights in use.
        iteration: u64,
    },
}

type Listener<'a> = &'a (dyn Fn(WorkerEvent) + Sync);

/// A worker that has found its run.
pub struct Worker {
    options: WorkerOptions,
    link: Link,
    revision: String,
    first: (Briefing, Vec<u8>),
}

impl Worker {
    /// Waits for the server and the run. Gives none if it is stopped first.
    pub fn join(
        options: WorkerOptions,
        should_stop: ShouldStop<'_>,
        on_event: Listener<'_>,
    ) -> Result<Option<Self>, TrainError> {
        let on_trouble = |error: RelayError| on_event(WorkerEvent::Waiting(error.to_string()));
        let link = loop {
            match Link::connect(&options.address) {
                Ok(link) => break link,
                Err(error @ RelayError::Unavailable(_)) => on_trouble(error),
                Err(error) => return Err(error.into()),
            }
            if !sleep(RETRY, should_stop) {
                return Ok(None);
            }
        };
        let mut revision = String::new();
        let first = link.next_briefing(&mut revision, should_stop, &on_trouble)?;
        Ok(first.map(|first| Self { options, link, revision, first }))
    }

    /// The name of the run's game.
    pub fn game(&self) -> &str {
        &self.first.0.game
    }

    /// Plays until it is stopped, and gives the number of games that the server acknowledged.
    pub fn work(
        self,
        game: GameHandle,
        should_stop: ShouldStop<'_>,
        on_event: Listener<'_>,
    ) -> Result<u64, TrainError> {
        let Self { options, link, mut revision, first } = self;
        set_threads(1);
        let mut next = Some(first);
        while let Some((briefing, weights)) = next {
            let settings = Settings::of_trainer(game.name(), &briefing.settings)?;
            let playing = Mutex::new((briefing.version, agent(game, &weights, &settings, &options.devices)?));
            let is_over = AtomicBool::new(false);
            let options = &options;
            let link = &link;
            let session =
                Session { game, options, link, briefing, settings, playing, is_over, should_stop, on_event };
            next = session.run(&mut revision)?;
        }
        Ok(link.acknowledged())
    }
}

fn agent(
    game: GameHandle,
    weights: &[u8],
    settings: &Settings,
    devices: &Devices,
) -> Result<Agent, TrainError> {
    let refused = |cause| RelayError::Refused(format!("cannot use the trainer's net: {cause}"));
    let weights = Checkpoint::from_bytes(weights, &game.encodings())
        .map_err(|error| refused(error.to_string()))?
        .weights;
    if weights.spec() != settings.net.spec() {
        return Err(refused("it does not fit the run's settings".into()).into());
    }
    Agent::new(game, &weights, devices, settings.net.precision)
}

/// Work under one run's unchanged settings.
struct Session<'a> {
    game: GameHandle,
    options: &'a WorkerOptions,
    link: &'a Link,
    briefing: Briefing,
    settings: Settings,
    playing: Mutex<(WeightsVersion, Agent)>,
    is_over: AtomicBool,
    should_stop: ShouldStop<'a>,
    on_event: Listener<'a>,
}

impl Session<'_> {
    /// Gives the briefing that ended it, if one did.
    fn run(&self, revision: &mut String) -> Result<Option<(Briefing, Vec<u8>)>, TrainError> {
        let WorkerOptions { devices, threads, .. } = self.options;
        let actors = self.playing().1.actor_count(&self.settings, devices, *threads);
        thread::scope(|scope| {
            let ending = StopOnDrop(&self.is_over);
            let players: Vec<_> =
                (0..actors).map(|number| scope.spawn(move || self.play(number, actors))).collect();
            scope.spawn(|| {
                gating::help(self.game, &*self.link.relay, &self.settings, devices, *threads, &|| {
                    self.has_ended()
                })
            });
            scope.spawn(|| self.report());
            let next = self.follow_trainer(revision);
            drop(ending);
            for player in players {
                player.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            }
            next
        })
    }

    fn has_ended(&self) -> bool {
        self.is_over.load(Relaxed) || (self.should_stop)()
    }

    fn playing(&self) -> (WeightsVersion, Agent) {
        self.playing.lock().expect("no holder panics").clone()
    }

    fn complain(&self, error: RelayError) {
        (self.on_event)(WorkerEvent::Waiting(error.to_string()));
    }

    fn follow_trainer(&self, revision: &mut String) -> Result<Option<(Briefing, Vec<u8>)>, TrainError> {
        while let Some((briefing, weights)) =
            self.link.next_briefing(revision, &|| self.has_ended(), &|error| self.complain(error))?
        {
            if briefing.settings != self.briefing.settings
                || briefing.version.run != self.briefing.version.run
            {
                return Ok(Some((briefing, weights)));
            }
            let agent = agent(self.game, &weights, &self.settings, &self.options.devices)?;
            *self.playing.lock().expect("no holder panics") = (briefing.version, agent);
            if self.has_ended() {
                break;
            }
        }
        Ok(None)
    }

    fn play(&self, number: usize, actors: usize) -> Result<(), TrainError> {
        // The session ends when any of its actors does, by a panic too.
        let _ending = StopOnDrop(&self.is_over);
        let has_ended = || self.has_ended();
        let mut actor = Actor::new(self.game, &self.settings, &self.playing().1, Source::Student, number);
        while !has_ended() {
            let (version, agent) = self.playing();
            let tasks =
                (0..actor.tasks_wanted(actors)).map(|_| Task::Play(self.link.new_id(), Source::Student));
            let games = actor.work(tasks.collect(), &agent, &has_ended)?.games;
            self.link.deliver(self.game.name(), version, games, &has_ended, &|error| self.complain(error));
        }
        Ok(())
    }

    fn report(&self) {
        let mut due = Instant::now();
        while sleep(due.saturating_duration_since(Instant::now()), &|| self.has_ended()) {
            let games = self.link.acknowledged();
            let iteration = self.playing().0.iteration;
            (self.on_event)(WorkerEvent::Progress { games, iteration });
            due = Instant::now() + REPORT_INTERVAL;
        }
    }
}
