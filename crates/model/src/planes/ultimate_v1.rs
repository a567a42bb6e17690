//! Ultimate Tic-Tac-Toe, version 1: the marks, and for each cell its own small board and the one it sends to.

use vibria_rules::{Game, UltimateTicTacToe as Ultimate};

use super::{Grid, MoveAddress, Planes};

/// The mover's mark, the opponent's, or neither.
const MARK: usize = 0;
const PLAYABLE: usize = 3;
/// For the mover and the opponent: a mark here would win the board.
const WINNING: usize = 4;
/// Closed, won by the mover, won by the opponent, and whether each of them lacks one mark.
const OWN_BOARD: usize = 6;
const TARGET_BOARD: usize = OWN_BOARD + 5;

impl Planes for Ultimate {
    const PLANES_VERSION: u32 = 1;
    const GRID: Grid = Grid::squares(9, 9, TARGET_BOARD + 5, 1);

    fn mark_planes(&self, _moves: &[u8], cells: &mut [u64]) {
        let sides = [self.side_to_move(), !self.side_to_move()];
        let is_open = |board: usize| self.closed() >> board & 1 == 0;
        let states: [u64; 9] = std::array::from_fn(|board| {
            let [own, theirs] = sides.map(|side| self.won(side) >> board & 1 == 1);
            let [near, threatened] = sides.map(|side| {
                is_open(board) && Self::lacking(self.marks(side, board), self.marks(!side, board)) == 1
            });
            [!is_open(board), own, theirs, near, threatened]
                .iter()
                .rfold(0, |bits, &bit| bits << 1 | u64::from(bit))
        });
        for place in 0..81 {
            let board = usize::from(place / 9);
            let cell = usize::from(place % 9);
            let marks = sides.map(|side| self.marks(side, board));
            let owner = marks.iter().position(|marks| marks >> cell & 1 == 1);
            let mut bits =
                1 << (MARK + owner.unwrap_or(2)) | states[board] << OWN_BOARD | states[cell] << TARGET_BOARD;
            if owner.is_none() && is_open(board) {
                let [own, theirs] = marks.map(|marks| u64::from(Self::lacking(marks | 1 << cell, 0) == 0));
                bits |= u64::from(self.playable() >> board & 1) << PLAYABLE | (own | theirs << 1) << WINNING;
            }
            cells[usize::from(self.address(place).origin)] = bits;
        }
    }

    fn address(&self, legal_move: u8) -> MoveAddress {
        let (file, rank) = Self::file_and_rank(legal_move);
        MoveAddress::placement((9 * rank + file).into())
    }
}
