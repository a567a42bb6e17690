//! What the browser asks of the rules and the engines, as JSON. The server and the WebAssembly both answer here.
//!
//! Every request carries its whole game, so nothing is remembered. `web/src/protocol.ts` has the same types.

mod records;
mod request;
mod search;
mod view;

use std::time::Duration;

use serde::Serialize;
use vibria_players::{GameTask, Loader, Playable};

pub use self::records::LoadedGame;
use self::request::Ask;
pub use self::request::Request;

/// A request, with what is needed to answer it. Running it for its game gives JSON, or the cause of a refusal.
pub struct Errand<'a> {
    request: &'a Request,
    loader: &'a dyn Loader,
    elapsed: &'a dyn Fn() -> Duration,
}

impl<'a> Errand<'a> {
    /// `loader` gets the names of nets. `elapsed` reads a clock, and ends any search by giving [`Duration::MAX`].
    pub fn new(request: &'a Request, loader: &'a dyn Loader, elapsed: &'a dyn Fn() -> Duration) -> Self {
        Self { request, loader, elapsed }
    }
}

impl GameTask for Errand<'_> {
    type Output = Result<String, String>;

    fn run<G: Playable>(self) -> Self::Output {
        let history = self.request.history::<G>()?;
        Ok(match &self.request.ask {
            Ask::View { ply } => json(&view::view(history, *ply)),
            Ask::Read { text } => json(&records::read::<G>(text)?),
            Ask::Write { tags, resigned } => json(&records::write(history, tags, *resigned)),
            Ask::Think(terms) => json(&search::think(&history, terms, self.loader, self.elapsed)?),
            Ask::Policy { net } => json(&search::policy(&history, net.as_deref(), self.loader)?),
        })
    }
}

fn json(answer: &impl Serialize) -> String {
    serde_json::to_string(answer).expect("plain records serialise")
}
