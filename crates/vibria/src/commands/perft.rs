use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use vibria_players::{GameTask, Playable};
use vibria_rules::perft;

use crate::arguments::PositionArgument;

#[derive(Args)]
pub(crate) struct Perft {
    /// The game
    pub game: String,
    /// The length of the sequences, in plies
    depth: u8,
    #[command(flatten)]
    position: PositionArgument,
    /// First list the count after each move
    #[arg(long)]
    divide: bool,
}

impl GameTask for Perft {
    type Output = Result<()>;

    fn run<G: Playable>(self) -> Result<()> {
        let position = self.position.history::<G>()?.position().clone();
        let depth = usize::from(self.depth);
        let mut total = u64::from(depth == 0);
        for first in position.legal_moves().into_iter().filter(|_| depth > 0) {
            let count = perft(&position.after(first), depth - 1);
            total += count;
            if self.divide {
                writeln!(io::stdout(), "{} {count}", G::move_text(first))?;
            }
        }
        Ok(writeln!(io::stdout(), "{total}")?)
    }
}
