use crate::{BySide, Diagram, DiagramCell, Ending, Game, Side, TicTacToe, Tiling, Value, mix};

const ALL_NINE: u16 = 0o777;

/// A position of Ultimate Tic-Tac-Toe, by CodinGame's rules.
///
/// Small boards, and the cells of each, are numbered as in [`TicTacToe`]. A move is 9 × its board + its cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UltimateTicTacToe {
    marks: BySide<[u16; 9]>,
    won: BySide<u16>,
    closed: u16,
    playable: u16,
    mover: Side,
}

/// For each set of cells, the lines that it touches; and those of which it holds two, and three.
static LINES_HELD: [[u8; 3]; 512] = {
    let mut table = [[0; 3]; 512];
    let mut entry = 0;
    while entry < 512 * 8 * 3 {
        let cells = entry / 24;
        let line = entry / 3 % 8;
        let least = entry % 3 + 1;
        if (cells as u16 & TicTacToe::LINES[line]).count_ones() as usize >= least {
            table[cells][least - 1] |= 1 << line;
        }
        entry += 1;
    }
    table
};

impl UltimateTicTacToe {
    /// The cells of a small board that `side` has marked, one bit each.
    #[inline]
    pub fn marks(&self, side: Side, board: usize) -> u16 {
        self.marks[side][board]
    }

    /// The small boards that `side` has won.
    #[inline]
    pub fn won(&self, side: Side) -> u16 {
        self.won[side]
    }

    /// The small boards that are won or full.
    #[inline]
    pub fn closed(&self) -> u16 {
        self.closed
    }

    /// The small boards in which the next move may be made.
    #[inline]
    pub fn playable(&self) -> u16 {
        self.playable
    }

    /// How many more cells of a 3 × 3 grid would give `own` a line that avoids `blocked`: up to 3, or 4 if none can.
    #[inline]
    pub fn lacking(own: u16, blocked: u16) -> usize {
        let open = !LINES_HELD[usize::from(blocked & ALL_NINE)][0];
        let held = LINES_HELD[usize::from(own & ALL_NINE)];
        4 - usize::from(open != 0) - held.iter().filter(|&&lines| lines & open != 0).count()
    }

    /// The file and the rank of a move, each from 0 to 8.
    #[inline]
    pub fn file_and_rank(game_move: u8) -> (u8, u8) {
        let board = game_move / 9;
        let cell = game_move % 9;
        (board % 3 * 3 + cell % 3, board / 3 * 3 + cell / 3)
    }

    fn empty_cells(&self, board: usize) -> u16 {
        ALL_NINE & !(self.marks[Side::White][board] | self.marks[Side::Black][board])
    }

    fn note(&self) -> String {
        let corners =
            |board: u8| format!("{}-{}", Self::move_text(9 * board), Self::move_text(9 * board + 8));
        let list = |boards: u16| members(boards).map(corners).collect::<Vec<_>>().join(" ");
        let owners = Side::BOTH.into_iter().filter(|&side| self.won[side] != 0);
        let won = owners.map(|side| format!("{} has {}.", Self::SIDE_NAMES[side], list(self.won[side])));
        let next = match self.playable.count_ones() {
            0 => None,
            1 => Some(format!("The next move is in {}.", list(self.playable))),
            _ => Some("The next move is in any open board.".into()),
        };
        won.chain(next).collect::<Vec<_>>().join(" ")
    }
}

#[inline]
fn has_line(cells: u16) -> bool {
    LINES_HELD[usize::from(cells & ALL_NINE)][2] != 0
}

#[inline]
fn members(set: u16) -> impl Iterator<Item = u8> {
    let remainders = std::iter::successors(Some(set), |&rest| Some(rest & rest.wrapping_sub(1)));
    remainders.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as u8)
}

impl Game for UltimateTicTacToe {
    type Move = u8;

    const NAME: &'static str = "ultimate-tictactoe";
    const TITLE: &'static str = "Ultimate Tic-Tac-Toe";

    fn start() -> Self {
        Self {
            marks: BySide::default(),
            won: BySide::default(),
            closed: 0,
            playable: ALL_NINE,
            mover: Side::White,
        }
    }

    #[inline]
    fn side_to_move(&self) -> Side {
        self.mover
    }

