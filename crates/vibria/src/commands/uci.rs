use std::io;

use anyhow::Result;
use clap::Args;
use vibria_arena::serve_uci;
use vibria_players::{GameTask, Playable, PlayerSpec};
use vibria_selfplay::LocalLoader;

use crate::arguments::PLAYER_HELP;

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
        Ok(serve_uci::<G>(&self.player, &LocalLoader, &name, io::stdin().lock(), io::stdout())?)
    }
}
