use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use vibria_players::{GameTask, Playable};
use vibria_selfplay::{stored_game, stored_records};

use crate::records::RecordFile;

#[derive(Args)]
pub(crate) struct ExportGames {
    /// The run folder
    run: PathBuf,
    /// A new file
    file: PathBuf,
}

impl ExportGames {
    pub fn game(&self) -> Result<String> {
        stored_game(&self.run).with_context(|| format!("{}: it is not a run folder", self.run.display()))
    }
}

impl GameTask for ExportGames {
    type Output = Result<()>;

    fn run<G: Playable>(self) -> Result<()> {
        let (records, name) = (stored_records::<G>(&self.run)?, self.file.display());
        let holds_something = self.file.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        ensure!(!holds_something, "{name}: it already exists; choose a new file");
        let (mut file, mut count) = (RecordFile::open(&self.file)?, 0u64);
        for record in records {
            file.add(&record?)?;
            count += 1;
        }
        Ok(writeln!(io::stderr(), "Wrote {count} games to {name}.")?)
    }
}
