use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::{Args, Subcommand};
use indicatif::{ProgressBar, ProgressStyle};
use vibria_players::{GameTask, Playable};
use vibria_tables::{BuildOptions, SideStatistics, Stage, Statistics, TableError, build_table};

use crate::arguments::ThreadsArgument;
use crate::failure::bad_usage;
use crate::games::Games;
use crate::memory;
use crate::units::{clock, compact};

#[derive(Subcommand)]
pub(crate) enum Tablebase {
    /// Build a table and those it depends on, unless they are there, and print its statistics
    Build(Build),
}

impl Tablebase {
    pub fn run<Offered: Games>(self) -> Result<()> {
        let Self::Build(command) = self;
        Offered::run(Some(command.game.clone()), command)
    }
}

#[derive(Args)]
pub(crate) struct Build {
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

impl GameTask for Build {
    type Output = Result<()>;

    fn run<G: Playable>(self) -> Result<()> {
        self.build(build_table::<G>)
    }
}

type Builder = fn(&str, &BuildOptions, &(dyn Fn(&str, Stage) + Sync)) -> Result<Statistics, TableError>;

impl Build {
    fn build(self, builder: Builder) -> Result<()> {
        let mut options = BuildOptions::new(&self.dir);
        options.threads = self.threads.count();
        options.memory =
            self.memory.map_or_else(memory::at_hand, |megabytes| u64::from(megabytes) * 1_000_000);
        let status = ProgressBar::new_spinner()
            .with_style(ProgressStyle::with_template("{spinner:.cyan} {elapsed} {wide_msg}")?);
        status.enable_steady_tick(Duration::from_millis(100));
        let built = builder(&self.men, &options, &|name, stage| report(&status, name, stage));
        status.finish_and_clear();
        let statistics = built.map_err(|error| match error {
            TableError::NoSuchTable(_) => bad_usage(error),
            error => anyhow!(error),
        })?;
        let text = if self.json { serde_json::to_string(&statistics)? } else { table(&statistics) };
        Ok(writeln!(io::stdout(), "{text}")?)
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
            let _ = status.suspend(|| writeln!(io::stderr(), "{time}  Built {name}, {size} bytes."));
            format!("{name}: counting")
        }
        _ => format!("{name}: compressing"),
    });
}

fn table(statistics: &Statistics) -> String {
    let sides = [&statistics.white_to_move, &statistics.black_to_move];
    let row = |label: &str, [white, black]: [String; 2]| format!("{label:<28}{white:>14}{black:>16}");
    let shares = |label, share: fn(&SideStatistics) -> f64| {
        // A share that is not nothing, or not everything, must never look so.
        let percentage = |share: f64| match 100.0 * share {
            0.0 => "0%".into(),
            100.0 => "100%".into(),
            rare if !(0.01..=99.99).contains(&rare) => format!("{rare:.6}%"),
            common => format!("{common:.2}%"),
        };
        let is_detail = |label: &str| label.starts_with(' ');
        if !is_detail(label) || sides.map(share) != [0.0; 2] {
            Some(row(label, sides.map(share).map(percentage)))
        } else {
            None
        }
    };
    let moves = |count: u32| if count == 0 { "-".into() } else { count.to_string() };
    let longest = sides.into_iter().rev().max_by_key(|side| side.longest_mate);
    let example = longest.and_then(|side| side.longest_mate_position.as_ref());
    let rows = [
        Some(row(&statistics.table, ["White to move".into(), "Black to move".into()])),
        Some(row("Positions", sides.map(|side| side.positions.to_string()))),
        shares("It mates", |side| side.win_share),
        shares("It is mated", |side| side.loss_share),
        shares("  either, in over 50 moves", |side| side.over_fifty_moves_share),
        shares("Neither", |side| side.draw_share),
        shares("  but it stalemates", |side| side.stalemate_win_share),
        shares("  but it is stalemated", |side| side.stalemate_loss_share),
        Some(row("Longest win, in moves", sides.map(|side| moves(side.longest_win)))),
        Some(row("Longest loss", sides.map(|side| moves(side.longest_loss)))),
        example.map(|position| format!("The longest mate: {position}")),
    ];
    rows.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
