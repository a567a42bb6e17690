use std::io::Write;

use anyhow::Result;
use clap::Args;
use vibria_rules::AnyHistory;

use crate::Program;
use crate::arguments::PositionArgument;
use crate::terminal;

#[derive(Args)]
pub struct Moves {
    /// The game
    game: String,
    #[command(flatten)]
    position: PositionArgument,
}

impl Moves {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let history = self.position.history(program.game(&self.game)?)?;
        Ok(writeln!(terminal::stdout(), "{}", sorted_moves(&history).join(" "))?)
    }
}

pub(super) fn sorted_moves(history: &AnyHistory) -> Vec<String> {
    let mut texts: Vec<_> = history.legal_moves().into_iter().map(|legal| history.move_text(legal)).collect();
    texts.sort();
    texts
}
