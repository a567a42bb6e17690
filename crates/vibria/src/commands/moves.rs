use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use vibria_players::{GameTask, Playable};
use vibria_rules::Game;

use crate::arguments::PositionArgument;

#[derive(Args)]
pub(crate) struct Moves {
    /// The game
    pub game: String,
    #[command(flatten)]
    position: PositionArgument,
}

impl GameTask for Moves {
    type Output = Result<()>;

    fn run<G: Playable>(self) -> Result<()> {
        Ok(writeln!(io::stdout(), "{}", sorted_moves(self.position.history::<G>()?.position()).join(" "))?)
    }
}

pub(super) fn sorted_moves<G: Game>(position: &G) -> Vec<String> {
    let mut texts: Vec<String> = position.legal_moves().into_iter().map(G::move_text).collect();
    texts.sort();
    texts
}
