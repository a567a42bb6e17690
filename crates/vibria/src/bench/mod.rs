//! The `bench` command.

mod classical;
mod forward;
mod intake;
mod mock_gpu;
mod stages;

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::json;
use vibria_engine::Program;
use vibria_engine::arguments::ThreadsArgument;
use vibria_engine::arguments::whole_number;
use vibria_engine::terminal;
use vibria_engine::units::compact;
use vibria_players::GameHandle;
use vibria_selfplay::TrainOptions;
use vibria_storage::run::BatchingSpeed;

use self::stages::BenchOptions;
use crate::arguments::{DeviceArgument, SettingsArguments, address, blame, parse_time};

const MIN_TIME: Duration = Duration::from_millis(30);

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
    #[arg(long, value_name = "N", default_value = "100", requires = "nats", value_parser = whole_number::<u16>(1..=1000))]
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
    precision: String,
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
    pub fn run(self, program: Program) -> Result<()> {
        let overrides = self.settings.overrides()?;
        let game = program.game_or_default(self.game.as_deref().or(overrides.game()))?;
        if let Some(url) = &self.nats {
            return self.measure_intake(game, url);
        }
        let options = BenchOptions {
            overrides,
            devices: self.device.devices()?,
            threads: self.threads.count(),
            time: self.time.max(MIN_TIME),
            mock_gpu: self.mock_gpu,
        };
        let rates = stages::measure(game, &options).map_err(blame)?;
        let batching = rates.selfplay.batching;
        let report = Report {
            game: game.name(),
            net: if self.mock_gpu { "sleeping evaluator".into() } else { rates.net.to_string() },
            device: if self.mock_gpu { "a mock GPU".into() } else { rates.devices.to_string() },
            precision: rates.precision.to_string(),
            batch_size: rates.batch_size,
            threads: rates.threads,
            perft_nodes_per_s: classical::perft_rate(game, options.time / 3).round(),
            alphabeta_nodes_per_s: classical::alphabeta_rate(game, options.time / 3).round(),
            selfplay_simulations_per_s: rates.selfplay.simulations_per_s.round(),
            selfplay_evaluations_per_s: batching.map(|speed| speed.evaluations_per_s.round()),
            mean_batch_size: batching.map(|speed| speed.mean_batch_size),
            forward_evaluations_per_s: rates.forward.round(),
            training_samples_per_s: rates.samples.map(f64::round),
        };
        if self.json {
            return Ok(writeln!(terminal::stdout(), "{}", serde_json::to_string(&report)?)?);
        }
        Ok(report.print(batching)?)
    }

    fn measure_intake(&self, game: GameHandle, url: &str) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let mut options = TrainOptions::new(game, folder.path());
        options.overrides = self.settings.overrides()?;
        options.overrides.add_assignment("--nats", "gate.work_share=0")?;
        options.devices = self.device.devices()?;
        options.threads = self.threads.count();
        let address = address(url, "vibria-bench".as_ref())?;
        let workers = self.workers;
        let rates = intake::measure(options, address, workers.into(), self.time).map_err(blame)?;
        let report = if self.json {
            json!({"game": game.name(), "workers": workers, "games_per_s": rates.games, "positions_per_s": rates.positions})
                .to_string()
        } else {
            format!(
                "{} games/s, or {} positions/s, from {workers} workers",
                compact(rates.games),
                compact(rates.positions)
            )
        };
        Ok(writeln!(terminal::stdout(), "{report}")?)
    }
}

impl Report {
    fn print(&self, batching: Option<BatchingSpeed>) -> io::Result<()> {
        let mut output = terminal::stdout();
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
        if let Some(rate) = self.training_samples_per_s {
            line("training", rate, "samples/s on 1 thread")?;
        }
        Ok(())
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
