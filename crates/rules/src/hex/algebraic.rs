//! Short and long algebraic notation, in which people write the games on the smaller boards.

use super::variant::{cell_name, kind_of_letter, letter};
use super::{Kind, Move, Position, Variant};
use crate::Game;

/// The legal moves that `text` can mean. `b` and `k` are both files and pieces, and their case picks the first to try.
pub(super) fn read<V: Variant>(position: &Position<V>, text: &str) -> Vec<Move> {
    let mut lower = text.to_lowercase().replace('×', "x");
    // Some name the captured piece last, as in f7e6xP.
    let mut victim = None;
    if let [.., b'x', last] = *lower.as_bytes() {
        victim = kind_of_letter::<V>(last.into());
        if victim.is_some() {
            lower.truncate(lower.len() - 2);
        }
    }
    let bare = lower.replace(['x', '-', ':', '=', '/', '(', ')'], "");
    let starts_with_file = text.starts_with(char::is_lowercase);

    let mut by_letter = Vec::new();
    let mut by_file = Vec::new();
    for legal in position.legal_moves() {
        let parts = Parts::of(position, legal);
        let Some(head) = parts.before_destination(&bare) else { continue };
        if victim.is_some() && parts.victim != victim.map(lower_letter::<V>) {
            continue;
        }
        for head in
            [Some(head), parts.victim.and_then(|victim| head.strip_suffix(victim))].into_iter().flatten()
        {
            if parts.is_named_by_file(head) {
                by_file.push(legal);
            } else if parts.is_named_by_letter(head, starts_with_file) {
                by_letter.push(legal);
            }
        }
    }
    let (mut first, second) = if starts_with_file { (by_file, by_letter) } else { (by_letter, by_file) };
    let has_no_case = !text.contains(|symbol: char| symbol.is_lowercase() && symbol != 'x');
    if first.is_empty() || has_no_case {
        first.extend(second);
    }
    first.dedup();
    first
}

fn lower_letter<V: Variant>(kind: Kind) -> char {
    letter::<V>(kind).to_ascii_lowercase()
}

/// All that can be said of a move, in lower case.
struct Parts {
    piece: char,
    origin: String,
    victim: Option<char>,
    destination: String,
    promotion: Option<char>,
}

impl Parts {
    fn of<V: Variant>(position: &Position<V>, legal_move: Move) -> Self {
        let victim = position.captured_cell(legal_move).and_then(|cell| position.kind_at(cell));
        Self {
            piece: lower_letter::<V>(position.kind_at(legal_move.from).unwrap_or(Kind::Pawn)),
            origin: cell_name::<V>(legal_move.from),
            victim: victim.map(lower_letter::<V>),
            destination: cell_name::<V>(legal_move.to),
            promotion: legal_move.promotion.map(lower_letter::<V>),
        }
    }

    fn before_destination<'t>(&self, text: &'t str) -> Option<&'t str> {
        let path = self.promotion.and_then(|promotion| text.strip_suffix(promotion)).unwrap_or(text);
        path.strip_suffix(&self.destination)
    }

    /// A pawn needs no name unless it captures.
    fn is_named_by_file(&self, head: &str) -> bool {
        let of_pawn = if self.victim.is_some() { &self.origin[..1] } else { "" };
        head == self.origin || self.piece == 'p' && head == of_pawn
    }

    /// After a small letter, a rank alone would be the coordinates of another piece.
    fn is_named_by_letter(&self, head: &str, starts_with_file: bool) -> bool {
        let (file, rank) = self.origin.split_at(1);
        let Some(place) = head.strip_prefix(self.piece) else { return false };
        ["", file, &self.origin].contains(&place)
            || place == rank && !(starts_with_file && "bk".contains(self.piece))
    }
}
