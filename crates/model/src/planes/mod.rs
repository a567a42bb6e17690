//! Positions as planes of bits on a grid, seen by the side to move: what a residual net reads.
//!
//! Checkpoints depend on every number here, so a released encoding's file never changes. A better one gets
//! a new version and a new file, and the old one joins the game's [`Planes::OLDER_PLANES`].

mod chess_v1;
mod connect4_v1;
mod general_v1;
mod hex_v1;
mod tictactoe_v1;
mod ultimate_v1;

use vibria_rules::Game;

use crate::PlaneEncoder;

/// A game whose positions a residual net can read.
///
/// The defaults read the game's diagram onto a grid of 8 × 8. Another size needs only its own `GRID`.
pub trait Planes: Game {
    /// Stored in checkpoints, to tell what their planes stand for.
    const PLANES_VERSION: u32 = 1;
    /// The size of the encoding.
    const GRID: Grid = general_v1::GRID;
    /// Earlier versions, which the nets that were trained on them go on reading.
    const OLDER_PLANES: &[PlaneEncoder<Self>] = &[];

    /// Sets bit `p` of each cell that lies in plane `p`. The cells start at 0, and the moves are the legal ones.
    fn mark_planes(&self, _moves: &[Self::Move], cells: &mut [u64]) {
        general_v1::mark_planes(self, Self::GRID, cells);
    }

    /// Where the policy head reads a legal move. No two moves of a position share an address.
    fn address(&self, legal_move: Self::Move) -> MoveAddress {
        general_v1::address(self, legal_move, Self::GRID)
    }
}

/// A move as the policy head sees it. Cells are numbered row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MoveAddress {
    /// The cell that it leaves.
    pub origin: u16,
    /// The cell that it reaches.
    pub destination: u16,
    /// What sort of move it is, below [`Grid::move_kinds`].
    pub kind: u16,
}

impl MoveAddress {
    /// A move that puts a piece on a cell, in a game with one kind of move.
    pub fn placement(cell: u16) -> Self {
        Self { origin: cell, destination: cell, kind: 0 }
    }
}

/// The board as a convolution sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grid {
    /// The grid's height.
    pub rows: usize,
    /// The grid's width.
    pub columns: usize,
    /// A multiple of 8. Those that the game does not use stay empty.
    pub planes: usize,
    /// How many kinds of move there are.
    pub move_kinds: usize,
    is_hexagon: bool,
    is_reflected: bool,
}

impl Grid {
    /// A board of squares.
    ///
    /// # Panics
    /// If there are more than 64 planes.
    pub const fn squares(rows: usize, columns: usize, planes: usize, move_kinds: usize) -> Self {
        assert!(planes <= 64);
        Self {
            rows,
            columns,
            planes: planes.next_multiple_of(8),
            move_kinds,
            is_hexagon: false,
            is_reflected: false,
        }
    }

    /// A hexagon of hexes, sheared so that it is a square less its first and last corners.
    pub const fn hexagon(radius: usize, planes: usize, move_kinds: usize) -> Self {
        Self { is_hexagon: true, ..Self::squares(2 * radius + 1, 2 * radius + 1, planes, move_kinds) }
    }

    /// The same, for planes that show Black the board reflected, so that each side plays upwards.
    pub const fn reflected_for_black(self) -> Self {
        Self { is_reflected: true, ..self }
    }

    /// Where a cell is in the planes of the other side.
    pub fn in_opponents_view(self, cell: usize) -> usize {
        if !self.is_reflected || !self.is_on_board(cell) {
            return cell;
        }
        let row = cell / self.columns;
        let column = cell % self.columns;
        // The columns of a hexagon each begin half a row higher than the last.
        let opposite_row =
            if self.is_hexagon { 3 * (self.rows / 2) - column - row } else { self.rows - 1 - row };
        opposite_row * self.columns + column
    }

    /// The cells of the grid, whether on the board or not.
    pub const fn cell_count(self) -> usize {
        self.rows * self.columns
    }

    /// Whether a cell of the grid is part of the board.
    pub fn is_on_board(self, cell: usize) -> bool {
        let diagonal = cell / self.columns + cell % self.columns;
        let radius = self.rows / 2;
        !self.is_hexagon || (radius..=3 * radius).contains(&diagonal)
    }

    /// A kernel's cells, row by row: a 3 × 3 square, which on a hexagon lacks its first and last corners.
    pub fn kernel_size(self) -> usize {
        if self.is_hexagon { 7 } else { 9 }
    }

    /// The size of one encoded position.
    pub const fn position_bytes(self) -> usize {
        self.cell_count() * self.planes / 8
    }
}
