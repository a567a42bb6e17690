use vibria_rules::{BySide, Connect4, Game, Side};

use crate::Heuristics;

/// For each disc on a line of four that the opponent has not entered.
const DISC_ON_OPEN_LINE: i32 = 4;
const WINNING_CELL: i32 = 40;
/// When the board fills up in turn, the first player gets the odd rows and the second the even ones.
const WINNING_CELL_ON_OWN_ROW: i32 = 60;
const OWN_ROWS: BySide<u64> = BySide([0x1515_1515_1515_1515, 0x2a2a_2a2a_2a2a_2a2a]);
const WIN_IN_ONE: i32 = 5000;

impl Heuristics for Connect4 {
    fn evaluate(&self) -> i32 {
        let mover = self.side_to_move();
        if can_complete_four(self, mover) {
            WIN_IN_ONE
        } else {
            prospects(self, mover) - prospects(self, !mover)
        }
    }

    fn hint_moves(&self, columns: &[u8], hints: &mut [i32]) {
        let own = self.discs(self.side_to_move());
        let theirs = self.winning_cells(!self.side_to_move());
        for (&column, hint) in columns.iter().zip(hints) {
            let cell = self.landing_cell(column);
            let threats = (Self::completing_cells(own | cell) & self.empty_cells()).count_ones() as i32;
            let is_urgent = cell & (theirs | Self::completing_cells(own)) != 0;
            *hint = 4000 * threats - 1000 * i32::from(column.abs_diff(3)) + 60_000 * i32::from(is_urgent)
                - 30_000 * i32::from(cell << 1 & theirs != 0);
        }
    }

    fn is_in_check(&self) -> bool {
        // A side that can win at once has nothing to answer.
        can_complete_four(self, !self.side_to_move()) && !can_complete_four(self, self.side_to_move())
    }
}

fn can_complete_four(position: &Connect4, side: Side) -> bool {
    position.winning_cells(side) & position.playable_cells() != 0
}

fn prospects(position: &Connect4, side: Side) -> i32 {
    let own = position.discs(side);
    let usable = own | position.empty_cells();
    let discs_on_open_lines = |step: u32| -> u32 {
        let starts = (0..4).fold(usable, |starts, place| starts & usable >> (place * step));
        (0..4).map(|place| (starts & own >> (place * step)).count_ones()).sum()
    };
    let winning = position.winning_cells(side);
    DISC_ON_OPEN_LINE * Connect4::LINE_STEPS.map(discs_on_open_lines).iter().sum::<u32>() as i32
        + WINNING_CELL * winning.count_ones() as i32
        + WINNING_CELL_ON_OWN_ROW * (winning & OWN_ROWS[side]).count_ones() as i32
}
