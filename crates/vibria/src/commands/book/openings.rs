use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use indicatif::ProgressBar;
use vibria_arena::level_openings;
use vibria_players::{GameTask, Playable};
use vibria_rules::Record;
use vibria_tables::Book;

use crate::records::RecordFile;

#[derive(Args)]
pub(crate) struct Openings {
    /// The game
    pub game: String,
    /// A new file of records. One named .epd or .fen gets only their positions
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How many to write
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
    /// Follow this book as far as it goes, instead of playing at random
    #[arg(long, value_name = "FILE")]
    book: Option<PathBuf>,
    /// Their length, which grows if too few are level [default: 4, or 8 with --book]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=200))]
    plies: Option<u16>,
    /// The positions that alpha-beta searches to judge each
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..))]
    nodes: u64,
    /// Decides the moves
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

impl GameTask for Openings {
    type Output = Result<()>;

    fn run<G: Playable>(self) -> Result<()> {
        let book = self.book.as_deref().map(Book::<G>::open).transpose()?;
        let name = self.output.display();
        let plies = self.plies.unwrap_or(if book.is_some() { 8 } else { 4 });
        let mut file = RecordFile::create(&self.output)?;
        let bar = ProgressBar::new(self.count.into());
        for opening in
            level_openings(book.as_ref(), plies.into(), self.nodes, self.seed).take(self.count as usize)
        {
            bar.inc(1);
            let mut record = Record::new(opening);
            record.set_tag("Event", "Opening");
            record.set_tag("Round", bar.position().to_string());
            file.add(&record)?;
        }
        let count = bar.position();
        bar.finish_and_clear();
        ensure!(count > 0, "no level opening of {plies} plies was found; try fewer --plies");
        let remark = if count < self.count.into() { " No more were found." } else { "" };
        Ok(writeln!(io::stderr(), "Wrote {count} openings to {name}.{remark}")?)
    }
}
