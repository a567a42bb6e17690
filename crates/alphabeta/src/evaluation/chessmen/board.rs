//! What the evaluation needs of a board. A *kind* is a number that rises with worth, from the pawn to the king.

use std::ops::{BitAnd, BitOr, Not};

use vibria_rules::{Game, Side};

pub const PAWN: usize = 0;
/// No game has more kinds.
pub const MAX_KINDS: usize = 10;

/// A set of cells.
pub trait Set:
    Copy + Default + Send + Sync + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    type Cell: Copy;

    fn of(cell: Self::Cell) -> Self;
    fn cells(self) -> impl Iterator<Item = Self::Cell>;
    fn count(self) -> usize;
    fn is_empty(self) -> bool;

    #[inline(always)]
    fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }
}

pub type Cell<B> = <<B as Board>::Set as Set>::Cell;

pub trait Board: Game {
    type Set: Set;

    const CELLS: Self::Set;
    const KING: usize;
    const BISHOP: usize;
    /// The difference in [`Board::coordinates`] between neighbouring files.
    const FILE_STEP: i32;

    fn kind_name(kind: usize) -> &'static str;
    /// Below 256.
    fn index(cell: Cell<Self>) -> usize;
    /// Rightwards and forwards for White, from the middle of the board.
    fn coordinates(cell: Cell<Self>) -> (i32, i32);
    /// In steps to an adjacent cell; below 16.
    fn distance(a: Cell<Self>, b: Cell<Self>) -> usize;
    /// A move's origin and destination.
    fn ends(game_move: Self::Move) -> (Cell<Self>, Cell<Self>);
    fn promotion_kind(game_move: Self::Move) -> Option<usize>;

    fn army_of(&self, side: Side) -> Self::Set;
    fn men(&self, side: Side, kind: usize) -> Self::Set;
    fn king_of(&self, side: Side) -> Cell<Self>;
    /// For a cell that holds a piece.
    fn kind_on(&self, cell: Cell<Self>) -> usize;
    /// Where such a piece could capture from `from`. For a king that is its neighbours.
    fn reach(&self, side: Side, kind: usize, from: Cell<Self>) -> Self::Set;
    fn attackers_of(&self, cell: Cell<Self>, attacker: Side, occupied: Self::Set) -> Self::Set;
    fn victim_kind(&self, legal_move: Self::Move) -> Option<usize>;
    fn king_is_attacked(&self) -> bool;
    fn add_forcing(&self, moves: &mut Vec<Self::Move>);
    fn with_turn_passed(&self) -> Option<Self>;
    /// From 0 to about 100, as the bare king of `side` nears a cell where it can be mated.
    fn cornering(&self, side: Side) -> i32;
}
