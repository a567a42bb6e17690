use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use vibria_players::{GameTask, Playable};

use crate::records;

#[derive(Args)]
pub(crate) struct Replay {
    /// The game
    pub game: String,
    /// PGN, .ctl-pgn, EPD, or one position to a line
    file: PathBuf,
}

impl GameTask for Replay {
    type Output = Result<()>;

    fn run<G: Playable>(self) -> Result<()> {
        let (mut output, mut is_empty) = (BufWriter::new(io::stdout()), true);
        for record in records::read::<G>(&self.file)? {
            writeln!(output, "{}", record?.1.history)?;
            is_empty = false;
        }
        ensure!(!is_empty, "{}: it holds no game or position", self.file.display());
        Ok(output.flush()?)
    }
}
