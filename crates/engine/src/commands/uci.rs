use std::io;

use anyhow::Result;
use clap::Args;
use vibria_players::PlayerSpec;

use crate::arguments::PLAYER_HELP;
use crate::{Program, serve_uci};

#[derive(Args)]
pub struct Uci {
    /// The game
    game: String,
    #[arg(help = PLAYER_HELP, default_value = "alphabeta")]
    player: PlayerSpec,
}

impl Uci {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let game = program.game(&self.game)?;
        Ok(serve_uci(game, &self.player, program.loader, &mut io::stdin().lock(), &mut io::stdout())?)
    }
}
