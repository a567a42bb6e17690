//! Standard algebraic notation, with its long form and figurines.

use super::{Chess, Kind, Move, square};
use crate::Game;

pub(super) fn write(position: &Chess, legal_move: Move) -> String {
    let after = position.after(legal_move);
    let check = match after.in_check() {
        true if after.legal_moves().is_empty() => "#",
        true => "+",
        false => "",
    };
    let Move { origin, destination, promotion } = legal_move;
    if position.is_castling(legal_move) {
        return format!("O-O{}{check}", if destination < origin { "-O" } else { "" });
    }
    let is_capture = position.victim(legal_move).is_some();
    let from = square(origin).to_string();
    let piece = match position.kind_at(origin) {
        Some(Kind::Pawn) | None => from[..usize::from(is_capture)].into(),
        Some(kind) => format!("{}{}", kind.letter(), &from[distinguishing_part(position, legal_move)]),
    };
    let promotion = promotion.map_or(String::new(), |kind| format!("={}", kind.letter()));
    format!("{piece}{}{}{promotion}{check}", if is_capture { "x" } else { "" }, square(destination))
}

/// What must be said of the origin's name: nothing, its file, its rank, or both.
fn distinguishing_part(position: &Chess, chosen: Move) -> std::ops::Range<usize> {
    let mut rivals = position.legal_moves();
    rivals.retain(|rival| {
        rival.destination == chosen.destination
            && rival.origin != chosen.origin
            && position.kind_at(rival.origin) == position.kind_at(chosen.origin)
    });
    match rivals.as_slice() {
        [] => 0..0,
        _ if rivals.iter().all(|rival| rival.origin % 8 != chosen.origin % 8) => 0..1,
        _ if rivals.iter().all(|rival| rival.origin / 8 != chosen.origin / 8) => 1..2,
        _ => 0..2,
    }
}

/// The legal moves that `text` can mean, in any case. Only a `b` has two readings, and its case picks the first to try.
pub(super) fn read(position: &Chess, text: &str) -> Vec<Move> {
    let plain: String =
        text.chars().filter(|symbol| !"-×:=/()".contains(*symbol)).map(without_figurine).collect();
    let lower = plain.to_ascii_lowercase().replace('x', "").replace('0', "o");
    let meaning = |is_meant: &dyn Fn(Move) -> bool| {
        let mut moves = position.legal_moves();
        moves.retain(|&legal| is_meant(legal));
        moves
    };
    if lower == "oo" || lower == "ooo" {
        return meaning(&|legal| {
            position.is_castling(legal) && (legal.destination > legal.origin) == (lower == "oo")
        });
    }
    let of_kind = |kind: Option<Kind>, path: &str| {
        kind.zip(Path::read(path))
            .map_or(Vec::new(), |(kind, path)| meaning(&|legal| path.fits(position, kind, legal)))
    };
    let by_pawn = of_kind(Some(Kind::Pawn), &lower);
    let mut by_letter =
        of_kind(lower.chars().next().and_then(Kind::of_letter), lower.get(1..).unwrap_or_default());
    let has_lower_case = plain.contains(|symbol: char| symbol.is_ascii_lowercase() && symbol != 'x');
    if plain.starts_with('B') && has_lower_case && !by_letter.is_empty() {
        return by_letter;
    }
    if matches!(lower.as_bytes(), [b'b', b'1'..=b'8', _, _, ..]) {
        // These are coordinates, unless they fit no move and are just how a bishop's must be written.
        let by_coordinates = Kind::ALL.map(|kind| of_kind(Some(kind), &lower)).concat();
        by_letter.retain(|&legal| distinguishing_part(position, legal) == (1..2));
        return if by_coordinates.is_empty() { by_letter } else { by_coordinates };
    }
    if plain.starts_with('b') && !by_pawn.is_empty() { by_pawn } else { [by_pawn, by_letter].concat() }
}

fn without_figurine(symbol: char) -> char {
    let place = "♙♘♗♖♕♔♟♞♝♜♛♚".chars().position(|figurine| figurine == symbol);
    place.map_or(symbol, |place| Kind::ALL[place % 6].letter())
}

/// All that follows the piece's letter.
struct Path {
    file: Option<u8>,
    rank: Option<u8>,
    destination: u8,
    promotion: Option<Kind>,
}

impl Path {
    fn read(text: &str) -> Option<Self> {
        let promotion = text.chars().last().and_then(Kind::of_letter);
        let &[ref from @ .., to_file @ b'a'..=b'h', to_rank @ b'1'..=b'8'] =
            &text.as_bytes()[..text.len() - usize::from(promotion.is_some())]
        else {
            return None;
        };
        let (file, rank) = match *from {
            [] => (None, None),
            [file @ b'a'..=b'h'] => (Some(file - b'a'), None),
            [rank @ b'1'..=b'8'] => (None, Some(rank - b'1')),
            [file @ b'a'..=b'h', rank @ b'1'..=b'8'] => (Some(file - b'a'), Some(rank - b'1')),
            _ => return None,
        };
        Some(Self { file, rank, destination: 8 * (to_rank - b'1') + (to_file - b'a'), promotion })
    }

    fn fits(&self, position: &Chess, kind: Kind, legal_move: Move) -> bool {
        // A pawn whose file is not given goes straight ahead.
        let file = if kind == Kind::Pawn { self.file.or(Some(self.destination % 8)) } else { self.file };
        let names_own_file_alone =
            kind == Kind::Pawn && self.file == Some(self.destination % 8) && self.rank.is_none();
        legal_move.destination == self.destination
            && position.kind_at(legal_move.origin) == Some(kind)
            && !names_own_file_alone
            && file.is_none_or(|file| legal_move.origin % 8 == file)
            && self.rank.is_none_or(|rank| legal_move.origin / 8 == rank)
            && self.promotion.is_none_or(|promotion| legal_move.promotion == Some(promotion))
    }
}
