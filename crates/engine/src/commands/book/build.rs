use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use indicatif::ProgressBar;
use vibria_storage::{Sources, check_writable};
use vibria_tables::{Book, BookBuilder};

use crate::Program;
use crate::arguments::whole_number;
use crate::terminal;

/// With this many games, a move that only one or two of them had is mostly noise.
const MANY_GAMES: u64 = 1000;

#[derive(Args)]
pub struct Build {
    /// The game
    game: String,
    /// Run folders, and files of records
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<PathBuf>,
    /// The book to write. Nothing but another book of this game is replaced
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How much of each game to count
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = whole_number::<u16>(1..=200))]
    plies: u16,
    /// Leave out moves that fewer games had [default: 3, or 1 with under 1,000 games]
    #[arg(long, value_name = "N", value_parser = whole_number::<u32>(1..=u32::MAX))]
    min_games: Option<u32>,
}

impl Build {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let game = program.game(&self.game)?;
        let rules = game.rules();
        let name = self.output.display();
        check_writable(&self.output, Book::file_kind(rules))?;

        let mut builder = BookBuilder::new(rules, self.plies.into());
        let status = ProgressBar::new_spinner();
        let mut games = 0;
        let mut skipped = 0;
        let faults = Sources::open(rules, &self.sources)?.for_each(&mut |record, _| {
            if builder.add(&record.history, record.value()) {
                games += 1;
            } else {
                skipped += 1;
            }
            status.set_message(format!("{games} games"));
        })?;
        status.finish_and_clear();
        if games == 0 {
            faults.first()?;
        }
        ensure!(
            games > 0,
            "no record has moves from the initial position, so there is nothing to put in {name}"
        );
        let min_games = self.min_games.unwrap_or(if games < MANY_GAMES { 1 } else { 3 });
        let book = builder.finish(min_games);
        ensure!(
            book.position_count() > 0,
            "no first move is in {min_games} of the {games} games; lower --min-games"
        );
        book.save(&self.output)?;
        if let Some(notice) = faults.notice() {
            writeln!(terminal::stderr(), "{notice}")?;
        }
        if skipped > 0 {
            writeln!(
                terminal::stderr(),
                "Left out {skipped} records that have no moves from the initial position."
            )?;
        }
        Ok(writeln!(
            terminal::stderr(),
            "Wrote {} positions from {games} games to {name}.",
            book.position_count()
        )?)
    }
}
