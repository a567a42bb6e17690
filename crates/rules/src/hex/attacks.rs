use super::geometry::{ahead, between, diagonal_steps, jumps, king_steps};
use super::geometry::{lines_through, steep_diagonals};
use super::{Cell, CellSet, Kind, Piece, Position, Variant};
use crate::{Game, Side};

/// What threatens the king of the side to move.
pub(super) struct KingThreats {
    pub checkers: CellSet,
    /// The king's own pieces that alone shield it.
    pub pinned: CellSet,
}

impl<V: Variant> Position<V> {
    /// The hexes on which `piece` could capture if it stood on `from`, pinned or not.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn attacks(&self, piece: Piece, from: Cell) -> CellSet {
        let occupied = self.occupied();
        let cells = match piece.kind {
            Kind::Pawn => self.pawn_attacks(from, piece.side),
            Kind::Elephant => elephant_attacks(from, piece.side, occupied),
            Kind::Almogaver => diagonal_steps(from),
            Kind::Bishop => self.lines.diagonal_slides(from),
            Kind::Knight => jumps(from),
            Kind::Pegasus => self.lines.diagonal_slides(from) | jumps(from),
            Kind::Rook => self.lines.orthogonal_slides(from),
            Kind::Wyvern => self.lines.orthogonal_slides(from) | jumps(from),
            Kind::Queen => self.lines.orthogonal_slides(from) | self.lines.diagonal_slides(from),
            Kind::King => king_steps(from) | self.leaps(piece.side),
        };
        cells & V::RULES.board
    }

    /// The hexes next to the king of `side`, orthogonally or diagonally.
    #[inline(always)]
    pub fn king_zone(&self, side: Side) -> CellSet {
        king_steps(self.king(side)) & V::RULES.board
    }

    /// Whether the side to move is in check.
    #[inline]
    pub fn in_check(&self) -> bool {
        self.is_attacked(self.king(self.side_to_move()), !self.side_to_move())
    }

    /// Whether a piece of `attacker` could capture on `cell`.
    #[inline]
    pub fn is_attacked(&self, cell: Cell, attacker: Side) -> bool {
        self.is_attacked_through(cell, attacker, self.occupied())
    }

    /// The pieces of `attacker` that could capture on `cell` if only the hexes of `occupied` held pieces.
    /// A king's leap does not count.
    #[inline(always)]
    pub fn attackers(&self, cell: Cell, attacker: Side, occupied: CellSet) -> CellSet {
        let blockable = self.aimed_at(cell, attacker).into_iter();
        let unblocked = blockable.filter(|&from| (between(from, cell) & occupied).is_empty());
        unblocked.fold(self.unblockable_attackers(cell, attacker), CellSet::with) & occupied
    }

    /// Like [`Position::is_attacked`], if only the hexes of `occupied` blocked.
    #[inline]
    pub(super) fn is_attacked_through(&self, cell: Cell, attacker: Side, occupied: CellSet) -> bool {
        let blockable = self.aimed_at(cell, attacker);
        !self.unblockable_attackers(cell, attacker).is_empty()
            || self.leaps(attacker).contains(cell)
            || blockable.into_iter().any(|from| (between(from, cell) & occupied).is_empty())
    }

    #[inline]
    pub(super) fn king_threats(&self) -> KingThreats {
        let king = self.king(self.mover);
        let enemy = !self.mover;
        let mut threats =
            KingThreats { checkers: self.unblockable_attackers(king, enemy), pinned: CellSet::EMPTY };
        for from in self.aimed_at(king, enemy) {
            let blockers = between(from, king) & self.occupied();
            match blockers.len() {
                0 => threats.checkers = threats.checkers.with(from),
                1 => threats.pinned |= blockers & self.army(self.mover),
                _ => {}
            }
        }
        threats
    }

    /// The pieces, of either side, that alone stand between the king of `side` and an enemy's line.
    #[inline(always)]
    pub fn screens(&self, side: Side) -> CellSet {
        let lines = self.aimed_at(self.king(side), !side).into_iter();
        let blockers = lines.map(|from| between(from, self.king(side)) & self.occupied());
        blockers.filter(|blockers| blockers.len() == 1).fold(CellSet::EMPTY, |all, one| all | one)
    }

    /// The pieces that attack `cell` with one step or jump, a king's leap aside.
    #[inline(always)]
    fn unblockable_attackers(&self, cell: Cell, attacker: Side) -> CellSet {
        let jumpers = self.of_kind(Kind::Knight) | self.of_kind(Kind::Pegasus) | self.of_kind(Kind::Wyvern);
        let almogavers = if V::HAS_ALMOGAVERS { self.of_kind(Kind::Almogaver) } else { CellSet::EMPTY };
        let attackers = jumps(cell) & jumpers
            | diagonal_steps(cell) & almogavers
            | king_steps(cell) & self.of_kind(Kind::King)
            | self.pawn_attacks(cell, !attacker) & self.of_kind(Kind::Pawn)
            | (steep_diagonals(cell) | ahead(cell, !attacker, 1)) & self.of_kind(Kind::Elephant);
        attackers & self.army(attacker)
    }

    /// The pieces that attack `cell` along a line unless something stands between.
    #[inline(always)]
    fn aimed_at(&self, cell: Cell, attacker: Side) -> CellSet {
        let (orthogonals, diagonals) = lines_through(cell);
        let queens = self.of_kind(Kind::Queen);
        let aimed = orthogonals & (queens | self.of_kind(Kind::Rook) | self.of_kind(Kind::Wyvern))
            | diagonals & (queens | self.of_kind(Kind::Bishop) | self.of_kind(Kind::Pegasus))
            | ahead(cell, !attacker, 2) & self.of_kind(Kind::Elephant);
        aimed & self.army(attacker)
    }

    #[inline(always)]
    pub(super) fn pawn_attacks(&self, from: Cell, side: Side) -> CellSet {
        (V::RULES.pawns.attacks)(from, side)
    }

    #[inline(always)]
    pub(super) fn leaps(&self, side: Side) -> CellSet {
        if self.may_leap(side) { V::RULES.leaps[side] } else { CellSet::EMPTY }
    }
}

#[inline(always)]
fn elephant_attacks(from: Cell, side: Side, occupied: CellSet) -> CellSet {
    let first = ahead(from, side, 1);
    let second = if (first & occupied).is_empty() { ahead(from, side, 2) } else { CellSet::EMPTY };
    steep_diagonals(from) | first | second
}
