//! Pawn moves, promotion, and the two captures that a pawn's step can expose it to.

use std::ops::ControlFlow::{self, Continue};

use super::geometry::{ahead, between, obliques};
use super::legal::{Sink, Targets};
use super::variant::Quota;
use super::{Cell, CellSet, Kind, Move, Position, Variant};
use crate::Side;

/// A pawn that has just stepped, and may be taken in a special way on this move only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Exposed {
    /// Where the pawn, or the piece it became, stands.
    pub victim: Cell,
    pub to: SpecialCapture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SpecialCapture {
    /// After a double or triple step from `origin`.
    EnPassant { origin: Cell },
    /// After an oblique step away from facing `capturer`.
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
    /// How many hexes lie straight ahead of `cell` for `side`: 0 where its pawns promote.
    #[inline]
    pub fn steps_to_far_edge(cell: Cell, side: Side) -> usize {
        let last_line = 14 + 2 * V::RULES.radius - (cell.column() - Cell::CENTRE.column()).abs();
        (last_line - cell.seen_by(side).line()) as usize / 2
    }

    /// What the mover's pawn is open to after a quiet move.
    #[inline]
    pub(super) fn exposed_by_pawn_step(&self, from: Cell, to: Cell) -> Option<Exposed> {
        if from.column() == to.column() {
            let crossed_a_hex = from.line().abs_diff(to.line()) > 2;
            return crossed_a_hex
                .then_some(Exposed { victim: to, to: SpecialCapture::EnPassant { origin: from } });
        }
        let capturer = (ahead(from, self.mover, 1) & self.pieces(!self.mover, Kind::Pawn)).first()?;
        Some(Exposed { victim: to, to: SpecialCapture::Scornful { capturer } })
    }

    #[inline(always)]
    pub(super) fn pawn_moves(
        &self,
        targets: &Targets,
        wanted: CellSet,
        sink: &mut impl Sink,
    ) -> ControlFlow<()> {
        let (side, edge) = (self.mover, V::RULES.pawns.promote_on[self.mover]);
        for from in self.pieces(side, Kind::Pawn) {
            let captures = self.pawn_attacks(from, side) & self.army(!side);
            let reach = (self.pawn_steps(from) | captures) & targets.of(from);
            sink.plain(from, reach & wanted & !edge)?;
            for to in reach & edge {
                self.arrivals(from, to, sink)?;
            }
        }
        self.exposed.map_or(Continue(()), |exposed| self.special_captures(exposed, sink))
    }

    #[inline(always)]
    fn pawn_steps(&self, from: Cell) -> CellSet {
        let (rules, side, empty) = (&V::RULES.pawns, self.mover, !self.occupied());
        let mut steps = ahead(from, side, 1) & empty;
        if !steps.is_empty() && rules.double_step_from[side].contains(from) {
            let second = ahead(from, side, 2) & empty;
            steps |= second;
            if !second.is_empty() && rules.triple_step_from[side].contains(from) {
                steps |= ahead(from, side, 3) & empty;
            }
        }
        if rules.step_obliquely { steps | obliques(from, side) & empty } else { steps }
    }

    fn special_captures(&self, exposed: Exposed, sink: &mut impl Sink) -> ControlFlow<()> {
        let mut try_capture = |from: Cell, to: Cell| {
            if self.is_safe(Move::new(from, to, None)) { self.arrivals(from, to, sink) } else { Continue(()) }
        };
        match exposed.to {
            SpecialCapture::Scornful { capturer } => try_capture(capturer, exposed.victim),
            SpecialCapture::EnPassant { origin } => {
                for crossed in between(origin, exposed.victim) {
                    for from in self.pawn_attacks(crossed, !self.mover) & self.pieces(self.mover, Kind::Pawn)
                    {
                        try_capture(from, crossed)?;
                    }
                }
                Continue(())
            }
        }
    }

    /// Gives `sink` each way in which a pawn can end a legal move on `to`.
    fn arrivals(&self, from: Cell, to: Cell, sink: &mut impl Sink) -> ControlFlow<()> {
        if V::RULES.pawns.promote_on[self.mover].contains(to) && self.regainable(to).next().is_some() {
            self.regainable(to).try_for_each(|kind| sink.one(Move::new(from, to, Some(kind))))
        } else {
            sink.one(Move::new(from, to, None))
        }
    }

    #[inline(always)]
    pub(super) fn must_promote_in_place(&self) -> bool {
        self.waiting_pawns().into_iter().any(|cell| self.regainable(cell).next().is_some())
    }

    pub(super) fn promotions_in_place(&self, sink: &mut impl Sink) -> ControlFlow<()> {
        for cell in self.waiting_pawns() {
            self.regainable(cell).try_for_each(|kind| sink.one(Move::new(cell, cell, Some(kind))))?;
        }
        Continue(())
    }

    #[inline(always)]
    fn waiting_pawns(&self) -> CellSet {
        self.pieces(self.mover, Kind::Pawn) & V::RULES.pawns.promote_on[self.mover]
    }

    /// The pieces that the mover's pawn may become on `cell`.
    fn regainable(&self, cell: Cell) -> impl Iterator<Item = Kind> {
        V::RULES.pawns.promotions.iter().filter_map(move |&(kind, quota)| {
            let owned = self.pieces(self.mover, kind);
            let has_room = match quota {
                Quota::Total(most) => owned.len() < most,
                Quota::OnePerColour => owned.into_iter().all(|other| other.colour() != cell.colour()),
            };
            has_room.then_some(kind)
        })
    }
}
