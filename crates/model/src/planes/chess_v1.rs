//! Orthodox chess, version 1: the pieces, what each kind attacks, and where the legal moves start and end.
//!
//! The mover plays up the board. An *owner* is 0 for the mover and 1 otherwise.

use vibria_rules::chess::{Kind, Move, squares};
use vibria_rules::{BySide, Chess, Game};

use super::{Grid, MoveAddress, Planes};

const KINDS: usize = 6;

const BOARD: usize = 0;
const MOVE_ORIGIN: usize = 1;
const MOVE_DESTINATION: usize = 2;
/// Lit everywhere once the fifty-move clock has reached each of `CLOCK_STEPS`.
const CLOCK: usize = 3;
const CLOCK_STEPS: [usize; 5] = [10, 30, 60, 80, 95];
/// For each owner, short and long, lit everywhere.
const MAY_CASTLE: usize = CLOCK + CLOCK_STEPS.len();
/// A plane for each owner.
const ATTACKED_TWICE: usize = MAY_CASTLE + 4;
/// For each kind and owner, the pieces and then the squares that they attack.
const PIECES: usize = ATTACKED_TWICE + 2;

impl Planes for Chess {
    const PLANES_VERSION: u32 = 1;
    const GRID: Grid = Grid::squares(8, 8, PIECES + 4 * KINDS, KINDS * (KINDS + 2)).reflected_for_black();

    fn mark_planes(&self, moves: &[Move], cells: &mut [u64]) {
        let mover = self.side_to_move();
        let mut mark = |set: u64, plane: usize| {
            for square in squares(set) {
                cells[usize::from(place(self, square))] |= 1 << plane;
            }
        };
        let steps_reached = CLOCK_STEPS.iter().filter(|&&step| self.halfmove_clock() >= step).count();
        let mut everywhere = 1 << BOARD | ((1 << steps_reached) - 1) << CLOCK;
        for (owner, side) in [mover, !mover].into_iter().enumerate() {
            let [short, long] = self.castling_rights(side).map(u64::from);
            everywhere |= (short | long << 1) << (MAY_CASTLE + 2 * owner);
            let mut once = 0;
            let mut twice = 0;
            for kind in Kind::ALL {
                let plane = PIECES + 4 * kind as usize + 2 * owner;
                let mut by_kind = 0;
                for attacks in squares(self.pieces(side, kind)).map(|square| self.attacks(side, kind, square))
                {
                    twice |= once & attacks;
                    once |= attacks;
                    by_kind |= attacks;
                }
                mark(self.pieces(side, kind), plane);
                mark(by_kind, plane + 1);
            }
            mark(twice, ATTACKED_TWICE + owner);
        }
        mark(moves.iter().fold(0, |set, legal| set | 1 << legal.origin), MOVE_ORIGIN);
        mark(moves.iter().fold(0, |set, legal| set | 1 << legal.destination), MOVE_DESTINATION);
        for bits in cells.iter_mut() {
            *bits |= everywhere;
        }
    }

    /// The kinds are each piece with each victim or none, then promotions by their new piece.
    fn address(&self, legal_move: Move) -> MoveAddress {
        let number = |kind: Option<Kind>| kind.map_or(KINDS, |kind| kind as usize);
        let kind = match legal_move.promotion {
            Some(promoted) => KINDS * (KINDS + 1) + promoted as usize,
            None => number(self.kind_at(legal_move.origin)) * (KINDS + 1) + number(self.victim(legal_move)),
        };
        MoveAddress {
            origin: place(self, legal_move.origin),
            destination: place(self, legal_move.destination),
            kind: kind as u16,
        }
    }
}

fn place(position: &Chess, square: u8) -> u16 {
    (square ^ BySide([0, 56])[position.side_to_move()]).into()
}
