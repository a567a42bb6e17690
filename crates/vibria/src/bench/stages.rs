//! The speed of each stage of training on its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use vibria_model::nnue::Nnue;
use vibria_model::{Checkpoint, Encoding, InputKind, Inputs, NetSize, NetSpec};
use vibria_net::{Batch, Device, Devices, Targets};
use vibria_players::GameHandle;
use vibria_selfplay::actor::{Actor, Source, Task};
use vibria_selfplay::replay::ReplayGame;
use vibria_selfplay::settings::{Overrides, Settings};
use vibria_selfplay::{Agent, Counters, Origin, TrainError, Trainer, Work, on_threads, untrained};
use vibria_storage::run::{Shard, Speed, StoredGame};

use super::forward;
use super::mock_gpu::MockGpu;

/// Fewer than this are too few to measure learning on.
const MIN_SAMPLES: u64 = 1000;
const SAMPLED_GAMES: usize = 16;
const QUICK_SIMULATIONS: u32 = 8;

pub(super) struct BenchOptions {
    /// Changes to the settings that a new run would have.
    pub overrides: Overrides,
    pub devices: Devices,
    /// The most threads for self-play.
    pub threads: usize,
    /// How long to measure self-play. The bare net gets half as long, and learning a third.
    pub time: Duration,
    pub mock_gpu: bool,
}

/// Work done each second.
pub(super) struct Rates {
    pub net: NetSpec,
    pub is_bf16: bool,
    /// The positions in a full batch; 1 for an inline net.
    pub batch_size: usize,
    /// The threads that played.
    pub threads: usize,
    /// Real self-play with an untrained net.
    pub selfplay: Speed,
    /// The net alone, on positions already encoded, with the same threads, devices and batch size.
    pub forward: f64,
    /// Samples encoded and learned from, on one thread. Not measured for a mock GPU.
    pub samples: Option<f64>,
}

/// Measures self-play, the bare net and learning, one after another.
pub(super) fn measure(game: GameHandle, options: &BenchOptions) -> Result<Rates, TrainError> {
    let devices = &options.devices;
    let has_gpu = options.mock_gpu || devices.first().is_gpu();
    let (settings, _) = Settings::for_new_run(game.name(), &options.overrides, has_gpu)?;
    let checkpoint = untrained(game, &settings);
    let agent = if options.mock_gpu {
        Agent::Batched(vec![Arc::new(MockGpu::new(game.encodings().newest(InputKind::Planes)))])
    } else {
        Agent::new(game, &checkpoint.weights, devices, settings.net.precision)?
    };
    let is_batched = matches!(agent, Agent::Batched(_));
    let threads = agent.actor_count(&settings, devices, options.threads).min(options.threads);

    let (selfplay, mut games) = play(game, &settings, &agent, threads, options.time)?;
    if games.iter().map(StoredGame::sample_count).sum::<u64>() < MIN_SAMPLES {
        games = quick_games(game, &settings)?;
    }
    let batch_size = if is_batched { settings.batching.batch_size } else { 1 };
    let forward =
        forward::evaluation_rate(&agent, &Samples::new(game, &games), batch_size, threads, options.time / 2)?;
    let net = settings.net.spec();
    let is_bf16 = is_batched && settings.net.precision.is_bf16(devices.first());
    let mut samples = None;
    if !options.mock_gpu {
        samples = Some(learn(game, settings, &checkpoint, games, devices.first(), options.time / 3)?);
    }
    Ok(Rates { net, is_bf16, batch_size, threads, selfplay, forward, samples })
}

