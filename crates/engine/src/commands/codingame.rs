use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use vibria_players::{GameHandle, Limits, PlayerFactory, PlayerSpec, built_in_game};

use crate::Program;
use crate::arguments::PLAYER_HELP;
use crate::codingame::{League, serve_codingame};
use crate::terminal;

#[derive(Args)]
pub struct Codingame {
    #[arg(help = PLAYER_HELP, default_value = "alphabeta")]
    player: PlayerSpec,
}

impl Codingame {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let plain = built_in_game("tictactoe")?;
        let ultimate = built_in_game("ultimate-tictactoe")?;
        let leagues = match (program.player(plain, &self.player), program.player(ultimate, &self.player)) {
            (Err(_), Err(error)) => return Err(error),
            (for_plain, for_ultimate) => vec![league(plain, for_plain)?, league(ultimate, for_ultimate)?],
        };
        Ok(serve_codingame(leagues, io::stdin().lock(), terminal::stdout())?)
    }
}

/// A net knows one of the two games, and the bot is not told which it is to play.
fn league(game: GameHandle, loaded: Result<PlayerFactory>) -> io::Result<League> {
    if let Ok(factory) = loaded {
        return Ok(League::new(game, &factory));
    }
    writeln!(
        terminal::stderr(),
        "The net is not one for {}, so alphabeta stands in for that game.",
        game.name()
    )?;
    Ok(League::new(game, &PlayerFactory::alphabeta(game, Limits::default())))
}
