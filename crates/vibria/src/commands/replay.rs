use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use vibria_arena::read_records;
use vibria_players::{GameTask, Playable};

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
        let mut output = BufWriter::new(io::stdout());
        for record in read_records::<G>(&self.file)? {
            writeln!(output, "{}", record?.1.history)?;
        }
        Ok(output.flush()?)
    }
}
