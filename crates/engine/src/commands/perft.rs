use std::io::Write;

use anyhow::Result;
use clap::Args;

use crate::Program;
use crate::arguments::PositionArgument;
use crate::terminal;

#[derive(Args)]
pub struct Perft {
    /// The game
    game: String,
    /// The length of the sequences, in plies
    depth: u8,
    #[command(flatten)]
    position: PositionArgument,
    /// First list the count after each move
    #[arg(long)]
    divide: bool,
}

impl Perft {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let history = self.position.history(program.game(&self.game)?)?;
        let depth = usize::from(self.depth);
        if !self.divide || depth == 0 {
            return Ok(writeln!(terminal::stdout(), "{}", history.perft(depth))?);
        }
        let mut total = 0;
        for first in history.legal_moves() {
            let count = history.position_after(first).perft(depth - 1);
            writeln!(terminal::stdout(), "{} {count}", history.move_text(first))?;
            total += count;
        }
        Ok(writeln!(terminal::stdout(), "{total}")?)
    }
}
