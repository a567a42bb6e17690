use std::marker::PhantomData;

use super::castling::Rights;
use super::lines::Lines;
use super::special::Exposed;
use super::variant::Family;
use super::{Cell, CellSet, Kind, Move, Piece, Variant};
use crate::{BySide, Side, mix};

/// A position of the hexagonal chess variant `V`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position<V: Variant> {
    by_side: BySide<CellSet>,
    by_kind: [CellSet; Kind::COUNT],
    kinds: [Option<Kind>; Cell::COUNT],
    pub(super) lines: Lines,
    kings: BySide<Cell>,
    pieces_key: u64,
    pub(super) mover: Side,
    pub(super) rights: BySide<Rights>,
    pub(super) exposed: Option<Exposed>,
    pub(super) halfmove_clock: u16,
    pub(super) move_number: u16,
    variant: PhantomData<V>,
}

impl<V: Variant> Position<V> {
    pub(super) fn empty() -> Self {
        Self {
            by_side: BySide::default(),
            by_kind: [CellSet::EMPTY; Kind::COUNT],
            kinds: [None; Cell::COUNT],
            lines: Lines::EMPTY,
            kings: BySide([Cell::CENTRE; 2]),
            pieces_key: 0,
            mover: Side::White,
            rights: BySide::default(),
            exposed: None,
            halfmove_clock: 0,
            move_number: 1,
            variant: PhantomData,
        }
    }

    /// The hexes that hold a piece.
    #[inline(always)]
    pub fn occupied(&self) -> CellSet {
        self.by_side[Side::White] | self.by_side[Side::Black]
    }

    /// The hexes that hold a piece of `side`.
    #[inline(always)]
    pub fn army(&self, side: Side) -> CellSet {
        self.by_side[side]
    }

    /// The hexes that hold a piece of this side and kind.
    #[inline(always)]
    pub fn pieces(&self, side: Side, kind: Kind) -> CellSet {
        self.by_side[side] & self.of_kind(kind)
    }

    #[inline(always)]
    pub(super) fn of_kind(&self, kind: Kind) -> CellSet {
        self.by_kind[kind as usize]
    }

    /// The kind of the piece on a hex.
    #[inline(always)]
    pub fn kind_at(&self, cell: Cell) -> Option<Kind> {
        self.kinds[cell.index()]
    }

    /// The piece on a hex.
    pub fn piece_at(&self, cell: Cell) -> Option<Piece> {
        let side = if self.army(Side::White).contains(cell) { Side::White } else { Side::Black };
        self.kind_at(cell).map(|kind| Piece { side, kind })
    }

    /// Where the king of `side` stands.
    #[inline(always)]
    pub fn king(&self, side: Side) -> Cell {
        self.kings[side]
    }

    /// The plies since the last capture or pawn move.
    #[inline(always)]
    pub fn halfmove_clock(&self) -> usize {
        self.halfmove_clock.into()
    }

    /// Whether the king of `side` has never moved, and so may still leap.
    #[inline(always)]
    pub fn may_leap(&self, side: Side) -> bool {
        self.rights[side].king
    }

    /// The position if the side to move, which must not be in check, could pass.
    #[inline]
    pub fn passed(&self) -> Self {
        Self { mover: !self.mover, exposed: None, ..*self }
    }

    /// The hexes of this variant's board.
    pub const BOARD: CellSet = V::RULES.board;

    /// The hex whose piece a legal move takes, which for en passant is not its destination.
    #[inline(always)]
    pub fn captured_cell(&self, legal_move: Move) -> Option<Cell> {
        let Move { from, to, .. } = legal_move;
        if self.kind_at(to).is_some() {
            return if from == to { None } else { Some(to) };
        }
        let exposed = self.exposed?;
        let en_passant = self.en_passant_steps(self.kind_at(from)?, from, self.mover).contains(to)
            && self.crossed().contains(to);
        if en_passant { Some(exposed.victim) } else { None }
    }

    #[inline]
    pub(super) fn hash(&self) -> u64 {
        let rights = self.rights[Side::White].bits() << 3 | self.rights[Side::Black].bits();
        // C'escacs compares positions by their text, and the others by the captures that are legal.
        let counts = |&exposed: &Exposed| V::RULES.family == Family::Cescacs || self.can_capture(exposed);
        let exposed = self.exposed.filter(counts).map_or(0, Exposed::bits);
        self.pieces_key ^ mix(1 << 40 | exposed << 7 | rights << 1 | self.mover as u64)
    }

    #[inline]
    pub(super) fn put(&mut self, cell: Cell, piece: Piece) {
        self.toggle(cell, piece);
        self.kinds[cell.index()] = Some(piece.kind);
        if piece.kind == Kind::King {
            self.kings[piece.side] = cell;
        }
    }

    /// Lifts the piece that `side` has on `cell`.
    #[inline]
    pub(super) fn take(&mut self, cell: Cell, side: Side) -> Kind {
        let kind = self.kinds[cell.index()].take().expect("a legal move lifts only pieces that are there");
        self.toggle(cell, Piece { side, kind });
        kind
    }

    #[inline]
    fn toggle(&mut self, cell: Cell, piece: Piece) {
        self.by_side[piece.side] ^= CellSet::single(cell);
        self.by_kind[piece.kind as usize] ^= CellSet::single(cell);
        self.lines.toggle(cell);
        self.pieces_key ^= mix((cell.index() << 8 | (piece.kind as usize) << 1 | piece.side as usize) as u64);
    }

    #[inline]
    pub(super) fn make(&mut self, legal_move: Move) {
        let Move { from, to, promotion, .. } = legal_move;
        let mover = self.mover;
        let captured = self.captured_cell(legal_move);
        if let Some(cell) = captured {
            self.take(cell, !mover);
            self.forfeit_rights(cell, !mover);
        }
        let kind = self.take(from, mover);
        self.put(to, Piece { side: mover, kind: promotion.unwrap_or(kind) });
        self.forfeit_rights(from, mover);
        if let Some(index) = legal_move.castling() {
            self.move_castling_rooks(index);
        }

        self.exposed = self.exposed_by(kind, from, to, captured.is_some());
        self.halfmove_clock =
            if kind == Kind::Pawn || captured.is_some() { 0 } else { self.halfmove_clock.saturating_add(1) };
        self.move_number = self.move_number.saturating_add(mover as u16);
        self.mover = !mover;
    }

    /// The position with left and right exchanged. It obeys the same rules only once both kings have moved.
    pub(super) fn mirrored(&self) -> Self {
        let mut image = Self {
            mover: self.mover,
            exposed: self.exposed.map(Exposed::mirrored),
            halfmove_clock: self.halfmove_clock,
            move_number: self.move_number,
            ..Self::empty()
        };
        for cell in self.occupied() {
            if let Some(piece) = self.piece_at(cell) {
                image.put(cell.mirrored(), piece);
            }
        }
        image
    }
}
