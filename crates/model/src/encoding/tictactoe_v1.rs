//! Tic-tac-toe, version 1: what each line of three holds.

use vibria_rules::{Game, TicTacToe};

use super::{Encode, Family, InputShape};

/// A line, and whether each of its cells is empty, the mover's or the opponent's.
const LINE: Family<2> = Family::first([8, 27]);

const CELL: Family<1> = Family::first([9]);
/// The mover's and the opponent's marks on a line through the cell. Cells on fewer than four are padded.
const CROSSING: Family<2> = CELL.then([3, 3]);
const NO_LINE: Family<1> = CROSSING.then([1]);

impl Encode for TicTacToe {
    const ENCODING_VERSION: u32 = 1;
    const INPUT: InputShape = InputShape::new(LINE.end(), NO_LINE.end(), 5);

    fn encode(&self, moves: &[u8], position_features: &mut Vec<u16>, move_features: &mut Vec<u16>) {
        let own = self.marks(self.side_to_move());
        let theirs = self.marks(!self.side_to_move());
        for (index, line) in Self::LINES.into_iter().enumerate() {
            let states = (0..9)
                .filter(|cell| line >> cell & 1 == 1)
                .map(|cell| (own >> cell & 1) + 2 * (theirs >> cell & 1));
            position_features
                .push(LINE.feature([index, states.fold(0, |contents, state| 3 * contents + state).into()]));
        }
        for &cell in moves {
            let through = Self::LINES.into_iter().filter(|line| line >> cell & 1 == 1);
            let crossings = through.map(|line| {
                CROSSING.feature([own, theirs].map(|marks| (marks & line).count_ones() as usize))
            });
            move_features.push(CELL.feature([cell.into()]));
            move_features.extend(crossings.chain([NO_LINE.feature([0]); 2]).take(4));
        }
    }
}
