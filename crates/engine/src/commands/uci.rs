use std::io;

use anyhow::Result;
use clap::Args;
use vibria_players::{PlayerSpec, strongest_player};

use crate::arguments::{PLAYER_HELP, STRONGEST_BY_DEFAULT};
use crate::{Program, serve_uci};

#[derive(Args)]
pub struct Uci {
    /// The game
    game: String,
    #[arg(help = format!("{PLAYER_HELP} {STRONGEST_BY_DEFAULT}"))]
    player: Option<PlayerSpec>,
}

impl Uci {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let game = program.game(&self.game)?;
        let player = self.player.unwrap_or_else(|| strongest_player(game));
        Ok(serve_uci(game, &player, program.loader, &mut io::stdin().lock(), &mut io::stdout())?)
    }
}
