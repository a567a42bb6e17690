//! The player that people meet when they name none.

use crate::{GameHandle, PlayerSpec};

/// The games in which a shipped net is measured to beat the classical engine at the times that people play at,
/// and the player that does it. `docs/benchmarks.md` has the matches.
const LEARNED_PLAYERS: [(&str, &str); 3] =
    [("cescacs", "hybrid"), ("ultimate-tictactoe", "net"), ("connect4", "net")];

/// The strongest player that comes with the program.
pub fn strongest_player(game: GameHandle) -> PlayerSpec {
    let mut player = "alphabeta";
    for (name, learned) in LEARNED_PLAYERS {
        if name == game.name() && game.shipped_net().is_some() {
            player = learned;
        }
    }
    player.parse().expect("these are players")
}
