//! The `stats` command: what a body of games says about the game itself.

mod census;
mod plots;
mod report;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use vibria_storage::{FileKind, Sources, check_writable, write_bytes};

use self::census::Census;
use crate::arguments::whole_number;
use crate::{Program, terminal};

#[derive(Args)]
pub struct Stats {
    /// The game
    game: String,
    /// Run folders, and files of records
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<PathBuf>,
    /// Leave out this many games at the start, such as a run's first, aimless ones
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = whole_number::<u64>(0..=u64::MAX))]
    skip: u64,
    /// Draw the lengths, the first moves and the pieces' values in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Stats {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let game = program.game(&self.game)?;
        let sources = Sources::open(game.rules(), &self.sources)?;
        if let Some(path) = &self.svg {
            check_writable(path, FileKind::Picture)?;
        }

        let style = ProgressStyle::with_template("{bar:20.cyan/blue} {percent}%, {eta} left")?;
        let bar = ProgressBar::new(sources.bytes()).with_style(style);
        let mut census = Census::new(game);
        let mut read = 0;
        let faults = sources.for_each(&mut |record, bytes| {
            read += 1;
            if read > self.skip {
                census.add(&record);
            }
            bar.set_position(bytes);
        })?;
        bar.finish_and_clear();
        if read == 0 {
            faults.first()?;
        }
        ensure!(read > self.skip, "there are only {read} games, so --skip {} leaves none", self.skip);
        if let Some(notice) = faults.notice() {
            writeln!(terminal::stderr(), "{notice}")?;
        }

        let report = census.report();
        if let Some(path) = &self.svg {
            write_bytes(path, FileKind::Picture, plots::svg(&report).as_bytes())?;
        }
        let text = if self.json { serde_json::to_string(&report)? } else { report.to_string() };
        Ok(writeln!(terminal::stdout(), "{text}")?)
    }
}
