use std::ops::ControlFlow::{self, Continue};

use super::geometry::between;
use super::legal::{Sink, Targets};
use super::{Cell, Move, Piece, Position, Variant};
use crate::Side;

/// Which of a side's king and rooks have never moved. A rook counts only while the king does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Rights {
    pub king: bool,
    /// The king's rook, then the queen's.
    pub rooks: [bool; 2],
}

impl Rights {
    #[inline]
    pub fn bits(self) -> u64 {
        u64::from(self.king) | u64::from(self.rooks[0]) << 1 | u64::from(self.rooks[1]) << 2
    }
}

impl<V: Variant> Position<V> {
    /// Notes that the piece of `side` on `cell` has moved or been taken.
    #[inline]
    pub(super) fn forfeit_rights(&mut self, cell: Cell, side: Side) {
        let rights = &mut self.rights[side];
        if !rights.king {
            return;
        }
        let home = cell.seen_by(side);
        if home == V::RULES.king_home {
            *rights = Rights::default();
        }
        for (unmoved, rook_home) in rights.rooks.iter_mut().zip(V::RULES.rook_homes) {
            *unmoved &= home != rook_home;
        }
    }

    pub(super) fn move_castling_rooks(&mut self, index: usize) {
        let side = self.mover;
        for (home, target) in V::RULES.rook_homes.into_iter().zip(V::RULES.castlings[index].rooks) {
            if let Some(target) = target {
                let kind = self.take(home.seen_by(side), side);
                self.put(target.seen_by(side), Piece { side, kind });
            }
        }
    }

    /// Gives `sink` the castlings of a king that is not in check.
    #[inline]
    pub(super) fn castlings(&self, targets: &Targets, sink: &mut impl Sink) -> ControlFlow<()> {
        let side = self.mover;
        let rights = self.rights[self.mover];
        let occupied = self.occupied();
        let landings = self.leaps(side) & !occupied;
        if landings.is_empty() || rights.rooks == [false; 2] {
            return Continue(());
        }
        let can_slide = |rook: usize, target: Cell| {
            let from = V::RULES.rook_homes[rook].seen_by(side);
            let to = target.seen_by(side);
            rights.rooks[rook]
                && !occupied.contains(to)
                && (between(from, to) & occupied).is_empty()
                && targets.of(from).contains(to)
        };
        for (index, castling) in V::RULES.castlings.iter().enumerate() {
            let landing = castling.king.seen_by(side);
            let candidate = Move::new_castling(self.king(side), landing, index);
            if landings.contains(landing)
                && (0..2).all(|rook| castling.rooks[rook].is_none_or(|target| can_slide(rook, target)))
                && !self.is_attacked(landing, !side)
                && self.is_safe(candidate)
            {
                sink.one(candidate)?;
            }
        }
        Continue(())
    }
}
