//! A machine that plays for a run elsewhere. It keeps nothing on disk.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use crate::relay::{Address, Letter, RETRY, RelayError};
use crossbeam_channel::Sender;
use vibria_model::Checkpoint;
use vibria_net::{Device, Devices, set_threads};
use vibria_players::GameHandle;

use super::link::Link;
use super::message::{Briefing, PlayedGame, WeightsVersion};
use super::{courier, gating};
use crate::actor::{Actor, Source, Task};
use crate::agent::Agent;
use crate::error::TrainError;
use crate::machine::{Feeding, MemoryPlan, Resources, prove_gpus};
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
    /// Whether each GPU must first show that it computes what the CPU does.
    pub proves_gpus: bool,
    /// The bytes of memory that it may take.
    pub memory: u64,
}

impl WorkerOptions {
    /// One thread on the CPU.
    pub fn new(address: Address) -> Self {
        Self { address, threads: 1, devices: Device::CPU.into(), proves_gpus: true, memory: u64::MAX }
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

/// Two connections, so that no game's acknowledgement queues behind a net.
struct Links {
    games: Link,
    nets: Link,
}

impl Links {
    fn connect(address: &Address) -> Result<Self, RelayError> {
        Ok(Self { games: Link::connect(address)?, nets: Link::connect(address)? })
    }
}

/// A worker that has found its run.
pub struct Worker {
    options: WorkerOptions,
    links: Links,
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
        let links = loop {
            match Links::connect(&options.address) {
                Ok(links) => break links,
                Err(error @ RelayError::Unavailable(_)) => on_trouble(error),
                Err(error) => return Err(error.into()),
            }
            if !sleep(RETRY, should_stop) {
                return Ok(None);
            }
        };
        let mut revision = String::new();
        let first = links.nets.next_briefing(&mut revision, should_stop, &on_trouble)?;
        Ok(first.map(|first| Self { options, links, revision, first }))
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
        let Self { options, links, mut revision, first } = self;
        set_threads(1);
        let mut next = Some(first);
        while let Some((briefing, weights)) = next {
            let settings = Settings::of_trainer(game.name(), &briefing.settings)?;
            settings.selfplay.start(game.rules())?;
            let first_agent = agent(game, &weights, &settings, &options.devices)?;
            let feeding = plan(game, &settings, &first_agent, &options)?;
            let playing = Mutex::new((briefing.version, first_agent));
            let is_over = AtomicBool::new(false);
            let options = &options;
            let links = &links;
            let session = Session {
                game,
                options,
                links,
                briefing,
                settings,
                feeding,
                playing,
                is_over,
                should_stop,
                on_event,
            };
            next = session.run(&mut revision)?;
        }
        Ok(links.games.acknowledged())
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

fn plan(
    game: GameHandle,
    settings: &Settings,
    agent: &Agent,
    options: &WorkerOptions,
) -> Result<Feeding, TrainError> {
    if options.proves_gpus && matches!(agent, Agent::Batched(_)) {
        prove_gpus(game, settings, &options.devices)?;
    }
    let resources = Resources {
        threads: options.threads,
        has_gpus: options.devices.are_gpus(),
        cache_megabytes: MemoryPlan::of_spare(settings, options.memory).cache_megabytes,
    };
    Feeding::plan(game, settings, agent, resources)
}

/// Work under one run's unchanged settings.
struct Session<'a> {
    game: GameHandle,
    options: &'a WorkerOptions,
    links: &'a Links,
    briefing: Briefing,
    settings: Settings,
    feeding: Feeding,
    playing: Mutex<(WeightsVersion, Agent)>,
    is_over: AtomicBool,
    should_stop: ShouldStop<'a>,
    on_event: Listener<'a>,
}

impl Session<'_> {
    /// Gives the briefing that ended it, if one did.
    fn run(&self, revision: &mut String) -> Result<Option<(Briefing, Vec<u8>)>, TrainError> {
        let WorkerOptions { devices, threads, .. } = self.options;
        let (outbox, letters) = courier::channel();
        thread::scope(|scope| {
            let ending = StopOnDrop(&self.is_over);
            let mut players = Vec::new();
            for (number, outbox) in vec![outbox; self.feeding.actors].into_iter().enumerate() {
                players.push(scope.spawn(move || self.play(number, &outbox)));
            }
            scope.spawn(|| {
                courier::carry(&self.links.games, &letters, &|| self.has_ended(), &|error| {
                    self.complain(error)
                });
            });
            scope.spawn(|| {
                gating::help(self.game, &*self.links.nets.relay, &self.settings, devices, *threads, &|| {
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
            self.links.nets.next_briefing(revision, &|| self.has_ended(), &|error| self.complain(error))?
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

    fn play(&self, number: usize, outbox: &Sender<Letter>) -> Result<(), TrainError> {
        // The session ends when any of its actors does, by a panic too.
        let _ending = StopOnDrop(&self.is_over);
        let has_ended = || self.has_ended();
        let mut actor = Actor::new(self.game, &self.settings, self.feeding, Source::Student, number);
        while !has_ended() {
            let (version, agent) = self.playing();
            let tasks =
                (0..actor.tasks_wanted()).map(|_| Task::Play(self.links.games.new_id(), Source::Student));
            for record in actor.work(tasks.collect(), &agent, &has_ended)?.games {
                let letter = PlayedGame { game: self.game.name().into(), version, record }.letter();
                outbox.send(letter).expect("the courier outlives the actors");
            }
        }
        Ok(())
    }

    fn report(&self) {
        let mut due = Instant::now();
        while sleep(due.saturating_duration_since(Instant::now()), &|| self.has_ended()) {
            let games = self.links.games.acknowledged();
            let iteration = self.playing().0.iteration;
            (self.on_event)(WorkerEvent::Progress { games, iteration });
            due = Instant::now() + REPORT_INTERVAL;
        }
    }
}
