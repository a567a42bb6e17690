use std::hint::black_box;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::json;
use vibria_players::{Contender, GameTask, Limits, Playable, Turn};
use vibria_rules::{Game, History, perft};
use vibria_selfplay::{BatchingSpeed, BenchOptions, TrainOptions, bench_intake};

use crate::arguments::{DeviceArgument, SettingsArguments, ThreadsArgument, address, blame, parse_time};
use crate::units::compact;

const ALPHABETA_NODES_PER_MOVE: u64 = 20_000;
const PERFT_LEAVES_PER_ROUND: u64 = 1_000_000;

#[derive(Args)]
pub(crate) struct Bench {
    /// The game, by default that of --config, or else the first
    game: Option<String>,
    #[command(flatten)]
    settings: SettingsArguments,
    #[command(flatten)]
    threads: ThreadsArgument,
    #[command(flatten)]
    device: DeviceArgument,
    /// Replace the net by a GPU that only sleeps, to find how fast the cores can feed a real one
    #[arg(long, conflicts_with = "device")]
    mock_gpu: bool,
    /// Measure instead how many games a trainer takes in from simulated workers, through this NATS server
    #[arg(long, value_name = "URL", conflicts_with = "mock_gpu")]
    nats: Option<String>,
    /// How many workers to simulate
    #[arg(long, value_name = "N", default_value = "100", requires = "nats", value_parser = clap::value_parser!(u16).range(1..=1000))]
    workers: u16,
    /// How long to measure self-play; each other rate gets half as long or less
    #[arg(long, default_value = "5s", value_parser = parse_time)]
    time: Duration,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    game: &'static str,
    net: String,
    device: String,
    precision: &'static str,
    batch_size: usize,
    threads: usize,
    perft_nodes_per_s: f64,
    alphabeta_nodes_per_s: f64,
    selfplay_simulations_per_s: f64,
    selfplay_evaluations_per_s: Option<f64>,
    mean_batch_size: Option<f64>,
    forward_evaluations_per_s: f64,
    training_samples_per_s: Option<f64>,
}

impl Bench {
    pub fn game(&self) -> Result<Option<String>> {
        Ok(self.game.clone().or(self.settings.overrides()?.game().map(String::from)))
    }

    fn measure_intake<G: Playable>(&self, url: &str) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let mut options = TrainOptions::new(folder.path());
        options.overrides = self.settings.overrides()?;
        options.devices = self.device.devices()?;
        options.threads = self.threads.count();
        options.time = Some(self.time);
        options.overrides.add_assignment("--nats", "gate.work_share=0")?;
        let rates = bench_intake::<G>(&options, &address(url, "vibria-bench".as_ref())?, self.workers.into())
            .map_err(blame)?;
        let games = rates.games;
        let positions = rates.positions;
        let workers = self.workers;
        let report = if self.json {
            json!({"game": G::NAME, "workers": workers, "games_per_s": games, "positions_per_s": positions})
                .to_string()
        } else {
            format!(
                "{} games/s, or {} positions/s, from {workers} workers",
                compact(games),
                compact(positions)
            )
        };
        Ok(writeln!(io::stdout(), "{report}")?)
    }
}

impl GameTask for Bench {
    type Output = Result<()>;

    fn run<G: Playable>(self) -> Result<()> {
        if let Some(url) = &self.nats {
            return self.measure_intake::<G>(url);
        }
        let mut options = BenchOptions::new(self.time.max(Duration::from_millis(30)));
        options.overrides = self.settings.overrides()?;
        options.devices = self.device.devices()?;
        options.threads = self.threads.count();
        options.mock_gpu = self.mock_gpu;
        let rates = vibria_selfplay::bench::<G>(&options).map_err(blame)?;
        let batching = rates.selfplay.batching;
        let report = Report {
            game: G::NAME,
            net: if self.mock_gpu { "sleeping evaluator".into() } else { rates.architecture.to_string() },
            device: if self.mock_gpu { "a mock GPU".into() } else { options.devices.to_string() },
            precision: if rates.is_bf16 { "bf16" } else { "f32" },
            batch_size: rates.batch_size,
            threads: rates.threads,
            perft_nodes_per_s: perft_rate::<G>(options.time / 3).round(),
            alphabeta_nodes_per_s: alphabeta_rate::<G>(options.time / 3).round(),
            selfplay_simulations_per_s: rates.selfplay.simulations_per_s.round(),
            selfplay_evaluations_per_s: batching.map(|speed| speed.evaluations_per_s.round()),
            mean_batch_size: batching.map(|speed| speed.mean_batch_size),
            forward_evaluations_per_s: rates.forward.round(),
            training_samples_per_s: rates.samples.map(f64::round),
        };
        if self.json {
            return Ok(writeln!(io::stdout(), "{}", serde_json::to_string(&report)?)?);
        }
        Ok(report.print(batching)?)
    }
}

impl Report {
    fn print(&self, batching: Option<BatchingSpeed>) -> io::Result<()> {
        let mut output = io::stdout();
        writeln!(output, "{}, {} in {} on {}", self.game, self.net, self.precision, self.device)?;
        let mut line =
            |name: &str, rate: f64, rest: &str| writeln!(output, "{name:<11}{:>6} {rest}", compact(rate));
        let threads = format!("on {} thread{}", self.threads, if self.threads == 1 { "" } else { "s" });
        line("perft", self.perft_nodes_per_s, "nodes/s on 1 thread")?;
        line("alpha-beta", self.alphabeta_nodes_per_s, "nodes/s on 1 thread")?;
        line(
            "bare net",
            self.forward_evaluations_per_s,
            &format!("evaluations/s {threads}, {} at a time", self.batch_size),
        )?;
        line("self-play", self.selfplay_simulations_per_s, &format!("simulations/s {threads}"))?;
        if let Some(speed) = batching {
            let share = 100.0 * speed.evaluations_per_s / self.forward_evaluations_per_s;
            let rest = format!(
                "evaluations/s, {share:.0}% of the bare net's, {:.1} at a time",
                speed.mean_batch_size
            );
            line("", speed.evaluations_per_s, &rest)?;
        }
        self.training_samples_per_s.map_or(Ok(()), |rate| line("training", rate, "samples/s on 1 thread"))
    }
}

/// Repeats `work` for about `time`, and gives the sum of its counts for each second.
fn rate(time: Duration, mut work: impl FnMut() -> u64) -> f64 {
    let started = Instant::now();
    let mut count = 0;
    while started.elapsed() < time {
        count += work();
    }
    count as f64 / started.elapsed().as_secs_f64()
}

fn perft_rate<G: Game>(time: Duration) -> f64 {
    let start = G::start();
    let depth = (1..8).find(|&depth| perft(&start, depth) >= PERFT_LEAVES_PER_ROUND).unwrap_or(8);
    rate(time, || perft(black_box(&start), depth))
}

/// Alpha-beta plays itself, so that the positions are those of a real game.
fn alphabeta_rate<G: Playable>(time: Duration) -> f64 {
    let limits = Limits::nodes(ALPHABETA_NODES_PER_MOVE);
    let mut player = Contender::<G>::alphabeta(limits).player(0);
    let mut history = History::default();
    rate(time, || {
        let thought = player.think(&history, Turn::new(limits));
        for best in thought.best() {
            history.play(best);
        }
        if history.ending().is_some() {
            history.truncate(0);
            player.new_game(0);
        }
        thought.nodes
    })
}
