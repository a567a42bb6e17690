//! What the browser asks of the rules and the engines, as JSON. The server and the WebAssembly both answer here.
//!
//! Every request carries its whole game, so nothing is remembered. `web/src/protocol.ts` has the same types.

mod records;
mod request;
mod search;
mod tree;
mod view;
#[cfg(target_family = "wasm")]
mod wasm;

use std::time::Duration;

use serde::Serialize;
use vibria_players::{GameHandle, Loader, find_game};

pub use self::records::LoadedGame;
use self::request::Ask;
pub use self::request::Request;

/// The answer to a request about one of `games` as JSON, or the cause of a refusal.
///
/// `loader` gets the names of nets. `elapsed` reads a clock, and ends any search by giving [`Duration::MAX`].
pub fn answer(
    request: &Request,
    games: &[GameHandle],
    loader: Loader<'_>,
    elapsed: &dyn Fn() -> Duration,
) -> Result<String, String> {
    let game = find_game(games, &request.game).map_err(|error| error.to_string())?;
    let history = request.history(game.rules())?;
    Ok(match &request.ask {
        Ask::View { ply } => json(&view::view(game, &history, *ply)),
        Ask::Read { text } => json(&records::read(game.rules(), text)?),
        Ask::Write(contents) => json(&records::write(history, contents)?),
        Ask::Think(options) => json(&search::search(game, &history, options, loader, elapsed)?),
        Ask::Policy { net } => json(&search::policy(game, &history, net.as_deref(), loader)?),
    })
}

fn json(answer: &impl Serialize) -> String {
    serde_json::to_string(answer).expect("plain records serialise")
}
