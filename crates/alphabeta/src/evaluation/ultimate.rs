//! Ultimate Tic-Tac-Toe: each small board is a chance of winning it, and each line of boards their product.

use vibria_rules::{Game, Side, TicTacToe, UltimateTicTacToe};

use crate::{Heuristics, Technique, Techniques};

/// The chance of winning an open board, in sixteenths, by the marks that a line on it still lacks.
const CHANCE: [i32; 5] = [16, 8, 5, 4, 0];
/// For the tie-break.
const BOARD_WON: i32 = 40;
const FREE_CHOICE: i32 = 30;

impl Heuristics for UltimateTicTacToe {
    const TECHNIQUES: Techniques = Techniques::SOUND.and(&[Technique::Lmr, Technique::Delta]);

    fn evaluate(&self) -> i32 {
        let mover = self.side_to_move();
        prospects(self, mover) - prospects(self, !mover)
            + FREE_CHOICE * i32::from(self.playable().count_ones() > 1)
    }

    fn add_captures(&self, moves: &mut Vec<u8>) {
        self.add_legal_moves(moves);
    }

    fn gain(&self, legal_move: u8) -> i32 {
        let own = self.marks(self.side_to_move(), usize::from(legal_move / 9));
        if Self::lacking(own | 1 << (legal_move % 9), 0) == 0 { 4 * BOARD_WON } else { 0 }
    }
}

fn prospects(position: &UltimateTicTacToe, side: Side) -> i32 {
    let chances: [i32; 9] = std::array::from_fn(|board| match position.closed() >> board & 1 {
        0 => CHANCE[UltimateTicTacToe::lacking(position.marks(side, board), position.marks(!side, board))],
        _ => CHANCE[0] * i32::from(position.won(side) >> board & 1),
    });
    let of_line = |line: u16| {
        (0..9).filter(|board| line >> board & 1 == 1).map(|board| chances[board]).product::<i32>()
    };
    TicTacToe::LINES.map(of_line).iter().sum::<i32>() / 8 + BOARD_WON * position.won(side).count_ones() as i32
}