/// Self-play's speed, and as many of its games as a replay buffer would hold.
pub(super) fn play(
    game: GameHandle,
    settings: &Settings,
    agent: &Agent,
    threads: usize,
    time: Duration,
) -> Result<(Speed, Vec<StoredGame>), TrainError> {
    let next_id = AtomicU64::new(0);
    let new_task = |_| Task::Play(next_id.fetch_add(1, Relaxed), Source::Student);
    let played = on_threads(threads, |number| {
        let mut actor = Actor::new(game, settings, agent, Source::Student, number);
        let mut take_turn =
            || actor.work((0..actor.tasks_wanted(threads)).map(new_task).collect(), agent, &|| false);
        // A device's first batches are slow.
        let warming = Instant::now();
        while take_turn()?.work.batches > 0 && warming.elapsed() < time / 5 {}
        let started = Instant::now();
        let mut work = Work::default();
        let mut games = Vec::new();
        let mut positions = 0;
        while started.elapsed() < time {
            let finished = take_turn()?;
            work += finished.work;
            positions += finished.games.iter().map(StoredGame::sample_count).sum::<u64>();
            if positions <= settings.replay.max_positions / threads as u64 {
                games.extend(finished.games);
            }
        }
        Ok::<_, TrainError>((work, actor.unfinished(), games))
    });
    let mut total = Work::default();
    let mut in_flight = 0;
    let mut all_games = Vec::new();
    for result in played {
        let (work, unfinished, games) = result?;
        total += work;
        in_flight += unfinished;
        all_games.extend(games);
    }
    Ok((total.speed(total.playing / threads as u32, in_flight), all_games))
}

/// Games for when a slow net has finished too few.
pub(crate) fn quick_games(game: GameHandle, settings: &Settings) -> Result<Vec<StoredGame>, TrainError> {
    let mut settings = settings.clone();
    settings.net.architecture = &Nnue;
    settings.net.position_width = NetSize::default().position_width;
    settings.net.move_width = NetSize::default().move_width;
    settings.selfplay.simulations = QUICK_SIMULATIONS;
    settings.selfplay.full_search_share = 1.0;
    settings.selfplay.resign_share = 0.0;
    let agent =
        Agent::new(game, &untrained(game, &settings).weights, &Device::CPU.into(), settings.net.precision)?;
    let tasks = (0..SAMPLED_GAMES as u64).map(|id| Task::Play(id, Source::Student)).collect();
    Ok(Actor::new(game, &settings, &agent, Source::Student, 0).work(tasks, &agent, &|| false)?.games)
}

/// The samples of a few games, ready to encode.
pub(crate) struct Samples {
    games: Vec<ReplayGame>,
    /// For each, the index of its game and its index there.
    places: Vec<(usize, usize)>,
}

impl Samples {
    pub fn new(game: GameHandle, stored: &[StoredGame]) -> Self {
        let mut games = Vec::new();
        let mut places = Vec::new();
        for stored in stored.iter().filter(|stored| stored.sample_count() > 0).take(SAMPLED_GAMES) {
            let replayed = ReplayGame::new(game, stored, 0.8).expect("self-play's moves are legal");
            places.extend((0..replayed.sample_count()).map(|sample| (games.len(), sample)));
            games.push(replayed);
        }
        Self { games, places }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn batch(&self, encoding: Encoding, indices: impl Iterator<Item = usize>) -> Batch {
        let mut inputs = Inputs::new(encoding);
        let mut targets = Targets::default();
        for index in indices {
            let (game, sample) = self.places[index];
            self.games[game].add_sample(sample, true, &mut |_| 0, &mut inputs, &mut targets);
        }
        Batch::new(inputs, targets)
    }
}

fn learn(
    game: GameHandle,
    mut settings: Settings,
    from: &Checkpoint,
    games: Vec<StoredGame>,
    device: Device,
    time: Duration,
) -> Result<f64, TrainError> {
    settings.replay.min_positions = 1;
    settings.replay.recent_share = 1.0;
    settings.training.reuse = 1e9;
    let mut trainer = Trainer::new(game, &settings, from, Counters::default(), device)?;
    trainer.take_in(&Shard { games, ..Shard::default() }, Origin::SelfPlay).map_err(TrainError::Worker)?;
    // The first round is a warm-up.
    let mut rate = 0.0;
    for time in [time / 5, time] {
        let started = Instant::now();
        let first_step = trainer.counters.steps;
        trainer.catch_up(1.0, 1, &|| started.elapsed() >= time)?;
        let samples = (trainer.counters.steps - first_step) * settings.training.batch_size as u64;
        rate = samples as f64 / started.elapsed().as_secs_f64();
    }
    Ok(rate)
}
