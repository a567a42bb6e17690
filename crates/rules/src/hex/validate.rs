//! Checks on positions that come from text. Move generation relies on them.

use super::geometry::{ahead, between, obliques};
use super::pawns::{Exposed, SpecialCapture};
use super::{Cell, Kind, Piece, Position, Variant};
use crate::{Game, Side};

impl<V: Variant> Position<V> {
    pub(super) fn validate(&self) -> Result<(), String> {
        for side in Side::BOTH {
            let kings = self.pieces(side, Kind::King).len();
            if kings != 1 {
                return Err(format!("{} has {kings} kings", Self::SIDE_NAMES[side]));
            }
            self.validate_rights(side)?;
        }
        if self.is_attacked(self.king(!self.mover), self.mover) {
            return Err(format!("{} is in check but it is not their move", Self::SIDE_NAMES[!self.mover]));
        }
        if self.leaps(!self.mover).contains(self.king(self.mover)) {
            return Err("a king stands where the unmoved enemy king could leap".into());
        }
        if self.exposed.is_some_and(|exposed| !self.could_have_stepped(exposed)) {
            return Err("the special capture does not follow from a pawn step on this board".into());
        }
        Ok(())
    }

    fn validate_rights(&self, side: Side) -> Result<(), String> {
        let (rights, [kings_rook, queens_rook]) = (self.rights[side], V::RULES.rook_homes);
        let claims = [
            (rights.king, Kind::King, V::RULES.king_home),
            (rights.rooks[0], Kind::Rook, kings_rook),
            (rights.rooks[1], Kind::Rook, queens_rook),
        ];
        for (unmoved, kind, home) in claims {
            if unmoved && self.piece_at(home.seen_by(side)) != Some(Piece { side, kind }) {
                let (owner, cell) = (Self::SIDE_NAMES[side], V::cell_name(home.seen_by(side)));
                return Err(format!("{owner}'s rights need a {} on {cell}", kind.name()));
            }
        }
        Ok(())
    }

    fn could_have_stepped(&self, Exposed { victim, to }: Exposed) -> bool {
        let stepper = !self.mover;
        let promoted = V::RULES.pawns.promote_on[stepper].contains(victim);
        let was_a_pawn = self.piece_at(victim).is_some_and(|piece| {
            piece.side == stepper && (piece.kind == Kind::Pawn || promoted && piece.kind != Kind::King)
        });
        let is_empty = |cell: Cell| self.kind_at(cell).is_none();
        was_a_pawn
            && match to {
                SpecialCapture::EnPassant { origin } => {
                    (ahead(origin, stepper, 2) | ahead(origin, stepper, 3)).contains(victim)
                        && between(origin, victim).with(origin).into_iter().all(is_empty)
                }
                SpecialCapture::Scornful { capturer } => {
                    self.pieces(self.mover, Kind::Pawn).contains(capturer)
                        && obliques(capturer, self.mover).contains(victim)
                }
            }
    }
}
