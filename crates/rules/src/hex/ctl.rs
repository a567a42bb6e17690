//! CTL-AN, the move notation of the author of C'escacs. `docs/rules/cescacs.md` describes it.

use super::geometry::{jumps, king_steps};
use super::special::SpecialCapture;
use super::variant::{cell_name, kind_of_letter, letter, parse_cell};
use super::{Cell, Kind, Move, Position, Variant};
use crate::Game;

pub(super) fn write<V: Variant>(position: &Position<V>, legal_move: Move) -> String {
    let Move { from, to, promotion, .. } = legal_move;
    let with_piece = |piece: Cell, cell: Cell| {
        let kind = position.kind_at(piece).filter(|&kind| kind != Kind::Pawn);
        kind.map(letter::<V>).into_iter().collect::<String>() + &cell_name::<V>(cell)
    };
    let mut text = if legal_move.castling().is_some() {
        legal_move.text::<V>()
    } else if from == to {
        cell_name::<V>(from)
    } else {
        let victim = position.captured_cell(legal_move).unwrap_or(to);
        format!("{}{}{}", with_piece(from, from), separator(position, legal_move), with_piece(victim, to))
    };
    if position.kind_at(from) == Some(Kind::Pawn) && V::RULES.pawns.promote_on[position.mover].contains(to) {
        text.extend(['=', promotion.map_or('&', letter::<V>)]);
    }
    text.to_ascii_uppercase() + check_mark(&position.after(legal_move))
}

fn separator<V: Variant>(position: &Position<V>, legal_move: Move) -> &'static str {
    let Some(victim) = position.captured_cell(legal_move) else { return "-" };
    let scornful = SpecialCapture::Scornful { capturer: legal_move.from };
    match victim.distance(legal_move.to) {
        0 if position.exposed.is_some_and(|exposed| exposed.to == scornful && exposed.victim == victim) => {
            "@"
        }
        0 => "×",
        1 => "@",
        _ => "@@",
    }
}

fn check_mark<V: Variant>(position: &Position<V>) -> &'static str {
    let checkers = position.king_threats().checkers;
    let king = position.king(position.mover);
    match checkers.len() {
        0 => "",
        _ if !position.has_legal_move() => "#",
        1 if (checkers & (king_steps(king) | jumps(king))).is_empty() => "+∞",
        1 => "+^",
        _ => "++",
    }
}

/// The legal moves that `text` can mean. A letter that is given must be that of the piece.
pub(super) fn read<V: Variant>(position: &Position<V>, text: &str) -> Vec<Move> {
    let mut moves = position.legal_moves();
    match Parts::read::<V>(&text.to_ascii_lowercase()) {
        Some(parts) => moves.retain(|&legal| parts.describe(position, legal)),
        None => moves.clear(),
    }
    moves
}

struct Parts {
    from: (Option<Kind>, Cell),
    to: (Option<Kind>, Cell),
    promotion: Option<Kind>,
}

impl Parts {
    fn read<V: Variant>(text: &str) -> Option<Self> {
        let (path, promotion) = match text.split_once('=') {
            Some((path, "&")) => (path, None),
            Some((path, new)) => (path, Some(kind_of_letter::<V>(new.parse().ok()?)?)),
            None => (text, None),
        };
        let (from, rest) = read_place::<V>(path)?;
        let rest = rest.trim_start_matches(['-', '×', '*', '@']);
        // The notation forbids an x for a capture, as X is a column. People type one all the same.
        let places = [Some(rest), rest.strip_prefix('x')].into_iter().flatten().filter_map(read_place::<V>);
        let to = places.filter(|place| place.1.is_empty()).map(|place| place.0).next();
        let to = if rest.is_empty() { to.unwrap_or((None, from.1)) } else { to? };
        Some(Self { from, to, promotion })
    }

    fn describe<V: Variant>(&self, position: &Position<V>, legal_move: Move) -> bool {
        let victim = position.captured_cell(legal_move).and_then(|cell| position.kind_at(cell));
        (legal_move.from, legal_move.to, legal_move.castling()) == (self.from.1, self.to.1, None)
            && self.promotion.is_none_or(|kind| legal_move.promotion == Some(kind))
            && self.from.0.is_none_or(|kind| position.kind_at(legal_move.from) == Some(kind))
            && self.to.0.is_none_or(|kind| victim == Some(kind))
    }
}

/// A hex with the piece named before it, if one is, and the text that follows.
fn read_place<V: Variant>(text: &str) -> Option<((Option<Kind>, Cell), &str)> {
    let (kind, text) = match text.as_bytes() {
        &[piece @ b'a'..=b'z', b'a'..=b'z', ..] => (Some(kind_of_letter::<V>(piece.into())?), &text[1..]),
        _ => (None, text),
    };
    let rest = text.get(1..)?.trim_start_matches(|symbol: char| symbol.is_ascii_digit());
    let name = &text[..text.len() - rest.len()];
    Some(((kind, parse_cell::<V>(name)?), rest))
}
