//! A book's file. `docs/formats.md` describes the format.
//!
//! It holds moves and no keys, so that it outlives a change in how positions are hashed.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use vibria_rules::Game;
use vibria_storage::{Envelope, read_within, write_atomically};

use super::{Book, BookMove, Tally};
use crate::TableError;

const ENVELOPE: Envelope = Envelope { magic: b"VIBRBOOK", version: 1, max_bytes: 1 << 30 };

#[derive(Serialize, Deserialize)]
struct BookFile<'a> {
    game: &'a str,
    /// A list of codes and tallies for the initial position, then one for the position after each move listed,
    /// the latest first. A position that has been listed before gets an empty one.
    lists: Vec<Vec<(u32, Tally)>>,
}

impl<G: Game> Book<G> {
    /// Reads and checks a book's file.
    pub fn open(path: &Path) -> Result<Self, TableError> {
        let bytes = read_within(path, ENVELOPE.max_bytes).map_err(|error| TableError::file(path, error))?;
        if !bytes.starts_with(ENVELOPE.magic) {
            return Err(TableError::file(path, "it is not one of vibria's books; 'book build' makes them"));
        }
        let file: BookFile = ENVELOPE.open(&bytes).map_err(|error| TableError::file(path, error))?;
        if file.game != G::NAME {
            return Err(TableError::file(
                path,
                format!("it is a book of {:.40}, not {}", file.game, G::NAME),
            ));
        }
        Self::of_lists(file.lists)
            .ok_or_else(|| TableError::file(path, "it is damaged (no games give its moves)"))
    }

    fn of_lists(lists: Vec<Vec<(u32, Tally)>>) -> Option<Self> {
        let mut book = Self { moves: HashMap::new() };
        let mut reached = vec![G::start()];
        for list in lists {
            let position = reached.pop()?;
            let mut legal = position.legal_moves();
            let mut moves = Vec::new();
            for (code, tally) in list {
                let game_move = legal.swap_remove(legal.iter().position(|&next| G::move_code(next) == code)?);
                let is_possible =
                    tally.finished <= tally.games && (0.0..=tally.finished.into()).contains(&tally.points);
                moves.push(is_possible.then_some(BookMove { game_move, tally })?);
                reached.push(position.after(game_move));
            }
            if !moves.is_empty() {
                book.moves.insert(position.key(), moves);
            }
        }
        if reached.is_empty() { Some(book) } else { None }
    }

    /// Writes it, in place of any file that is there.
    pub fn save(&self, path: &Path) -> Result<(), TableError> {
        let mut lists = Vec::new();
        let mut reached = vec![G::start()];
        let mut listed = HashSet::new();
        while let Some(position) = reached.pop() {
            let moves = if listed.insert(position.key()) { self.moves(&position) } else { Vec::new() };
            reached.extend(moves.iter().map(|known| position.after(known.game_move)));
            lists.push(moves.iter().map(|known| (G::move_code(known.game_move), known.tally)).collect());
        }
        write_atomically(path, &ENVELOPE.seal(&BookFile { game: G::NAME, lists }))
            .map_err(|error| TableError::file(path, error))
    }
}
