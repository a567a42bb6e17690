//! The hexagonal games as [`Chessmen`].

use super::geometry::{ahead, between, jumps, obliques, orthogonal_steps, repeated};
use super::{Cell, CellSet, Kind, Piece, Position, Variant};
use crate::Side::{self, Black, White};
use crate::chessmen::{Chessmen, Man, Placement, Role, Route};

impl<V: Variant> Position<V> {
    pub(super) fn describe_men() -> Chessmen {
        let images = |map: &dyn Fn(Cell) -> Cell| Self::BOARD.into_iter().map(map).map(number::<V>).collect();
        let turn = |cell, turns| (0..turns).fold(cell, |cell, _| turned(cell));
        let symmetries = (0..6).flat_map(|turns| {
            [images(&|cell| turn(cell, turns)), images(&|cell| turn(cell, turns).mirrored())]
        });
        Chessmen {
            symmetries: symmetries.collect(),
            reflection: images(&|cell| cell.seen_by(Black)),
            roles: V::KINDS.iter().map(|&kind| Self::role(kind)).collect(),
            stalemate: V::RULES.stalemate,
        }
    }

    fn role(kind: Kind) -> Role {
        let (cells, promotions) = match kind {
            Kind::Pawn => (Self::BOARD & !V::RULES.pawns.promote_on[White], V::RULES.pawns.promotions),
            _ => (Self::BOARD, &[][..]),
        };
        Role {
            letter: super::variant::letter::<V>(kind),
            name: kind.name(),
            cells: cells.into_iter().map(number::<V>).collect(),
            promotions: promotions.iter().map(|promotion| role_of::<V>(promotion.0)).collect(),
            routes: cells.into_iter().flat_map(|from| Self::routes(kind, from)).collect(),
            is_harmless: V::RULES.harmless.is_some_and(|kinds| kind == Kind::King || kinds.contains(&kind)),
        }
    }

    fn routes(kind: Kind, from: Cell) -> impl Iterator<Item = Route> {
        let captures = Self::empty().attacks(Piece { side: White, kind }, from);
        let pawns = &V::RULES.pawns;
        let twice = |steps: CellSet| {
            steps.into_iter().filter_map(|via| repeated(from, via)).fold(CellSet::EMPTY, CellSet::with)
        };
        let when = |holds: bool, cells: CellSet| if holds { cells } else { CellSet::EMPTY };
        let rides = when(kind == Kind::Knight && V::RULES.knights_ride, twice(jumps(from)));
        let quiet = match kind {
            Kind::Pawn => {
                ahead(from, White, 1)
                    | when(pawns.double_step_from[White].contains(from), ahead(from, White, 2))
                    | when(pawns.triple_step_from[White].contains(from), ahead(from, White, 3))
                    | when(pawns.step_obliquely, obliques(from, White))
            }
            Kind::Almogaver => twice(orthogonal_steps(from)),
            _ => captures | rides,
        };
        ((quiet | captures) & Self::BOARD).into_iter().map(move |to| {
            let midway = Cell::at((from.column() + to.column()) / 2, (from.line() + to.line()) / 2);
            let ridden_over = if rides.contains(to) { midway } else { None };
            let via = between(from, to).into_iter().chain(ridden_over);
            Route {
                from: number::<V>(from),
                via: via.map(number::<V>).collect(),
                to: number::<V>(to),
                is_quiet: quiet.contains(to),
                captures: captures.contains(to),
            }
        })
    }

    /// Men that could be taken en passant need no mention: the endings in which they can are dead material.
    #[inline]
    pub(super) fn few_men(&self) -> Option<Placement> {
        if self.occupied().len() > 4 || self.may_leap(White) || self.may_leap(Black) {
            return None;
        }
        let mut others = (self.occupied() & !self.of_kind(Kind::King)).into_iter().filter_map(|cell| {
            let Piece { side, kind } = self.piece_at(cell)?;
            Some(Man { side, role: role_of::<V>(kind), cell: number::<V>(cell) })
        });
        let kings = Side::BOTH.map(|side| number::<V>(self.king(side)));
        Some(Placement { kings, others: [others.next(), others.next()], mover: self.mover })
    }

    pub(super) fn with_men(placement: &Placement) -> Option<Self> {
        let mut position = Self::empty();
        position.mover = placement.mover;
        for man in placement.men(role_of::<V>(Kind::King)) {
            let cell = Self::BOARD.into_iter().nth(man.cell.into());
            let cell = cell.filter(|&cell| position.kind_at(cell).is_none())?;
            position.put(cell, Piece { side: man.side, kind: *V::KINDS.get(usize::from(man.role))? });
        }
        position.validate().ok().map(|()| position)
    }
}

/// Its place among the cells of the variant's own board.
fn number<V: Variant>(cell: Cell) -> u8 {
    let below = |(place, word): (usize, u64)| match cell.index().saturating_sub(64 * place) {
        64.. => word.count_ones(),
        bits => (word & ((1 << bits) - 1)).count_ones(),
    };
    V::RULES.board.words().into_iter().enumerate().map(below).sum::<u32>() as u8
}

fn role_of<V: Variant>(kind: Kind) -> u8 {
    V::KINDS.iter().position(|&listed| listed == kind).expect("a game has only its own kinds") as u8
}

/// The image under a sixth of a turn about the centre.
fn turned(cell: Cell) -> Cell {
    let x = cell.column() - Cell::CENTRE.column();
    let y = cell.line() - Cell::CENTRE.line();
    let image = Cell::at(Cell::CENTRE.column() + (x - y) / 2, Cell::CENTRE.line() + (3 * x + y) / 2);
    image.expect("the board is a regular hexagon")
}
