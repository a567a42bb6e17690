use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use vibria_model::Checkpoint;
use vibria_players::{GameTask, Loader, Playable};
use vibria_selfplay::LocalLoader;

use super::export_games::RunArgument;

#[derive(Args)]
pub(crate) struct ExportNet {
    #[command(flatten)]
    pub run: RunArgument,
    /// A new file
    file: PathBuf,
}

impl GameTask for ExportNet {
    type Output = Result<()>;

    fn run<G: Playable>(self) -> Result<()> {
        let run = self.run.folder.to_string_lossy();
        let name = self.file.display();
        let stored = LocalLoader.read(&run).map_err(|cause| anyhow!("{run}: {cause}"))?;
        let best =
            Checkpoint::from_bytes::<G>(&stored).map_err(|cause| anyhow!("{run}: its best net: {cause}"))?;
        let bytes = best.to_compact_bytes::<G>();
        File::create_new(&self.file)
            .and_then(|mut file| file.write_all(&bytes))
            .map_err(|error| anyhow!("{name}: {error}"))?;
        Ok(writeln!(
            io::stderr(),
            "Wrote the net of {} games to {name}, in {} bytes.",
            best.provenance.games,
            bytes.len()
        )?)
    }
}
