//! Tic-tac-toe, version 1: the mover's marks, the opponent's, and the empty cells.

use vibria_rules::{Game, TicTacToe};

use super::{Grid, MoveAddress, Planes};

impl Planes for TicTacToe {
    const PLANES_VERSION: u32 = 1;
    const GRID: Grid = Grid::squares(3, 3, 3, 1);

    fn mark_planes(&self, _moves: &[u8], cells: &mut [u64]) {
        let marks = [self.marks(self.side_to_move()), self.marks(!self.side_to_move())];
        for (cell, bits) in cells.iter_mut().enumerate() {
            *bits = 1 << marks.iter().position(|marks| marks >> cell & 1 == 1).unwrap_or(2);
        }
    }

    fn address(&self, cell: u8) -> MoveAddress {
        MoveAddress::placement(cell.into())
    }
}
