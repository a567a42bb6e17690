use vibria_rules::{Game, Side, TicTacToe};

use crate::Heuristics;

/// The worth of a line that the opponent has not entered, by the marks on it.
const OPEN_LINE: [i32; 4] = [0, 10, 40, 0];

impl Heuristics for TicTacToe {
    fn evaluate(&self) -> i32 {
        let prospects = |side: Side| -> i32 {
            let open = Self::LINES.iter().filter(|&line| line & self.marks(!side) == 0);
            open.map(|line| OPEN_LINE[(line & self.marks(side)).count_ones() as usize]).sum()
        };
        prospects(self.side_to_move()) - prospects(!self.side_to_move())
    }
}
