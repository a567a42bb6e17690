use serde::Deserialize;
use vibria_rules::{AnyHistory, Rules};

use crate::records::Contents;

pub(crate) const MAX_PLIES: usize = 4000;

/// A question about one game.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub(crate) game: String,
    start: Option<String>,
    #[serde(default)]
    moves: Vec<String>,
    pub(crate) ask: Ask,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "for", rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum Ask {
    /// The board after this many plies, or after all.
    View {
        ply: Option<usize>,
    },
    Read {
        text: String,
    },
    Write(Contents),
    Think(SearchOptions),
    Policy {
        net: Option<String>,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SearchOptions {
    pub engine: Engine,
    pub net: Option<String>,
    pub ms: u64,
    pub nodes: Option<u64>,
    pub lines: Option<usize>,
    /// The one move to search.
    pub only: Option<String>,
}

/// A request picks from this list and never gives a player's text, which could name a command.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Engine {
    AlphaBeta,
    Rollouts,
    Net,
    Hybrid,
}

impl Request {
    /// Reads a request, or says what is wrong with it.
    pub fn parse(json: &[u8]) -> Result<Self, String> {
        serde_json::from_slice(json)
            .map_err(|error| format!("the request cannot be read: {:.200}", error.to_string()))
    }

    /// Whether answering takes an engine, and so time and memory.
    pub fn needs_engine(&self) -> bool {
        matches!(self.ask, Ask::Think(_) | Ask::Policy { .. })
    }

    pub(crate) fn history(&self, rules: &Rules) -> Result<AnyHistory, String> {
        if self.moves.len() > MAX_PLIES {
            return Err(format!("the game is longer than the limit of {MAX_PLIES} plies"));
        }
        let start = self.start.as_deref().unwrap_or("startpos");
        let mut history = rules.parse(start).map_err(|error| error.to_string())?;
        for text in &self.moves {
            let legal_move = history.read_move(text).map_err(|error| error.to_string())?;
            history.play(legal_move);
        }
        Ok(history)
    }
}

/// A game's first position, as a request gives it.
pub(crate) fn start_text(history: &AnyHistory) -> String {
    history.first_position_text().unwrap_or("startpos".into())
}
