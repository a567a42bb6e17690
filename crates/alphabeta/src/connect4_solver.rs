//! Perfect play in Connect Four: who wins, but not how soon. It judges other players' moves, and is no player itself.
//!
//! A board is a bit for each cell, column by column from the bottom, with a spare bit on top of each column.

use vibria_rules::{Connect4, Game, History, Value};

const COLUMNS: usize = 7;
const ROWS: usize = 6;
const COLUMN_BITS: usize = ROWS + 1;
const BOTTOM_ROW: u64 = 0x0408_1020_4081;
const ALL_CELLS: u64 = BOTTOM_ROW * ((1 << ROWS) - 1);
const CENTRE_FIRST: [usize; COLUMNS] = [3, 2, 4, 1, 5, 0, 6];
/// A prime, as keys are far from random. The table takes 64 MB.
const TABLE_SLOTS: usize = 8_388_593;

const LOSS: i8 = -1;
const DRAW: i8 = 0;
const WIN: i8 = 1;

/// Its table lasts from one position to the next.
pub struct Connect4Solver {
    /// Each slot has a board's key, and below it two bits each for a lower and an upper bound on its result.
    table: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
struct Board {
    /// The discs of the side to move.
    own: u64,
    filled: u64,
}

impl Board {
    fn after(self, cell: u64) -> Self {
        Self { own: self.own ^ self.filled, filled: self.filled | cell }
    }

    fn playable(self) -> u64 {
        (self.filled + BOTTOM_ROW) & ALL_CELLS
    }

    /// The empty cells that would complete a line of four of these discs.
    fn threats_of(self, discs: u64) -> u64 {
        let mut threats = (discs << 1) & (discs << 2) & (discs << 3);
        for step in [COLUMN_BITS - 1, COLUMN_BITS, COLUMN_BITS + 1] {
            let two_before = (discs << step) & (discs << (2 * step));
            let two_after = (discs >> step) & (discs >> (2 * step));
            threats |= two_before & (discs << (3 * step) | discs >> step);
            threats |= two_after & (discs >> (3 * step) | discs << step);
        }
        threats & ALL_CELLS & !self.filled
    }

    /// The moves after which the opponent cannot win at once.
    fn safe_moves(self) -> u64 {
        let threats = self.threats_of(self.own ^ self.filled);
        let moves = match self.playable() & threats {
            0 => self.playable(),
            block if block.is_power_of_two() => block,
            _ => 0,
        };
        moves & !(threats >> 1)
    }

    /// The same for a board and its mirror image.
    fn key(self) -> u64 {
        let key = self.own + self.filled;
        let mut mirrored = 0;
        for column in 0..COLUMNS {
            mirrored = mirrored << COLUMN_BITS | (key >> (column * COLUMN_BITS)) & ((1 << COLUMN_BITS) - 1);
        }
        key.min(mirrored)
    }
}

fn cells_of(column: usize) -> u64 {
    ((1 << ROWS) - 1) << (column * COLUMN_BITS)
}

impl Default for Connect4Solver {
    fn default() -> Self {
        Self { table: vec![0; TABLE_SLOTS] }
    }
}

impl Connect4Solver {
    /// Whether the side to move gets more than `result` with best play. It gives none if it is stopped first.
    pub fn beats(
        &mut self,
        history: &History<Connect4>,
        result: Value,
        should_stop: &dyn Fn() -> bool,
    ) -> Option<bool> {
        if let Some(ending) = history.ending() {
            return Some(ending.value.0 > result.0);
        }
        let mut board = Board::default();
        for &played in history.moves() {
            board = board.after(board.playable() & cells_of(Connect4::move_code(played) as usize));
        }
        let result = result.0 as i8;
        if board.threats_of(board.own) & board.playable() != 0 {
            return Some(WIN > result);
        }
        self.null_window_search(board, result, should_stop)
    }

    /// The side to move has no win in one.
    fn null_window_search(
        &mut self,
        board: Board,
        alpha: i8,
        should_stop: &dyn Fn() -> bool,
    ) -> Option<bool> {
        let moves = board.safe_moves();
        if moves == 0 {
            return Some(false);
        }
        if board.filled.count_ones() as usize >= COLUMNS * ROWS - 2 {
            return Some(DRAW > alpha);
        }
        let key = board.key();
        let (lower, upper) = self.bounds(key);
        if lower > alpha || upper <= alpha {
            return Some(lower > alpha);
        }
        if should_stop() {
            return None;
        }

        // The moves that leave the most threats go first, and among equals the central ones.
        let mut ordered = [(0, 0); COLUMNS];
        let mut count = 0;
        for column in CENTRE_FIRST {
            let cell = moves & cells_of(column);
            if cell != 0 {
                let threats = board.after(cell).threats_of(board.own | cell).count_ones();
                let place = ordered[..count].partition_point(|earlier| earlier.0 >= threats);
                ordered.copy_within(place..count, place + 1);
                ordered[place] = (threats, cell);
                count += 1;
            }
        }
        for &(_, cell) in &ordered[..count] {
            if !self.null_window_search(board.after(cell), -alpha - 1, should_stop)? {
                self.store(key, alpha + 1, upper);
                return Some(true);
            }
        }
        self.store(key, lower, alpha);
        Some(false)
    }

    fn bounds(&self, key: u64) -> (i8, i8) {
        let slot = self.table[key as usize % TABLE_SLOTS];
        if slot == 0 || slot >> 4 != key {
            return (LOSS, WIN);
        }
        ((slot >> 2 & 3) as i8 - 2, (slot & 3) as i8 - 2)
    }

    fn store(&mut self, key: u64, lower: i8, upper: i8) {
        self.table[key as usize % TABLE_SLOTS] = key << 4 | ((lower + 2) as u64) << 2 | (upper + 2) as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_table_of_solved_positions() {
        const MIN_PLIES: usize = 14;
        let mut solver = Connect4Solver::default();
        let mut checked = 0;
        let table = include_str!("../../../tests/data/connect4.solved");
        for (moves, results) in table.lines().filter_map(|line| line.split_once(" ; ")) {
            if moves.starts_with('#') || moves.len() < MIN_PLIES {
                continue;
            }
            for (column, result) in results.split(' ').enumerate().filter(|&(_, result)| result != "-") {
                let after = History::parse(&format!("{moves}{}", column + 1)).unwrap();
                let mut beats = |value| solver.beats(&after, value, &|| false).unwrap();
                assert_eq!(
                    (beats(Value::LOSS), beats(Value::DRAW)),
                    (result != "W", result == "L"),
                    "{after}"
                );
                checked += 1;
            }
        }
        assert!(checked > 3000);
    }
}
