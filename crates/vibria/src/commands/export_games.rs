use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use vibria_players::{GameTask, Playable};
use vibria_selfplay::{stored_game, stored_records};

use crate::records::RecordFile;

#[derive(Args)]
pub(crate) struct ExportGames {
    #[command(flatten)]
    pub run: RunArgument,
    /// A new file
    file: PathBuf,
}

#[derive(Args)]
pub(crate) struct RunArgument {
    /// The run folder
    #[arg(value_name = "RUN")]
    pub folder: PathBuf,
}

impl RunArgument {
    pub fn game(&self) -> Result<String> {
        stored_game(&self.folder)
            .with_context(|| format!("{}: it is not a run folder", self.folder.display()))
    }
}

impl GameTask for ExportGames {
    type Output = Result<()>;

    fn run<G: Playable>(self) -> Result<()> {
        let records = stored_records::<G>(&self.run.folder)?;
        let name = self.file.display();
        let mut file = RecordFile::create(&self.file)?;
        let mut count = 0u64;
        for record in records {
            file.add(&record?)?;
            count += 1;
        }
        Ok(writeln!(io::stderr(), "Wrote {count} games to {name}.")?)
    }
}
