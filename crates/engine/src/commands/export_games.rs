use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use vibria_storage::run::RunFolder;
use vibria_storage::write_records;

use crate::Program;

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
        let count = write_records(&self.file, run.records(game.rules())?)?;
        Ok(writeln!(io::stderr(), "Wrote {count} games to {}.", self.file.display())?)
    }
}
