//! Hexagonal chess, version 1: the pieces, what each kind attacks, and where the legal moves start and end.
//!
//! Attacks are given because a kernel sees one hex further for each layer, and a slider crosses the board.
//! A piece's *rank* is its kind's place in [`Variant::KINDS`]. An *owner* is 0 for the mover and 1 otherwise.

use vibria_rules::hex::{Cell, CellSet, Kind, Move, Piece, Position, Variant};
use vibria_rules::{Game, Side};

use super::{Grid, MoveAddress, Planes};
use crate::ranks::rank_table;

const BOARD: usize = 0;
const MOVE_ORIGIN: usize = 1;
const MOVE_DESTINATION: usize = 2;
/// Lit everywhere once the fifty-move clock has reached each of `CLOCK_STEPS`.
const CLOCK: usize = 3;
const CLOCK_STEPS: [usize; 5] = [10, 30, 60, 80, 95];
/// A plane for each owner, lit everywhere.
const MAY_LEAP: usize = CLOCK + CLOCK_STEPS.len();
/// A plane for each owner.
const ATTACKED_TWICE: usize = MAY_LEAP + 2;
/// For each rank and owner, the pieces and then the hexes that they attack.
const PIECES: usize = ATTACKED_TWICE + 2;

const CASTLINGS: usize = 24;

impl<V: Variant> Planes for Position<V> {
    const PLANES_VERSION: u32 = 1;
    const GRID: Grid = {
        let ranks = V::KINDS.len();
        Grid::hexagon(V::RADIUS, PIECES + 4 * ranks, ranks * (ranks + 2) + CASTLINGS).reflected_for_black()
    };

    fn mark_planes(&self, moves: &[Move], cells: &mut [u64]) {
        let mover = self.side_to_move();
        let steps_reached = CLOCK_STEPS.iter().filter(|&&step| self.halfmove_clock() >= step).count();
        let everywhere = 1 << BOARD
            | ((1 << steps_reached) - 1) << CLOCK
            | u64::from(self.may_leap(mover)) << MAY_LEAP
            | u64::from(self.may_leap(!mover)) << (MAY_LEAP + 1);
        for (row, cells) in cells.chunks_exact_mut(Self::GRID.columns).enumerate() {
            cells[V::RADIUS.saturating_sub(row)..=(3 * V::RADIUS - row).min(2 * V::RADIUS)].fill(everywhere);
        }

        let mut mark = |cell: Cell, plane: usize| cells[usize::from(place::<V>(cell, mover))] |= 1 << plane;
        for (owner, side) in [mover, !mover].into_iter().enumerate() {
            let mut once = CellSet::EMPTY;
            let mut twice = CellSet::EMPTY;
            for (rank, &kind) in V::KINDS.iter().enumerate() {
                let plane = PIECES + 4 * rank + 2 * owner;
                let mut by_kind = CellSet::EMPTY;
                for cell in self.pieces(side, kind) {
                    mark(cell, plane);
                    let attacks = self.attacks(Piece { side, kind }, cell);
                    twice |= once & attacks;
                    once |= attacks;
                    by_kind |= attacks;
                }
                for cell in by_kind {
                    mark(cell, plane + 1);
                }
            }
            for cell in twice {
                mark(cell, ATTACKED_TWICE + owner);
            }
        }
        for legal in moves {
            mark(legal.origin(), MOVE_ORIGIN);
            mark(legal.destination(), MOVE_DESTINATION);
        }
    }

    /// The kinds are each rank with each victim or none, then promotions by their new rank, then castlings.
    fn address(&self, legal_move: Move) -> MoveAddress {
        let from = legal_move.origin();
        let to = legal_move.destination();
        let ranks = V::KINDS.len();
        let rank = |kind: Option<Kind>| kind.map_or(ranks, |kind| const { rank_table::<V>() }[kind as usize]);
        let kind = match (legal_move.promotion(), legal_move.castling()) {
            (Some(promoted), _) => ranks * (ranks + 1) + rank(Some(promoted)),
            (_, Some(castling)) => ranks * (ranks + 2) + castling,
            _ => rank(self.kind_at(from)) * (ranks + 1) + rank(self.kind_at(to)),
        };
        let [origin, destination] = [from, to].map(|cell| place::<V>(cell, self.side_to_move()));
        MoveAddress { origin, destination, kind: kind as u16 }
    }
}

/// A hex's cell of the grid, once the board is reflected so that `mover` plays upwards.
#[inline(always)]
fn place<V: Variant>(cell: Cell, mover: Side) -> u16 {
    let across = i16::from(cell.column() - Cell::CENTRE.column());
    let up = i16::from(cell.line() - Cell::CENTRE.line()) * if mover == Side::White { 1 } else { -1 };
    let radius = V::RADIUS as i16;
    (((up - across) / 2 + radius) * (2 * radius + 1) + across + radius) as u16
}
