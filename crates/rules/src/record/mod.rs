//! Game records: PGN, the `.ctl-pgn` of C'escacs, and lists of positions. `docs/records.md` describes them.

mod draft;
mod line_kind;
mod read;
mod tokens;
mod write;

pub use read::Records;

use crate::AnyHistory;

/// How a game's records are written. Each is read whatever the game's style.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RecordStyle {
    /// PGN with a `Variant` tag.
    Pgn,
    /// The PGN of orthodox chess, which has no such tag.
    StandardPgn,
    /// The `.ctl-pgn` of C'escacs.
    Ctl,
}

/// One game, or one listed position. It displays as a record in its game's style.
#[derive(Clone, Debug)]
pub struct Record {
    /// Names and values, but not the variant or the first position. `Result` counts only if no rule ended the game.
    pub tags: Vec<(String, String)>,
    /// The main line.
    pub history: AnyHistory,
    /// The main line's comments, each with the number of plies before it.
    pub comments: Vec<(usize, String)>,
}

impl Record {
    /// A record with no tags or comments.
    pub fn new(history: AnyHistory) -> Self {
        Self { tags: Vec::new(), history, comments: Vec::new() }
    }

    /// The value of the first tag with this name.
    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|tag| tag.0.eq_ignore_ascii_case(name)).map(|tag| tag.1.as_str())
    }

    /// Gives a tag one value.
    pub fn set_tag(&mut self, name: &str, value: impl Into<String>) {
        self.tags.retain(|tag| !tag.0.eq_ignore_ascii_case(name));
        self.tags.push((name.into(), value.into()));
    }
}

/// Why a file of records cannot be read any further.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct RecordError {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}