    #[inline]
    fn add_legal_moves(&self, moves: &mut Vec<u8>) {
        for board in members(self.playable) {
            moves.extend(members(self.empty_cells(board.into())).map(|cell| 9 * board + cell));
        }
    }

    #[inline]
    fn count_legal_moves(&self, _scratch: &mut Vec<u8>) -> usize {
        members(self.playable).map(|board| self.empty_cells(board.into()).count_ones() as usize).sum()
    }

    #[inline]
    fn play(&mut self, legal_move: u8) {
        let board = usize::from(legal_move / 9);
        let cell = 1 << (legal_move % 9);
        let mover = self.mover;
        self.marks[mover][board] |= cell;
        self.won[mover] |= u16::from(has_line(self.marks[mover][board])) << board;
        self.closed |= self.won[mover] | u16::from(self.empty_cells(board) == 0) << board;
        self.playable = match self.closed & cell {
            _ if has_line(self.won[mover]) => 0,
            0 => cell,
            _ => ALL_NINE & !self.closed,
        };
        self.mover = !mover;
    }

    #[inline]
    fn ending(&self) -> Option<Ending> {
        if self.playable != 0 {
            return None;
        }
        let lead = self.won[self.mover].count_ones() as i32 - self.won[!self.mover].count_ones() as i32;
        Some(match lead {
            _ if has_line(self.won[!self.mover]) => Ending::loss("three boards in a line"),
            0 => Ending::draw("equal boards"),
            _ => Ending { cause: "more boards", value: Value(lead.signum() as f32) },
        })
    }

    #[inline]
    fn key(&self) -> u64 {
        let both = |board: usize| {
            u64::from(self.marks[Side::White][board]) << 9 | u64::from(self.marks[Side::Black][board])
        };
        let row = |row: usize| both(3 * row) << 36 | both(3 * row + 1) << 18 | both(3 * row + 2);
        mix(mix(mix(row(0) << 9 | u64::from(self.playable)) ^ row(1)) ^ row(2))
    }

    fn move_code(game_move: u8) -> u32 {
        game_move.into()
    }

    fn move_text(game_move: u8) -> String {
        let (file, rank) = Self::file_and_rank(game_move);
        format!("{}{}", char::from(b'a' + file), rank + 1)
    }

    fn diagram(&self) -> Diagram {
        let describe = |place: u8| {
            let (file, rank) = Self::file_and_rank(place);
            let board = usize::from(place / 9);
            let owner = Side::BOTH.into_iter().find(|&side| self.marks[side][board] >> (place % 9) & 1 == 1);
            let piece = owner.map(|side| (side, BySide(['X', 'O'])[side]));
            let shade = usize::from(self.closed >> board & 1 == 0) + usize::from(self.playable >> board & 1);
            DiagramCell {
                shade,
                ..DiagramCell::square(file.into(), rank.into(), Self::move_text(place), piece)
            }
        };
        let cells = (0..81).map(describe).collect();
        let owner = |board: u16| Side::BOTH.into_iter().find(|&side| self.won(side) >> board & 1 == 1);
        Diagram {
            block: Some(3),
            block_owners: (0..9).map(owner).collect(),
            note: self.note(),
            ..Diagram::new(Tiling::Squares, cells, "abcdefghi")
        }
    }

    fn symmetry_count(&self) -> usize {
        8
    }

    fn transformed(&self, symmetry: usize) -> Self {
        let place = |cell: u8| TicTacToe::transformed_move(cell, symmetry);
        let image = |set: u16| members(set).map(|cell| 1 << place(cell)).sum();
        let mut marks = self.marks;
        for (side, board) in Side::BOTH.into_iter().flat_map(|side| (0..9).map(move |board| (side, board))) {
            marks[side][usize::from(place(board))] = image(self.marks[side][usize::from(board)]);
        }
        let won = BySide(self.won.0.map(image));
        Self { marks, won, closed: image(self.closed), playable: image(self.playable), mover: self.mover }
    }

    fn transformed_move(game_move: u8, symmetry: usize) -> u8 {
        9 * TicTacToe::transformed_move(game_move / 9, symmetry)
            + TicTacToe::transformed_move(game_move % 9, symmetry)
    }
}
