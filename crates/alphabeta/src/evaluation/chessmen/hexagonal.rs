use vibria_rules::Side;
use vibria_rules::hex::{Cell, CellSet, Kind, Move, Piece, Position, Variant};

use super::board::{Board, MAX_KINDS, Set};

impl Set for CellSet {
    type Cell = Cell;

    #[inline(always)]
    fn of(cell: Cell) -> Self {
        Self::single(cell)
    }

    #[inline(always)]
    fn cells(self) -> impl Iterator<Item = Cell> {
        self.into_iter()
    }

    #[inline(always)]
    fn count(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        Self::is_empty(self)
    }
}

/// The place of each of the rules' kinds in the variant's list.
const fn numbers<V: Variant>() -> [usize; MAX_KINDS] {
    let mut numbers = [0; MAX_KINDS];
    let mut place = 0;
    while place < V::KINDS.len() {
        numbers[V::KINDS[place] as usize] = place;
        place += 1;
    }
    numbers
}

#[inline(always)]
fn number<V: Variant>(kind: Kind) -> usize {
    (const { &numbers::<V>() })[kind as usize]
}

impl<V: Variant> Board for Position<V> {
    type Set = CellSet;

    const CELLS: CellSet = Self::BOARD;
    const KING: usize = V::KINDS.len() - 1;
    const BISHOP: usize = numbers::<V>()[Kind::Bishop as usize];
    const FILE_STEP: i32 = 1;

    fn kind_name(kind: usize) -> &'static str {
        V::KINDS[kind].name()
    }

    #[inline(always)]
    fn index(cell: Cell) -> usize {
        cell.index()
    }

    fn coordinates(cell: Cell) -> (i32, i32) {
        ((cell.column() - Cell::CENTRE.column()).into(), (cell.line() - Cell::CENTRE.line()).into())
    }

    #[inline(always)]
    fn distance(a: Cell, b: Cell) -> usize {
        a.distance(b).into()
    }

    #[inline(always)]
    fn ends(game_move: Move) -> (Cell, Cell) {
        (game_move.origin(), game_move.destination())
    }

    #[inline(always)]
    fn promotion_kind(game_move: Move) -> Option<usize> {
        game_move.promotion().map(number::<V>)
    }

    #[inline(always)]
    fn army_of(&self, side: Side) -> CellSet {
        self.army(side)
    }

    #[inline(always)]
    fn men(&self, side: Side, kind: usize) -> CellSet {
        self.pieces(side, V::KINDS[kind])
    }

    #[inline(always)]
    fn king_of(&self, side: Side) -> Cell {
        self.king(side)
    }

    #[inline(always)]
    fn kind_on(&self, cell: Cell) -> usize {
        self.kind_at(cell).map_or(0, number::<V>)
    }

    #[inline(always)]
    fn reach(&self, side: Side, kind: usize, from: Cell) -> CellSet {
        if kind == Self::KING {
            self.king_zone(side)
        } else {
            self.attacks(Piece { side, kind: V::KINDS[kind] }, from)
        }
    }

    #[inline(always)]
    fn attackers_of(&self, cell: Cell, attacker: Side, occupied: CellSet) -> CellSet {
        self.attackers(cell, attacker, occupied)
    }

    #[inline(always)]
    fn victim_kind(&self, legal_move: Move) -> Option<usize> {
        self.captured_cell(legal_move).map(|cell| self.kind_on(cell))
    }

    #[inline(always)]
    fn king_is_attacked(&self) -> bool {
        self.in_check()
    }

    #[inline(always)]
    fn add_forcing(&self, moves: &mut Vec<Move>) {
        self.add_forcing_moves(moves);
    }

    fn with_turn_passed(&self) -> Option<Self> {
        Some(self.passed())
    }

    /// The square of the true distance from the middle, which is greatest in the corners.
    fn cornering(&self, side: Side) -> i32 {
        let (across, along) = Self::coordinates(self.king(side));
        25 * (3 * across * across + along * along) / (V::RADIUS * V::RADIUS) as i32
    }
}
