use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use vibria_storage::read_records;

use crate::Program;
use crate::terminal;

#[derive(Args)]
pub struct Replay {
    /// The game
    game: String,
    /// PGN, .ctl-pgn, EPD, or one position to a line
    file: PathBuf,
}

impl Replay {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let game = program.game(&self.game)?;
        let mut output = BufWriter::new(terminal::stdout());
        for record in read_records(game.rules(), &self.file)? {
            let (_, record) = record?;
            writeln!(output, "{}", record.history)?;
        }
        Ok(output.flush()?)
    }
}
