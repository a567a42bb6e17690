use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use vibria_storage::run::RunFolder;
use vibria_storage::{Faults, write_records};

use crate::{Program, terminal};

#[derive(Args)]
pub struct ExportGames {
    /// The run folder
    run: PathBuf,
    /// A new file
    file: PathBuf,
}

impl ExportGames {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let run = RunFolder::new(&self.run);
        let game = program.game(&run.game()?)?;
        let mut faults = Faults::default();
        let mut records = run.records(game.rules())?;
        let Some(first) = records.find_map(|record| faults.sift(record)) else {
            faults.first()?;
            anyhow::bail!("{}: this run has no stored games yet", self.run.display());
        };
        let others = records.filter_map(|record| faults.sift(record));
        let count = write_records(&self.file, [first].into_iter().chain(others))?;
        if let Some(notice) = faults.notice() {
            writeln!(terminal::stderr(), "{notice}")?;
        }
        Ok(writeln!(terminal::stderr(), "Wrote {count} games to {}.", self.file.display())?)
    }
}
