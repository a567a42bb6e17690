//! Game records: PGN, the `.ctl-pgn` of C'escacs, and lists of positions. `docs/records.md` describes them.

mod draft;
mod line_kind;
mod lookahead;
mod marks;
mod read;
mod result;
mod tokens;
mod variation;
mod write;

pub use read::Records;
pub use result::Termination;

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
    /// Names and values, but not the variant or the first position.
    pub tags: Vec<(String, String)>,
    /// The main line.
    pub history: AnyHistory,
    /// What stands between its moves, in order, each with the number of plies before it.
    pub notes: Vec<(usize, Note)>,
    /// What is said of the game as a whole. A `.ctl-pgn` has it after the result.
    pub closing_notes: Vec<Note>,
}

/// Something said of the move before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// A rating, such as `?!`, `±` or `$1`.
    Mark(String),
    /// A person's words.
    Comment(String),
    /// A program's words.
    Remark(String),
    /// Other moves in its place: the text between the brackets. Its moves are not checked.
    Variation(String),
}

impl Record {
    /// A record with no tags or notes.
    pub fn new(history: AnyHistory) -> Self {
        Self { tags: Vec::new(), history, notes: Vec::new(), closing_notes: Vec::new() }
    }

    /// The value of the first tag with this name.
    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|tag| tag.0.eq_ignore_ascii_case(name)).map(|tag| tag.1.as_str())
    }

    /// Gives a tag one value.
    pub fn set_tag(&mut self, name: &str, value: impl Into<String>) {
        self.remove_tag(name);
        self.tags.push((name.into(), value.into()));
    }

    /// Adds a note after this many plies, behind any that are there.
    pub fn add_note(&mut self, plies: usize, note: Note) {
        let place = self.notes.partition_point(|earlier| earlier.0 <= plies);
        self.notes.insert(place, (plies, note));
    }

    /// The notes that stand after this many plies.
    pub fn notes_after(&self, plies: usize) -> impl Iterator<Item = &Note> {
        let first = self.notes.partition_point(|note| note.0 < plies);
        self.notes[first..].iter().take_while(move |note| note.0 == plies).map(|note| &note.1)
    }

    fn remove_tag(&mut self, name: &str) {
        self.tags.retain(|tag| !tag.0.eq_ignore_ascii_case(name));
    }

    fn is_ctl(&self) -> bool {
        self.history.rules().record_style == RecordStyle::Ctl
    }
}

/// Why a game, or the rest of a text, cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct RecordError {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}
