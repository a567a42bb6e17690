//! A book's file. `docs/formats.md` describes the format.
//!
//! It holds moves and no keys, so that it outlives a change in how positions are hashed.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use vibria_rules::{MoveCode, Rules};
use vibria_storage::{Envelope, FileError, FileKind, InFile, read_within, write_bytes};

use super::{Book, BookMove, Tally};

const ENVELOPE: Envelope = Envelope { magic: b"VIBRBOOK", version: 1, max_bytes: 1 << 30 };

#[derive(Serialize, Deserialize)]
struct BookFile<'a> {
    game: &'a str,
    /// A list of codes and tallies for the initial position, then one for the position after each move listed,
    /// the latest first. A position that has been listed before gets an empty one.
    lists: Vec<Vec<(u32, Tally)>>,
}

impl Book {
    /// What a book of this game may replace.
    pub fn file_kind(rules: &Rules) -> FileKind<'static> {
        FileKind::Sealed { name: "book", envelope: &ENVELOPE, game: rules.name }
    }

    /// Reads and checks a book's file.
    pub fn open(rules: &'static Rules, path: &Path) -> Result<Self, FileError> {
        let bytes = read_within(path, ENVELOPE.max_bytes)?;
        if !bytes.starts_with(ENVELOPE.magic) {
            return Err(FileError::new(path, "it is not one of vibria's books; 'book build' makes them"));
        }
        let file: BookFile = ENVELOPE.open(&bytes).in_file(path)?;
        if file.game != rules.name {
            return Err(FileError::new(
                path,
                format!("it is a book of {:.40}, not {}", file.game, rules.name),
            ));
        }
        Self::of_lists(rules, file.lists).ok_or("it is damaged (no games give its moves)").in_file(path)
    }

    fn of_lists(rules: &'static Rules, lists: Vec<Vec<(u32, Tally)>>) -> Option<Self> {
        let mut book = Self { rules, moves: HashMap::new() };
        let mut reached = vec![rules.start()];
        for list in lists {
            let position = reached.pop()?;
            let mut unlisted = position.legal_moves();
            let mut moves = Vec::new();
            for (code, tally) in list {
                let game_move =
                    unlisted.swap_remove(unlisted.iter().position(|&legal| legal == MoveCode(code))?);
                if tally.finished > tally.games || !(0.0..=tally.finished.into()).contains(&tally.points) {
                    return None;
                }
                moves.push(BookMove { game_move, tally });
                reached.push(position.position_after(game_move));
            }
            if !moves.is_empty() {
                book.moves.insert(position.key(), moves);
            }
        }
        if reached.is_empty() { Some(book) } else { None }
    }

    /// Writes it, in place of any other book of its game.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        let mut lists = Vec::new();
        let mut reached = vec![self.rules.start()];
        let mut listed = HashSet::new();
        while let Some(position) = reached.pop() {
            let moves = if listed.insert(position.key()) { self.moves(&position) } else { Vec::new() };
            reached.extend(moves.iter().map(|known| position.position_after(known.game_move)));
            lists.push(moves.iter().map(|known| (known.game_move.0, known.tally)).collect());
        }
        let file = BookFile { game: self.rules.name, lists };
        write_bytes(path, Self::file_kind(self.rules), &ENVELOPE.seal(&file))
    }
}
