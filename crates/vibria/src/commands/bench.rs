use std::hint::black_box;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use vibria_players::{Contender, GameName, GameTask, Limits, Playable, Turn};
use vibria_rules::{Game, History, perft};

use crate::arguments::{GAME_HELP, SettingsArguments, ThreadsArgument, blame, choose_game, parse_time};
use crate::units::compact;

const ALPHABETA_NODES_PER_MOVE: u64 = 20_000;
const PERFT_LEAVES_PER_ROUND: u64 = 1_000_000;

#[derive(Args)]
pub(crate) struct Bench {
    #[arg(help = format!("{GAME_HELP} [default: cescacs]"))]
    game: Option<GameName>,
    #[command(flatten)]
    settings: SettingsArguments,
    #[command(flatten)]
    threads: ThreadsArgument,
    /// How long to measure self-play; each other rate gets a third as long
    #[arg(long, default_value = "5s", value_parser = parse_time)]
    time: Duration,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    game: &'static str,
    threads: usize,
    perft_nodes_per_s: f64,
    alphabeta_nodes_per_s: f64,
    selfplay_simulations_per_s: f64,
    training_samples_per_s: f64,
}

impl Bench {
    pub fn game(&self) -> Result<GameName> {
        choose_game(self.game, self.settings.overrides()?.game())
    }
}

impl GameTask for Bench {
    type Output = Result<()>;

    fn run<G: Playable>(self) -> Result<()> {
        let (threads, time) = (self.threads.count(), self.time.max(Duration::from_millis(30)));
        let rates = vibria_selfplay::bench::<G>(&self.settings.overrides()?, threads, time).map_err(blame)?;
        let report = Report {
            game: G::NAME,
            threads,
            perft_nodes_per_s: perft_rate::<G>(time / 3).round(),
            alphabeta_nodes_per_s: alphabeta_rate::<G>(time / 3).round(),
            selfplay_simulations_per_s: rates.simulations.round(),
            training_samples_per_s: rates.samples.round(),
        };
        let mut output = io::stdout();
        if self.json {
            return Ok(writeln!(output, "{}", serde_json::to_string(&report)?)?);
        }
        for (name, rate, unit, threads) in [
            ("perft", report.perft_nodes_per_s, "nodes", 1),
            ("alpha-beta", report.alphabeta_nodes_per_s, "nodes", 1),
            ("self-play", report.selfplay_simulations_per_s, "simulations", threads),
            ("training", report.training_samples_per_s, "samples", 1),
        ] {
            let plural = if threads == 1 { "" } else { "s" };
            writeln!(output, "{name:<11}{:>6} {unit}/s on {threads} thread{plural}", compact(rate))?;
        }
        Ok(())
    }
}

/// Repeats `work` for about `time`, and gives the sum of its counts for each second.
fn rate(time: Duration, mut work: impl FnMut() -> u64) -> f64 {
    let (started, mut count) = (Instant::now(), 0);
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
    let (mut player, mut history) = (Contender::<G>::alphabeta(limits).player(0), History::default());
    rate(time, || {
        let thought = player.think(&history, Turn::new(limits));
        thought.best().into_iter().for_each(|best| history.play(best));
        if history.ending().is_some() {
            history.truncate(0);
            player.new_game(0);
        }
        thought.nodes
    })
}
