use std::fmt::Debug;

use super::{Cell, CellSet, Kind, fen, pdtl};
use crate::{BySide, Side, Value};

/// One hexagonal chess game. Only this crate defines them.
pub trait Variant: Definition {
    /// The game's kinds of piece, in the rough order of their reach, ending with the king.
    const KINDS: &'static [Kind];
    /// The steps from the middle of the board to its edge.
    const RADIUS: usize = Self::RULES.radius as usize;
}

/// The part of a [`Variant`] that is private to the crate.
pub trait Definition: Copy + Debug + PartialEq + Send + Sync + 'static {
    const RULES: &'static Rules;
    const HAS_ALMOGAVERS: bool = false;
}

/// Everything in which the variants' rules differ. It is a constant, so unused rules compile away.
pub struct Rules {
    pub name: &'static str,
    pub title: &'static str,
    pub family: Family,
    pub start: &'static str,
    pub radius: i8,
    pub board: CellSet,
    pub columns: &'static str,
    /// The letter of each of [`Variant::KINDS`].
    pub letters: &'static str,
    pub stalemate: Value,
    /// A king with at most one piece of these kinds cannot win. None if even a bare king can score.
    pub harmless: Option<&'static [Kind]>,
    pub knights_ride: bool,
    /// Whether elephants and almogavers take, and are taken, en passant.
    pub wide_en_passant: bool,
    pub pawns: PawnRules,
    /// Where the king starts, for White.
    pub king_home: Cell,
    /// Where the king's rook and the queen's rook start, for White.
    pub rook_homes: [Cell; 2],
    /// Where an unmoved king may jump.
    pub leaps: BySide<CellSet>,
    /// Stored games refer to these by their place in the list.
    pub castlings: &'static [Castling],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// Cesc Sasal's games. They are written in PDTL and CTL-AN, and a pawn may wait for its promotion.
    Cescacs,
    /// Games with the pieces of orthodox chess. They are written in a kind of FEN, and in coordinates.
    Orthodox,
}

pub struct PawnRules {
    pub attacks: fn(Cell, Side) -> CellSet,
    /// Whether pawns step obliquely, and so can be captured scornfully.
    pub step_obliquely: bool,
    /// Whether a diagonal capture is scornful too.
    pub captures_scorn: bool,
    pub double_step_from: BySide<CellSet>,
    pub triple_step_from: BySide<CellSet>,
    pub promote_on: BySide<CellSet>,
    /// Stored games refer to these by their place in the list.
    pub promotions: &'static [(Kind, Quota)],
}

/// A pawn may become a piece only while its side has fewer of them than this.
#[derive(Clone, Copy)]
pub enum Quota {
    Unlimited,
    Total(usize),
    OnePerColour,
}

/// Where a castling takes White's king, king's rook and queen's rook.
pub struct Castling {
    pub name: &'static str,
    pub king: Cell,
    pub rooks: [Option<Cell>; 2],
}

pub(super) fn letter<V: Variant>(kind: Kind) -> char {
    V::KINDS
        .iter()
        .zip(V::RULES.letters.chars())
        .find(|&(&listed, _)| listed == kind)
        .map_or('?', |found| found.1)
}

pub(super) fn kind_of_letter<V: Variant>(letter: char) -> Option<Kind> {
    V::RULES.letters.find(letter.to_ascii_uppercase()).map(|place| V::KINDS[place])
}

/// In lower case.
pub(super) fn cell_name<V: Variant>(cell: Cell) -> String {
    match V::RULES.family {
        Family::Cescacs => pdtl::cell_name(cell).to_ascii_lowercase(),
        Family::Orthodox => fen::cell_name::<V>(cell),
    }
}

pub(super) fn parse_cell<V: Variant>(name: &str) -> Option<Cell> {
    match V::RULES.family {
        Family::Cescacs => pdtl::parse_cell(name),
        Family::Orthodox => fen::parse_cell::<V>(name),
    }
}
