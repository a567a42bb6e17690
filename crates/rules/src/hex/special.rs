//! The two captures that last for one move: en passant, and that of a scornful pawn.

use std::ops::ControlFlow::{self, Continue};

use super::geometry::{ahead, between, diagonal_steps, obliques, steep_diagonals};
use super::legal::{Sink, StopAtFirst};
use super::{Cell, CellSet, Kind, Move, Position, Variant};
use crate::Side;

/// A piece that has just moved, and may be taken in a special way on this move only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Exposed {
    /// Where it stands. A pawn may have promoted there.
    pub victim: Cell,
    pub to: SpecialCapture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SpecialCapture {
    /// After a double or triple step from `origin`.
    EnPassant { origin: Cell },
    /// After a step away from facing `capturer`.
    Scornful { capturer: Cell },
}

impl Exposed {
    pub fn bits(self) -> u64 {
        let (tag, cell) = match self.to {
            SpecialCapture::EnPassant { origin } => (1, origin),
            SpecialCapture::Scornful { capturer } => (2, capturer),
        };
        (tag << 16 | cell.index() << 8 | self.victim.index()) as u64
    }

    pub fn mirrored(self) -> Self {
        let to = match self.to {
            SpecialCapture::EnPassant { origin } => SpecialCapture::EnPassant { origin: origin.mirrored() },
            SpecialCapture::Scornful { capturer } => {
                SpecialCapture::Scornful { capturer: capturer.mirrored() }
            }
        };
        Self { victim: self.victim.mirrored(), to }
    }
}

impl<V: Variant> Position<V> {
    /// What a piece of the mover is open to after it has moved.
    #[inline]
    pub(super) fn exposed_by(&self, kind: Kind, from: Cell, to: Cell, has_captured: bool) -> Option<Exposed> {
        let side = self.mover;
        let pawns = &V::RULES.pawns;
        let crossed_a_hex = match kind {
            Kind::Pawn | Kind::Elephant if kind == Kind::Pawn || V::RULES.wide_en_passant => {
                from.column() == to.column() && from.line().abs_diff(to.line()) > 2
            }
            Kind::Almogaver => !has_captured,
            _ => return None,
        };
        if crossed_a_hex {
            return Some(Exposed { victim: to, to: SpecialCapture::EnPassant { origin: from } });
        }
        let steps_aside = if has_captured {
            pawns.captures_scorn && self.pawn_attacks(from, side).contains(to)
        } else {
            from.column() != to.column()
        };
        if kind != Kind::Pawn || !steps_aside {
            return None;
        }
        let capturer = (ahead(from, side, 1) & self.pieces(!side, Kind::Pawn)).first()?;
        Some(Exposed { victim: to, to: SpecialCapture::Scornful { capturer } })
    }

    /// The hexes on which the mover may capture en passant.
    #[inline(always)]
    pub(super) fn crossed(&self) -> CellSet {
        match self.exposed {
            Some(Exposed { victim, to: SpecialCapture::EnPassant { origin } }) => between(origin, victim),
            _ => CellSet::EMPTY,
        }
    }

    /// The steps by which a piece could capture en passant.
    #[inline(always)]
    pub(super) fn en_passant_steps(&self, kind: Kind, from: Cell, side: Side) -> CellSet {
        match kind {
            Kind::Pawn => self.pawn_attacks(from, side),
            Kind::Elephant if V::RULES.wide_en_passant => steep_diagonals(from),
            Kind::Almogaver => diagonal_steps(from),
            _ => CellSet::EMPTY,
        }
    }

    /// The steps by which a pawn could take one that has scorned it.
    pub(super) fn scornful_steps(&self, from: Cell, side: Side) -> CellSet {
        let backward = if V::RULES.pawns.captures_scorn { obliques(from, !side) } else { CellSet::EMPTY };
        obliques(from, side) | backward
    }

    pub(super) fn can_capture(&self, exposed: Exposed) -> bool {
        self.special_captures(exposed, &mut StopAtFirst).is_break()
    }

    pub(super) fn special_captures(&self, exposed: Exposed, sink: &mut impl Sink) -> ControlFlow<()> {
        let mut try_capture = |kind: Kind, from: Cell, to: Cell| match Move::new(from, to, None) {
            capture if !self.is_safe(capture) => Continue(()),
            _ if kind == Kind::Pawn => self.arrivals(from, to, sink),
            capture => sink.one(capture),
        };
        if let SpecialCapture::Scornful { capturer } = exposed.to {
            return try_capture(Kind::Pawn, capturer, exposed.victim);
        }
        for crossed in self.crossed() {
            for kind in [Kind::Pawn, Kind::Elephant, Kind::Almogaver] {
                for from in self.en_passant_steps(kind, crossed, !self.mover) & self.pieces(self.mover, kind)
                {
                    try_capture(kind, from, crossed)?;
                }
            }
        }
        Continue(())
    }
}
