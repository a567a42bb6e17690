use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use vibria_storage::run::RunFolder;
use vibria_storage::{FileKind, for_sharing, read_checkpoint, write_bytes};

use crate::Program;
use crate::terminal;

#[derive(Args)]
pub struct ExportNet {
    /// The run folder
    run: PathBuf,
    /// A new file
    file: PathBuf,
}

impl ExportNet {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let run = RunFolder::new(&self.run);
        let game = program.game(&run.game()?)?;
        let best = read_checkpoint(&run.best(), &game.encodings())?;
        let bytes = for_sharing(&best).to_compact_bytes();
        write_bytes(&self.file, FileKind::Net, &bytes)?;

        let games = best.provenance.games;
        let name = self.file.display();
        Ok(writeln!(
            terminal::stderr(),
            "Wrote the net of {games} games to {name}, in {} bytes.",
            bytes.len()
        )?)
    }
}
