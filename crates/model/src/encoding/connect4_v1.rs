//! Connect Four, version 1: the lines of four that are still open, and the cells that would complete one.

use multiversion::multiversion;
use vibria_rules::{Connect4, Game};

use super::{Encode, Family, InputShape};

/// Cells are numbered as the bits of the rules' sets: eight to a column.
const CELLS: usize = 56;

const DISC_COUNT: Family<1> = Family::first([43]);
/// Whether the mover is the first player, a column, and its height.
const HEIGHT: Family<3> = DISC_COUNT.then([2, 7, 7]);
/// For a line that only one side has entered: the side, its direction and start, and which cells are filled.
const OPEN_LINE: Family<4> = HEIGHT.then([2, 4, CELLS, 16]);
/// For a cell that would complete a line: the side, whether the mover is the first player, the cell's row,
/// the empty cells below it, and whether a lower one of the opponent's or of its own comes first.
const WINNING_CELL: Family<6> = OPEN_LINE.then([2, 2, 6, 6, 2, 2]);

const LANDING: Family<2> = Family::first([2, CELLS]);
/// Whether the landing cell, and each of the two above, would win for nobody, the mover, the opponent or both.
const COLUMN_ABOVE: Family<3> = LANDING.then([4, 4, 4]);
/// If each side took the cell: its winning cells that are playable, and its new ones on odd and even rows.
const THREATS_MADE: Family<5> = COLUMN_ABOVE.then([2, 2, 3, 3, 3]);

impl Encode for Connect4 {
    const ENCODING_VERSION: u32 = 1;
    const INPUT: InputShape = InputShape::new(WINNING_CELL.end(), THREATS_MADE.end(), 4);

    fn encode(&self, moves: &[u8], position_features: &mut Vec<u16>, move_features: &mut Vec<u16>) {
        encode_position(self, position_features);
        encode_moves(self, moves, move_features);
    }
}

fn cells(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let cell = if set != 0 { Some(set.trailing_zeros() as usize) } else { None };
        set &= set.wrapping_sub(1);
        cell
    })
}

#[multiversion(targets("x86_64+popcnt+bmi1+bmi2"))]
fn encode_position(position: &Connect4, features: &mut Vec<u16>) {
    let mover = position.side_to_move();
    let empty = position.empty_cells();
    features.push(DISC_COUNT.feature([42 - empty.count_ones() as usize]));
    for column in 0..7 {
        features.push(HEIGHT.feature([
            mover as usize,
            column,
            6 - (empty >> (8 * column) & 0xff).count_ones() as usize,
        ]));
    }
    let winning = [mover, !mover].map(|side| position.winning_cells(side));
    for (owner, own) in [mover, !mover].map(|side| position.discs(side)).into_iter().enumerate() {
        for (direction, step) in Connect4::LINE_STEPS.into_iter().enumerate() {
            let open = (0..4).fold(u64::MAX, |starts, place| starts & (own | empty) >> (place * step));
            let entered = (0..4).fold(0, |starts, place| starts | own >> (place * step));
            for start in cells(open & entered) {
                let filled = (0..4).fold(0, |bits, place| bits << 1 | own >> start >> (place * step) & 1);
                features.push(OPEN_LINE.feature([owner, direction, start, filled as usize]));
            }
        }
        for cell in cells(winning[owner]) {
            let below = ((1 << (cell % 8)) - 1) << (cell / 8 * 8);
            let [undercut, stacked] = [1 - owner, owner].map(|side| usize::from(winning[side] & below != 0));
            let depth = (empty & below).count_ones() as usize;
            features.push(WINNING_CELL.feature([owner, mover as usize, cell % 8, depth, undercut, stacked]));
        }
    }
}

#[multiversion(targets("x86_64+popcnt+bmi1+bmi2"))]
fn encode_moves(position: &Connect4, moves: &[u8], features: &mut Vec<u16>) {
    const ODD_ROWS: u64 = 0x1515_1515_1515_1515;
    let mover = position.side_to_move();
    let winning = [mover, !mover].map(|side| position.winning_cells(side));
    let wins_for = |cell: u64| usize::from(winning[0] & cell != 0) + 2 * usize::from(winning[1] & cell != 0);
    for &column in moves {
        let cell = position.landing_cell(column);
        let after = position.after(column);
        features.push(LANDING.feature([mover as usize, cell.trailing_zeros() as usize]));
        features.push(COLUMN_ABOVE.feature([cell, cell << 1, cell << 2].map(wins_for)));
        for (owner, side) in [mover, !mover].into_iter().enumerate() {
            let threats = Connect4::completing_cells(position.discs(side) | cell) & after.empty_cells();
            let new = threats & !winning[owner];
            let [playable, odd, even] = [threats & after.playable_cells(), new & ODD_ROWS, new & !ODD_ROWS]
                .map(|set| set.count_ones().min(2) as usize);
            features.push(THREATS_MADE.feature([owner, mover as usize, playable, odd, even]));
        }
    }
}
