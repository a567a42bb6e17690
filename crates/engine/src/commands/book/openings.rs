use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use indicatif::ProgressBar;
use vibria_arena::level_openings;
use vibria_rules::Record;
use vibria_storage::{FileKind, check_writable, write_records};
use vibria_tables::Book;

use crate::Program;
use crate::arguments::{PositionArgument, whole_number};
use crate::terminal;

#[derive(Args)]
pub struct Openings {
    /// The game
    game: String,
    /// A new file of records. One named .epd or .fen gets only their positions
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    position: PositionArgument,
    /// How many to write
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = whole_number::<u32>(1..=100_000))]
    count: u32,
    /// Follow this book as far as it goes, instead of playing at random
    #[arg(long, value_name = "FILE")]
    book: Option<PathBuf>,
    /// Their length, which grows if too few are level [default: 4, or 8 with --book]
    #[arg(long, value_name = "N", value_parser = whole_number::<u16>(1..=200))]
    plies: Option<u16>,
    /// The positions that alpha-beta searches to judge each
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = whole_number::<u64>(1..=u64::MAX))]
    nodes: u64,
    /// Decides the moves
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

impl Openings {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let game = program.game(&self.game)?;
        let start = self.position.unfinished(game)?;
        let book = self.book.as_deref().map(|path| Book::open(game.rules(), path)).transpose()?;
        let plies = self.plies.unwrap_or(if book.is_some() { 8 } else { 4 });
        let wanted = self.count as usize;
        check_writable(&self.output, FileKind::Records)?;

        let bar = ProgressBar::new(self.count.into());
        let mut records = Vec::new();
        for opening in
            level_openings(game, &start, book.as_ref(), plies.into(), self.nodes, self.seed).take(wanted)
        {
            let mut record = Record::new(opening);
            record.set_tag("Event", "Opening");
            record.set_tag("Round", (records.len() + 1).to_string());
            records.push(record);
            bar.inc(1);
        }
        bar.finish_and_clear();
        ensure!(!records.is_empty(), "no level opening of {plies} plies was found; try fewer --plies");

        let remark = if records.len() < wanted { " No more were found." } else { "" };
        let count = write_records(&self.output, records.into_iter())?;
        Ok(writeln!(terminal::stderr(), "Wrote {count} openings to {}.{remark}", self.output.display())?)
    }
}
