use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::{Args, Subcommand};
use indicatif::{ProgressBar, ProgressStyle};
use vibria_tables::{BuildOptions, Stage, Statistics, TableError, build_table};

use crate::Program;
use crate::arguments::ThreadsArgument;
use crate::failure::bad_usage;
use crate::memory;
use crate::terminal;
use crate::units::{clock, compact};

#[derive(Subcommand)]
pub enum Tablebase {
    /// Build a table and those it depends on, unless they are there, and print its statistics
    Build(Build),
}

#[derive(Args)]
pub struct Build {
    /// The game, which must be a kind of chess
    game: String,
    /// White's men, v, and Black's, as in KRvK or KQvKR: up to four and no pawn, or KPvK
    men: String,
    /// The folder of tables
    #[arg(long, value_name = "DIR", default_value = "tables")]
    dir: PathBuf,
    #[command(flatten)]
    threads: ThreadsArgument,
    /// Refuse a table that needs more megabytes than this [default: what is free]
    #[arg(long, value_name = "MB")]
    memory: Option<u32>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Build {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let game = program.game(&self.game)?;
        let mut options = BuildOptions::new(&self.dir);
        options.threads = self.threads.count();
        options.memory =
            self.memory.map_or_else(memory::at_hand, |megabytes| u64::from(megabytes) * 1_000_000);
        let status = ProgressBar::new_spinner()
            .with_style(ProgressStyle::with_template("{spinner:.cyan} {elapsed} {wide_msg}")?);
        status.enable_steady_tick(Duration::from_millis(100));
        let built =
            build_table(game.rules(), &self.men, &options, &|name, stage| report(&status, name, stage));
        status.finish_and_clear();
        let statistics = built.map_err(|error| match error {
            TableError::NoSuchTable(_) => bad_usage(error),
            error => anyhow!(error),
        })?;
        let text = if self.json { serde_json::to_string(&statistics)? } else { table(&statistics) };
        Ok(writeln!(terminal::stdout(), "{text}")?)
    }
}

fn report(status: &ProgressBar, name: &str, stage: Stage) {
    status.set_message(match stage {
        Stage::Listing(share) => format!("{name}: listing positions, {:.0}%", 100.0 * share),
        Stage::Mates(moves) => format!("{name}: mates in {moves}"),
        Stage::Stalemates(moves) => format!("{name}: stalemates in {moves}"),
        Stage::Written(bytes) => {
            let size = compact(bytes as f64);
            let time = clock(status.elapsed().as_secs_f64());
            let _ = status.suspend(|| writeln!(terminal::stderr(), "{time}  Built {name}, {size} bytes."));
            format!("{name}: counting")
        }
        Stage::Packing => format!("{name}: compressing"),
    });
}

fn table(statistics: &Statistics) -> String {
    let sides = [&statistics.white_to_move, &statistics.black_to_move];
    let mut rows = vec![
        row(&statistics.table, ["White to move".into(), "Black to move".into()]),
        row("Positions", sides.map(|side| side.positions.to_string())),
    ];
    for (label, shares) in [
        ("It mates", sides.map(|side| side.win_share)),
        ("It is mated", sides.map(|side| side.loss_share)),
        ("  either, in over 50 moves", sides.map(|side| side.over_fifty_moves_share)),
        ("Neither", sides.map(|side| side.draw_share)),
        ("  but it stalemates", sides.map(|side| side.stalemate_win_share)),
        ("  but it is stalemated", sides.map(|side| side.stalemate_loss_share)),
    ] {
        let is_detail = label.starts_with(' ');
        if !is_detail || shares != [0.0; 2] {
            rows.push(row(label, shares.map(percentage)));
        }
    }
    let moves = |count: u32| if count == 0 { "-".into() } else { count.to_string() };
    rows.push(row("Longest win, in moves", sides.map(|side| moves(side.longest_win))));
    rows.push(row("Longest loss", sides.map(|side| moves(side.longest_loss))));
    let [white, black] = sides;
    let longest = if white.longest_mate >= black.longest_mate { white } else { black };
    if let Some(position) = &longest.longest_mate_position {
        rows.push(format!("The longest mate: {position}"));
    }
    rows.join("\n")
}

fn row(label: &str, [white, black]: [String; 2]) -> String {
    format!("{label:<28}{white:>14}{black:>16}")
}

/// A share that is not nothing, or not everything, must never look so.
fn percentage(share: f64) -> String {
    match 100.0 * share {
        0.0 => "0%".into(),
        100.0 => "100%".into(),
        rare if !(0.01..=99.99).contains(&rare) => format!("{rare:.6}%"),
        common => format!("{common:.2}%"),
    }
}
