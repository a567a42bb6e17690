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

const ENVELOPE: Envelope = Envelope { magic: b"VIBRBOOK", version: 1, most_bytes: 1 << 30 };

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
        let bytes = read_within(path, ENVELOPE.most_bytes).map_err(|error| TableError::file(path, error))?;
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
        let (mut book, mut reached) = (Self { moves: HashMap::new() }, vec![G::start()]);
        for list in lists {
            let position = reached.pop()?;
            let (mut legal, mut moves) = (position.legal_moves(), Vec::new());
            for (code, tally) in list {
                let game_move = legal.swap_remove(legal.iter().position(|&next| G::move_code(next) == code)?);
                let is_possible =
                    tally.finished <= tally.games && (0.0..=tally.finished.into()).contains(&tally.points);
                moves.push(is_possible.then_some(BookMove { game_move, tally })?);
                reached.push(position.after(game_move));
            }
            book.moves.extend((!moves.is_empty()).then(|| (position.key(), moves)));
        }
        reached.is_empty().then_some(book)
    }

    /// Writes it, in place of any file that is there.
    pub fn save(&self, path: &Path) -> Result<(), TableError> {
        let (mut lists, mut reached, mut listed) = (Vec::new(), vec![G::start()], HashSet::new());
        while let Some(position) = reached.pop() {
            let moves = if listed.insert(position.key()) { self.moves(&position) } else { Vec::new() };
            reached.extend(moves.iter().map(|known| position.after(known.game_move)));
            lists.push(moves.iter().map(|known| (G::move_code(known.game_move), known.tally)).collect());
        }
        write_atomically(path, &ENVELOPE.seal(&BookFile { game: G::NAME, lists }))
            .map_err(|error| TableError::file(path, error))
    }
}
