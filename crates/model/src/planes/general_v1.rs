//! Any game, version 1: what its diagram shows. A board larger than the grid wraps round it.

use vibria_rules::{DiagramCell, Game, Side};

use super::{Grid, MoveAddress};

const BOARD: usize = 0;
const BLACK_TO_MOVE: usize = 1;
/// The mover's and then the other's, for each letter of the alphabet.
const PIECES: usize = 2;
const LETTERS: usize = 26;

pub(super) const GRID: Grid = Grid::squares(8, 8, PIECES + 2 * LETTERS, 251);

pub(super) fn mark_planes<G: Game>(position: &G, grid: Grid, cells: &mut [u64]) {
    let mover = position.side_to_move();
    for cell in position.diagram().cells {
        let plane = |(side, letter): (Side, char)| {
            PIECES + 2 * (letter as usize % LETTERS) + usize::from(side != mover)
        };
        let piece = cell.piece.map_or(0, |piece| 1 << (plane(piece) % grid.planes));
        cells[usize::from(place(&cell, grid))] |=
            1 << BOARD | u64::from(mover == Side::Black) << BLACK_TO_MOVE | piece;
    }
}

/// The first cells that the mover leaves and takes, and a kind that follows from the move's code.
pub(super) fn address<G: Game>(position: &G, legal_move: G::Move, grid: Grid) -> MoveAddress {
    let before = position.diagram().cells;
    let after = position.after(legal_move).diagram().cells;
    let first_owned = |own: &[DiagramCell], other: &[DiagramCell]| {
        let is_movers =
            |cell: &DiagramCell| cell.piece.is_some_and(|piece| piece.0 == position.side_to_move());
        own.iter()
            .zip(other)
            .find(|(cell, other)| is_movers(cell) && cell.piece != other.piece)
            .map(|pair| place(pair.0, grid))
    };
    let destination = first_owned(&after, &before).unwrap_or(0);
    let kind = (G::move_code(legal_move) as usize % grid.move_kinds) as u16;
    MoveAddress { origin: first_owned(&before, &after).unwrap_or(destination), destination, kind }
}

fn place(cell: &DiagramCell, grid: Grid) -> u16 {
    (cell.row % grid.rows * grid.columns + cell.column % grid.columns) as u16
}
