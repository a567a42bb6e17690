use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use vibria_arena::serve_codingame;
use vibria_players::{Contender, Limits, Playable, PlayerSpec};
use vibria_rules::{TicTacToe, UltimateTicTacToe};

use crate::arguments::{PLAYER_HELP, load_player};

#[derive(Args)]
pub(crate) struct Codingame {
    #[arg(help = PLAYER_HELP, default_value = "alphabeta")]
    player: PlayerSpec,
}

impl Codingame {
    pub fn run(self) -> Result<()> {
        let (plain, ultimate) =
            match (load_player::<TicTacToe>(&self.player), load_player::<UltimateTicTacToe>(&self.player)) {
                (Err(_), Err(error)) => return Err(error),
                (plain, ultimate) => (or_alphabeta(plain)?, or_alphabeta(ultimate)?),
            };
        Ok(serve_codingame(&plain, &ultimate, io::stdin().lock(), io::stdout())?)
    }
}

/// A net knows one of the two games, and the bot is not told which it is to play.
fn or_alphabeta<G: Playable>(loaded: Result<Contender<G>>) -> io::Result<Contender<G>> {
    loaded.or_else(|_| {
        writeln!(io::stderr(), "The net is not one for {}, so alphabeta stands in for that game.", G::NAME)?;
        Ok(Contender::alphabeta(Limits::default()))
    })
}
