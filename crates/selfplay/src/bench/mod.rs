//! The speed of each stage of training on its own.

pub(crate) mod forward;
mod intake;
mod mock_gpu;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use vibria_model::{Architecture, Checkpoint, Encode, SparseNet, SparseShape, SparseWeights, Widths};
use vibria_net::{Device, Devices};
use vibria_players::Playable;

pub use self::intake::{IntakeRates, bench_intake};
use self::mock_gpu::MockGpu;
use crate::engine::Engine;
use crate::play::{InlineLane, Lane, Source, Task};
use crate::replay::{Example, ReplayGame};
use crate::run::untrained;
use crate::seeds::{self, Purpose};
use crate::settings::Settings;
use crate::shard::{Shard, StoredGame};
use crate::speed::Work;
use crate::state::Counters;
use crate::trainer::Trainer;
use crate::{Overrides, Speed, TrainError};

/// What to measure.
#[derive(Clone, Debug)]
pub struct BenchOptions {
    /// Changes to the settings that a new run would have.
    pub overrides: Overrides,
    /// As for a run.
    pub devices: Devices,
    /// The most threads for self-play.
    pub threads: usize,
    /// How long to measure self-play. The bare net gets half as long, and learning a third.
    pub time: Duration,
    /// Replaces the net by one that only sleeps as a GPU would, to find how fast the cores can feed one.
    pub mock_gpu: bool,
}

impl BenchOptions {
    /// One thread on the CPU, with the default settings.
    pub fn new(time: Duration) -> Self {
        Self {
            overrides: Overrides::default(),
            devices: Device::CPU.into(),
            threads: 1,
            time,
            mock_gpu: false,
        }
    }
}

/// Work done each second.
#[derive(Clone, Copy, Debug)]
pub struct Rates {
    /// The net measured.
    pub architecture: Architecture,
    /// Whether it computed in bf16.
    pub is_bf16: bool,
    /// The positions in a full batch; 1 for a sparse net.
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
pub fn bench<G: Playable>(options: &BenchOptions) -> Result<Rates, TrainError> {
    let BenchOptions { overrides, devices, time, mock_gpu, .. } = options;
    let (settings, _) = Settings::for_new_run(G::NAME, overrides, *mock_gpu || devices.first().is_gpu())?;
    let checkpoint = untrained::<G>(&settings);
    let engine = match mock_gpu {
        true => Engine::Resnet(vec![Arc::new(MockGpu::new())]),
        false => Engine::new::<G>(&checkpoint.weights, devices, settings.net.precision)?,
    };
    let threads = engine.lane_count(&settings, devices, options.threads).min(options.threads.max(1));
    let (selfplay, mut games) = play::<G>(&engine, &settings, threads, *time)?;
    if games.iter().map(StoredGame::sample_count).sum::<u64>() < 1000 {
        games = quick_games::<G>(&settings);
    }
    let batch_size = if matches!(engine, Engine::Resnet(_)) { settings.batching.batch_size } else { 1 };
    let architecture = settings.net.architecture();
    Ok(Rates {
        architecture,
        is_bf16: matches!(architecture, Architecture::Resnet(_))
            && settings.net.precision.is_bf16(devices.first()),
        batch_size,
        threads,
        selfplay,
        forward: forward::rate(&engine, &examples::<G>(&games), batch_size, threads, *time / 2)?,
        samples: (!mock_gpu)
            .then(|| learn::<G>(settings, &checkpoint, games, devices.first(), *time / 3))
            .transpose()?,
    })
}

/// Runs `job` on each of `count` threads, telling it which it is.
fn on_threads<T: Send>(
    count: usize,
    job: impl Fn(usize) -> Result<T, TrainError> + Sync,
) -> Result<Vec<T>, TrainError> {
    thread::scope(|scope| {
        let job = &job;
        let workers: Vec<_> = (0..count).map(|number| scope.spawn(move || job(number))).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

/// Self-play's speed, and as many of its games as a window would hold.
fn play<G: Playable>(
    engine: &Engine,
    settings: &Settings,
    threads: usize,
    time: Duration,
) -> Result<(Speed, Vec<StoredGame>), TrainError> {
    let next_id = AtomicU64::new(0);
    let played = on_threads(threads, |number| {
        let mut lane = Lane::<G>::new(Source::Student, number, engine, settings);
        let mut take_turn = || {
            let tasks = (0..lane.appetite(threads))
                .map(|_| Task::Play(next_id.fetch_add(1, Relaxed), Source::Student));
            lane.work(tasks.collect(), engine, &|| false)
        };
        // A device's first batches are slow.
        let warming = Instant::now();
        while take_turn()?.work.batches > 0 && warming.elapsed() < time / 5 {}
        let started = Instant::now();
        let mut work = Work::default();
        let mut games = Vec::new();
        let mut positions = 0;
        while started.elapsed() < time {
            let harvest = take_turn()?;
            work += harvest.work;
            positions += harvest.games.iter().map(StoredGame::sample_count).sum::<u64>();
            if positions <= settings.replay.most_positions / threads as u64 {
                games.extend(harvest.games);
            }
        }
        Ok((work, lane.unfinished(), games))
    })?;
    let mut total = Work::default();
    let mut in_flight = 0;
    let mut all_games = Vec::new();
    for (work, unfinished, games) in played {
        total += work;
        in_flight += unfinished;
        all_games.extend(games);
    }
    Ok((total.speed(total.playing / threads as u32, in_flight), all_games))
}

/// Games for when a slow net has finished too few.
pub(crate) fn quick_games<G: Encode>(settings: &Settings) -> Vec<StoredGame> {
    let shape = SparseShape::new::<G>(Widths::default());
    let weights = SparseWeights::random(shape, &mut seeds::random(settings.seed, Purpose::Weights, 0));
    let mut settings = settings.clone();
    settings.selfplay.simulations = 8;
    settings.selfplay.full_search_share = 1.0;
    settings.selfplay.resign_share = 0.0;
    let tasks = (0..16).map(|id| Task::Play(id, Source::Student));
    InlineLane::<G>::new(&settings, &Arc::new(SparseNet::new(&weights))).work(tasks, &|| false).games
}

/// The samples of the first few games.
pub(crate) fn examples<G: Encode>(games: &[StoredGame]) -> Vec<Example<G>> {
    let mut examples = Vec::new();
    for stored in games.iter().filter(|game| game.sample_count() > 0).take(16) {
        let game = ReplayGame::<G>::new(stored, 0.8).expect("self-play's moves are legal");
        for sample in 0..stored.sample_count() as usize {
            let mut example = Example::new();
            game.rebuild(sample, |_| 0, &mut example);
            examples.push(example);
        }
    }
    examples
}

fn learn<G: Encode>(
    mut settings: Settings,
    from: &Checkpoint,
    games: Vec<StoredGame>,
    device: Device,
    time: Duration,
) -> Result<f64, TrainError> {
    settings.replay.least_positions = 1;
    settings.replay.recent_share = 1.0;
    settings.training.reuse = 1e9;
    let mut trainer = Trainer::<G>::new(&settings, from, Counters::default(), device)?;
    trainer
        .take_in(&Shard { game: G::NAME.into(), games, refreshed: Vec::new() })
        .map_err(TrainError::Worker)?;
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
