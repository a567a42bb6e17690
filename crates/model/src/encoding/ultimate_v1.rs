//! Ultimate Tic-Tac-Toe, version 1: how near each side is to each small board, and where a move sends the reply.
//!
//! A side's *lack* on a board is the marks it needs for a line: 0 to 3, or 4 if it can have none. Its *stake*
//! in a board is the boards it would then need for a line through that one, on the same scale.

use vibria_rules::{Game, Side, TicTacToe, UltimateTicTacToe as Ultimate};

use super::{Encode, Family, InputShape};

const LACKS: usize = 5;
/// A corner, an edge or the centre.
const PLACES: [usize; 9] = [0, 1, 0, 1, 2, 1, 0, 1, 0];
/// Won by the mover, won by the other, out of both sides' reach, or open with or without each side's threat.
const STATES: usize = 7;

/// The boards won by the mover and by the other.
const TALLY: Family<2> = Family::first([10, 10]);
/// On open boards only: owner and cell of the whole grid.
const MARK: Family<2> = TALLY.then([2, 81]);
/// A board, and each side's lack on it.
const BOARD: Family<3> = MARK.then([9, LACKS, LACKS]);
/// For an open board: each side's lack and stake, and whether it is closed to, forced on or free to the mover.
const PRIZE: Family<5> = BOARD.then([LACKS, LACKS, LACKS, LACKS, 3]);
/// A line of boards (along an edge, diagonal, or straight through the centre), and the states of the three.
const LINE: Family<4> = PRIZE.then([3, STATES, STATES, STATES]);

const CELL: Family<1> = Family::first([81]);
/// The mover's lack before and after, and the other's.
const PROGRESS: Family<4> = CELL.then([LACKS; 4]);
/// Each side's stake in the board, the mover's lack after, and whether the other's grows.
const GAIN: Family<4> = PROGRESS.then([LACKS, LACKS, LACKS, 2]);
/// The board of the reply: each side's lack and stake.
const REPLY: Family<4> = GAIN.then([LACKS; 4]);
/// Or a free reply: the least stake among the boards that the other can win at once.
const FREE_REPLY: Family<1> = REPLY.then([LACKS]);

impl Encode for Ultimate {
    const ENCODING_VERSION: u32 = 1;
    const INPUT: InputShape = InputShape::new(LINE.end(), FREE_REPLY.end(), 4);

    fn encode(&self, moves: &[u8], position_features: &mut Vec<u16>, move_features: &mut Vec<u16>) {
        let survey = Survey::new(self);
        survey.encode_position(self, position_features);
        for &candidate in moves {
            move_features.extend(survey.encode_move(self, candidate));
        }
    }
}

/// For each board, the mover's and then the other's.
struct Survey {
    sides: [Side; 2],
    lacks: [[usize; 2]; 9],
    stakes: [[usize; 2]; 9],
}

impl Survey {
    fn new(position: &Ultimate) -> Self {
        let sides = [position.side_to_move(), !position.side_to_move()];
        let lacks: [_; 9] = std::array::from_fn(|board| {
            sides.map(|side| match position.won(!side) >> board & 1 {
                0 => Ultimate::lacking(position.marks(side, board), position.marks(!side, board)),
                _ => LACKS - 1,
            })
        });
        let mut stakes = [[LACKS - 1; 2]; 9];
        for (owner, side) in sides.into_iter().enumerate() {
            let hopeless: u16 =
                (0..9).map(|board| u16::from(lacks[board][owner] == LACKS - 1) << board).sum();
            for line in TicTacToe::LINES.into_iter().filter(|line| line & hopeless == 0) {
                let needed = (line & !position.won(side)).count_ones() as usize;
                for board in boards_of(line) {
                    stakes[board][owner] = stakes[board][owner].min(needed.saturating_sub(1));
                }
            }
        }
        Self { sides, lacks, stakes }
    }

    fn state(&self, board: usize) -> usize {
        match self.lacks[board] {
            [0, _] => 0,
            [_, 0] => 1,
            [4, 4] => 2,
            [own, theirs] => 3 + usize::from(own == 1) + 2 * usize::from(theirs == 1),
        }
    }

    fn encode_position(&self, position: &Ultimate, features: &mut Vec<u16>) {
        features.push(TALLY.feature(self.sides.map(|side| position.won(side).count_ones() as usize)));
        let access = 1 + usize::from(position.playable().count_ones() > 1);
        for board in 0..9 {
            let [own, theirs] = self.lacks[board];
            let [own_stake, their_stake] = self.stakes[board];
            features.push(BOARD.feature([board, own, theirs]));
            if position.closed() >> board & 1 == 0 {
                let access = access * usize::from(position.playable() >> board & 1);
                features.push(PRIZE.feature([own, theirs, own_stake, their_stake, access]));
                for (owner, side) in self.sides.into_iter().enumerate() {
                    features.extend(
                        boards_of(position.marks(side, board))
                            .map(|cell| MARK.feature([owner, 9 * board + cell])),
                    );
                }
            }
        }
        for line in TicTacToe::LINES {
            let first = line.trailing_zeros() as usize;
            let last = line.ilog2() as usize;
            let middle = (first + last) / 2;
            let ends = [self.state(first), self.state(last)];
            let kind = PLACES[middle] + PLACES[first] - 1;
            features.push(LINE.feature([
                kind,
                self.state(middle),
                ends[0].min(ends[1]),
                ends[0].max(ends[1]),
            ]));
        }
    }

    fn encode_move(&self, position: &Ultimate, candidate: u8) -> [u16; 4] {
        let board = usize::from(candidate / 9);
        let target = usize::from(candidate % 9);
        let own = position.marks(self.sides[0], board) | 1 << target;
        let theirs = position.marks(self.sides[1], board);
        let before = self.lacks[board];
        let after = [Ultimate::lacking(own, theirs), Ultimate::lacking(theirs, own)];
        let closed = position.closed() | u16::from(after[0] == 0 || own | theirs == 0o777) << board;
        let lacks = |other: usize| if other == board { after } else { self.lacks[other] };
        let reply = if closed >> target & 1 == 0 {
            REPLY.feature([
                lacks(target)[0],
                lacks(target)[1],
                self.stakes[target][0],
                self.stakes[target][1],
            ])
        } else {
            let exposed = boards_of(0o777 & !closed).filter(|&other| lacks(other)[1] == 1);
            FREE_REPLY.feature([exposed.map(|other| self.stakes[other][1].min(3)).min().unwrap_or(LACKS - 1)])
        };
        [
            CELL.feature([candidate.into()]),
            PROGRESS.feature([before[0], after[0], before[1], after[1]]),
            GAIN.feature([
                self.stakes[board][0],
                self.stakes[board][1],
                after[0],
                usize::from(after[1] > before[1]),
            ]),
            reply,
        ]
    }
}

/// The members of a set of nine.
fn boards_of(mut set: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = if set != 0 { Some(set.trailing_zeros() as usize) } else { None };
        set &= set.wrapping_sub(1);
        first
    })
}
