//! Connect Four, version 1: the discs, where the next ones land, and the cells that would complete a line.

use vibria_rules::{Connect4, Game, Side};

use super::{Grid, MoveAddress, Planes};

const ODD_ROWS: u64 = 0x1515_1515_1515_1515;

impl Planes for Connect4 {
    const PLANES_VERSION: u32 = 1;
    const GRID: Grid = Grid::squares(6, 7, 8, 1);

    fn mark_planes(&self, _moves: &[u8], cells: &mut [u64]) {
        let mover = self.side_to_move();
        let planes = [
            self.discs(mover),
            self.discs(!mover),
            self.empty_cells(),
            self.playable_cells(),
            self.winning_cells(mover),
            self.winning_cells(!mover),
            // When the board fills up in turn, these are the rows that the mover gets.
            if mover == Side::White { ODD_ROWS } else { !ODD_ROWS },
            if mover == Side::White { u64::MAX } else { 0 },
        ];
        for (cell, bits) in cells.iter_mut().enumerate() {
            let place = 8 * (cell % 7) + cell / 7;
            *bits = planes.iter().rev().fold(0, |bits, plane| bits << 1 | plane >> place & 1);
        }
    }

    fn address(&self, column: u8) -> MoveAddress {
        let row = self.landing_cell(column).trailing_zeros() as u16 % 8;
        MoveAddress::placement(7 * row + u16::from(column))
    }
}
