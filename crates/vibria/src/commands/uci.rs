use std::io;

use anyhow::Result;
use clap::Args;
use vibria_arena::serve_uci;
use vibria_players::{GameTask, Playable, PlayerSpec};

use crate::arguments::{PLAYER_HELP, load_player};

#[derive(Args)]
pub(crate) struct Uci {
    /// The game
    pub game: String,
    #[arg(help = PLAYER_HELP, default_value = "alphabeta")]
    player: PlayerSpec,
}

impl GameTask for Uci {
    type Output = Result<()>;

    fn run<G: Playable>(self) -> Result<()> {
        let name = format!("vibria {} {} {}", env!("CARGO_PKG_VERSION"), G::NAME, self.player);
        Ok(serve_uci(&load_player::<G>(&self.player)?, &name, io::stdin().lock(), io::stdout())?)
    }
}
