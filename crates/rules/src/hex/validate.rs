//! Checks on positions that come from text. Move generation relies on them.

use super::geometry::{ahead, between};
use super::special::{Exposed, SpecialCapture};
use super::variant::{Family, cell_name};
use super::{Kind, Piece, Position, Variant};
use crate::{Game, Side};

impl<V: Variant> Position<V> {
    pub(super) fn validate(&self) -> Result<(), String> {
        for side in Side::BOTH {
            let kings = self.pieces(side, Kind::King).len();
            if kings != 1 {
                return Err(format!("{} has {kings} kings", Self::SIDE_NAMES[side]));
            }
            self.validate_rights(side)?;
            let waiting = (self.pieces(side, Kind::Pawn) & V::RULES.pawns.promote_on[side]).first();
            if let Some(cell) = waiting
                && V::RULES.family == Family::Orthodox
            {
                return Err(format!("the pawn on {} would have promoted", cell_name::<V>(cell)));
            }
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
        let rights = self.rights[side];
        let [kings_rook, queens_rook] = V::RULES.rook_homes;
        let claims = [
            (rights.king, Kind::King, V::RULES.king_home),
            (rights.rooks[0], Kind::Rook, kings_rook),
            (rights.rooks[1], Kind::Rook, queens_rook),
        ];
        for (unmoved, kind, home) in claims {
            if unmoved && self.piece_at(home.seen_by(side)) != Some(Piece { side, kind }) {
                let owner = Self::SIDE_NAMES[side];
                let cell = cell_name::<V>(home.seen_by(side));
                return Err(format!("{owner}'s rights need a {} on {cell}", kind.name()));
            }
        }
        Ok(())
    }

    fn could_have_stepped(&self, Exposed { victim, to }: Exposed) -> bool {
        let stepper = !self.mover;
        let pawns = &V::RULES.pawns;
        let Some(Piece { kind, .. }) = self.piece_at(victim).filter(|piece| piece.side == stepper) else {
            return false;
        };
        let was_a_pawn =
            kind == Kind::Pawn || pawns.promote_on[stepper].contains(victim) && kind != Kind::King;
        match to {
            SpecialCapture::EnPassant { origin } => {
                let went = |steps| ahead(origin, stepper, steps).contains(victim);
                let is_its_move =
                    was_a_pawn && pawns.double_step_from[stepper].contains(origin) && (went(2) || went(3))
                        || V::RULES.wide_en_passant && kind == Kind::Elephant && went(2)
                        || kind == Kind::Almogaver
                            && origin.distance(victim) == 2
                            && self.lines.orthogonal_slides(origin).contains(victim);
                is_its_move && (between(origin, victim).with(origin) & self.occupied()).is_empty()
            }
            SpecialCapture::Scornful { capturer } => {
                was_a_pawn
                    && self.pieces(self.mover, Kind::Pawn).contains(capturer)
                    && self.scornful_steps(capturer, self.mover).contains(victim)
            }
        }
    }
}
