//! Pawn moves and promotion.

use std::ops::ControlFlow::{self, Continue};

use super::geometry::{ahead, obliques};
use super::legal::{Sink, Targets};
use super::variant::Quota;
use super::{Cell, CellSet, Kind, Move, Position, Variant};
use crate::Side;

impl<V: Variant> Position<V> {
    /// How many hexes lie straight ahead of `cell` for `side`: 0 where its pawns promote.
    #[inline]
    pub fn steps_to_far_edge(cell: Cell, side: Side) -> usize {
        let last_line = 14 + 2 * V::RULES.radius - (cell.column() - Cell::CENTRE.column()).abs();
        (last_line - cell.seen_by(side).line()) as usize / 2
    }

    #[inline(always)]
    pub(super) fn pawn_moves(
        &self,
        targets: &Targets,
        wanted: CellSet,
        sink: &mut impl Sink,
    ) -> ControlFlow<()> {
        let side = self.mover;
        let edge = V::RULES.pawns.promote_on[self.mover];
        for from in self.pieces(side, Kind::Pawn) {
            let captures = self.pawn_attacks(from, side) & self.army(!side);
            let reach = (self.pawn_steps(from) | captures) & targets.of(from);
            sink.plain(from, reach & wanted & !edge)?;
            for to in reach & edge {
                self.arrivals(from, to, sink)?;
            }
        }
        Continue(())
    }

    #[inline(always)]
    fn pawn_steps(&self, from: Cell) -> CellSet {
        let rules = &V::RULES.pawns;
        let side = self.mover;
        let empty = !self.occupied();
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

    /// Gives `sink` each way in which a pawn can end a legal move on `to`.
    pub(super) fn arrivals(&self, from: Cell, to: Cell, sink: &mut impl Sink) -> ControlFlow<()> {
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
            for kind in self.regainable(cell) {
                sink.one(Move::new(cell, cell, Some(kind)))?;
            }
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
                Quota::Unlimited => true,
                Quota::Total(most) => owned.len() < most,
                Quota::OnePerColour => owned.into_iter().all(|other| other.colour() != cell.colour()),
            };
            if has_room { Some(kind) } else { None }
        })
    }
}
