//! The speed of each stage of training on its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use vibria_model::{Checkpoint, InputKind, NetSpec};
use vibria_net::{Device, Devices, Precision};
use vibria_players::GameHandle;
use vibria_selfplay::actor::{Actor, Source, Task};
use vibria_selfplay::machine::{Feeding, Resources, Samples, quick_games};
use vibria_selfplay::settings::{Overrides, Settings};
use vibria_selfplay::{Agent, Counters, Origin, TrainError, Trainer, Work, on_threads, untrained};
use vibria_storage::run::{Shard, Speed, StoredGame};

use super::forward;
use super::mock_gpu::MockGpu;

/// Fewer than this are too few to measure learning on.
const MIN_SAMPLES: u64 = 1000;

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
    pub precision: Precision,
    pub devices: Devices,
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
    let has_gpu = options.mock_gpu || options.devices.first().is_gpu();
    let (settings, _) = Settings::for_new_run(game.name(), &options.overrides, has_gpu)?;
    settings.selfplay.start(game.rules())?;
    let devices = &options.devices.for_net(settings.net.architecture.input_kind());
    let checkpoint = untrained(game, &settings);
    let agent = if options.mock_gpu {
        Agent::Batched(vec![Arc::new(MockGpu::new(game.encodings().newest(InputKind::Planes)))])
    } else {
        Agent::new(game, &checkpoint.weights, devices, settings.net.precision)?
    };
    let resources = Resources::new(options.threads, options.mock_gpu || devices.are_gpus());
    let mut feeding = Feeding::plan(game, &settings, &agent, resources)?;
    feeding.actors = feeding.actors.min(options.threads);
    let threads = feeding.actors;

    let (selfplay, mut games) = play(game, &settings, &agent, feeding, options.time)?;
    if games.iter().map(StoredGame::sample_count).sum::<u64>() < MIN_SAMPLES {
        games = quick_games(game, &settings)?;
    }
    let batch_size = feeding.batch_size.unwrap_or(1);
    let forward =
        forward::evaluation_rate(&agent, &Samples::new(game, &games), batch_size, threads, options.time / 2)?;
    let net = settings.net.spec();
    let precision = if feeding.batch_size.is_some() {
        settings.net.precision.on(devices.first())
    } else {
        Precision::F32
    };
    let mut samples = None;
    if !options.mock_gpu {
        samples = Some(learn(game, settings, &checkpoint, games, devices.first(), options.time / 3)?);
    }
    Ok(Rates { net, precision, devices: devices.clone(), batch_size, threads, selfplay, forward, samples })
}

/// Self-play's speed, and as many of its games as a replay buffer would hold.
pub(super) fn play(
    game: GameHandle,
    settings: &Settings,
    agent: &Agent,
    feeding: Feeding,
    time: Duration,
) -> Result<(Speed, Vec<StoredGame>), TrainError> {
    let threads = feeding.actors;
    let next_id = AtomicU64::new(0);
    let new_task = |_| Task::Play(next_id.fetch_add(1, Relaxed), Source::Student);
    let played = on_threads(threads, |number| {
        let mut actor = Actor::new(game, settings, feeding, Source::Student, number);
        let take_turn = |actor: &mut Actor<'_>| {
            actor.work((0..actor.tasks_wanted()).map(new_task).collect(), agent, &|| false)
        };
        // A device's first batches are slow, and openings are quicker to search than the rest of a game.
        let warming = Instant::now();
        while take_turn(&mut actor)?.work.batches > 0 {
            let limit = if actor.is_staggering() { time * 2 } else { time / 5 };
            if warming.elapsed() >= limit {
                break;
            }
        }
        let started = Instant::now();
        let mut work = Work::default();
        let mut games = Vec::new();
        let mut positions = 0;
        while started.elapsed() < time {
            let finished = take_turn(&mut actor)?;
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
    let shard = Shard { games, ..Shard::default() };
    trainer.on_threads(1, |trainer| trainer.take_in(&shard, Origin::SelfPlay)).map_err(TrainError::Worker)?;
    // The first round is a warm-up.
    let mut rate = 0.0;
    for time in [time / 5, time] {
        let started = Instant::now();
        let first_step = trainer.counters.steps;
        trainer.on_threads(1, |trainer| trainer.catch_up(1.0, &|| started.elapsed() >= time))?;
        let samples = (trainer.counters.steps - first_step) * settings.training.batch_size as u64;
        rate = samples as f64 / started.elapsed().as_secs_f64();
    }
    Ok(rate)
}
