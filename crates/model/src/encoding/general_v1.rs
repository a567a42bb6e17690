//! Any game, version 1: hashes of what its diagram shows. A game's own features are faster and learn more.

use vibria_rules::{Diagram, Game, Side, Tiling, mix};

use super::InputShape;

const POSITION_FEATURES: usize = 1 << 13;
const MOVE_FEATURES: usize = 1 << 12;

pub(super) const INPUT: InputShape = InputShape::new(POSITION_FEATURES, MOVE_FEATURES, 2);

pub(super) fn encode<G: Game>(
    position: &G,
    moves: &[G::Move],
    position_features: &mut Vec<u16>,
    move_features: &mut Vec<u16>,
) {
    let diagram = position.diagram();
    let mover = position.side_to_move();
    // Boards need not look alike from both seats, so the mover is part of every fact.
    let hash = |facts: &[u64], size: usize| {
        (facts.iter().fold(mix(mover as u64 + 1), |hash, &fact| mix(hash ^ fact)) % size as u64) as u16
    };
    let (width, contents) = contents(&diagram);
    let steps: &[usize] = match diagram.tiling {
        Tiling::Hexes => &[width - 1, width + 1, 2 * width],
        _ => &[1, width - 1, width, width + 1],
    };
    position_features.push(hash(&[], POSITION_FEATURES));
    for (cell, &piece) in contents.iter().enumerate().filter(|entry| *entry.1 > EMPTY) {
        position_features.extend([
            hash(&[0, piece], POSITION_FEATURES),
            hash(&[1, cell as u64, piece], POSITION_FEATURES),
        ]);
        // The piece and its two neighbours along each line, wherever on the board they stand.
        for &step in steps {
            let [behind, ahead] = [cell.wrapping_sub(step), cell + step]
                .map(|near| contents.get(near).copied().unwrap_or(OFF_BOARD));
            position_features.push(hash(&[2, step as u64, behind, piece, ahead], POSITION_FEATURES));
        }
    }
    for &legal in moves {
        // Two moves seldom collide in both hashes.
        move_features.extend([0, 1].map(|salt| hash(&[salt, G::move_code(legal).into()], MOVE_FEATURES)));
    }
}

const OFF_BOARD: u64 = 0;
const EMPTY: u64 = 1;

/// The board row by row, with a spare column so that no row runs into the next; and the length of a row.
fn contents(diagram: &Diagram) -> (usize, Vec<u64>) {
    let (columns, rows) =
        diagram.cells.iter().fold((0, 0), |most, cell| (cell.column.max(most.0), cell.row.max(most.1)));
    let mut contents = vec![OFF_BOARD; (columns + 2) * (rows + 1)];
    for cell in &diagram.cells {
        let code = |(side, letter): (Side, char)| 2 + 2 * u64::from(letter) + side as u64;
        contents[cell.row * (columns + 2) + cell.column] = cell.piece.map_or(EMPTY, code);
    }
    (columns + 2, contents)
}
