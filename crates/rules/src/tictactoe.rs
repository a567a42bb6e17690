use crate::{BySide, Diagram, DiagramCell, Ending, Game, Side, Tiling, mix};

/// A tic-tac-toe position. A move is a cell, numbered from 0 (`a1`) along the ranks to 8 (`c3`).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TicTacToe {
    marks: BySide<u16>,
}

impl TicTacToe {
    /// The eight lines of three, as sets of cells.
    pub const LINES: [u16; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];

    /// The cells that `side` has marked, one bit each.
    #[inline]
    pub fn marks(&self, side: Side) -> u16 {
        self.marks[side]
    }

    #[inline]
    fn taken(&self) -> u16 {
        self.marks[Side::White] | self.marks[Side::Black]
    }
}

impl Game for TicTacToe {
    type Move = u8;

    const NAME: &'static str = "tictactoe";
    const TITLE: &'static str = "Tic-tac-toe";

    fn start() -> Self {
        Self::default()
    }

    #[inline]
    fn side_to_move(&self) -> Side {
        Side::after_plies(self.taken().count_ones())
    }

    #[inline]
    fn add_legal_moves(&self, moves: &mut Vec<u8>) {
        if self.ending().is_none() {
            moves.extend((0..9).filter(|cell| self.taken() >> cell & 1 == 0));
        }
    }

    #[inline]
    fn play(&mut self, cell: u8) {
        let mover = self.side_to_move();
        self.marks[mover] |= 1 << cell;
    }

    #[inline]
    fn ending(&self) -> Option<Ending> {
        let unmarked_by_last_mover = !self.marks[!self.side_to_move()];
        if Self::LINES.iter().any(|line| line & unmarked_by_last_mover == 0) {
            return Some(Ending::loss("three in a line"));
        }
        if self.taken() == 0o777 { Some(Ending::draw("full board")) } else { None }
    }

    #[inline]
    fn key(&self) -> u64 {
        mix(u64::from(self.marks[Side::White]) << 9 | u64::from(self.marks[Side::Black]))
    }

    fn move_code(cell: u8) -> u32 {
        cell.into()
    }

    fn move_text(cell: u8) -> String {
        format!("{}{}", char::from(b'a' + cell % 3), cell / 3 + 1)
    }

    fn diagram(&self) -> Diagram {
        let describe = |cell: u8| {
            let owner = Side::BOTH.into_iter().find(|&side| self.marks[side] >> cell & 1 == 1);
            let piece = owner.map(|side| (side, BySide(['X', 'O'])[side]));
            DiagramCell::square(usize::from(cell % 3), usize::from(cell / 3), Self::move_text(cell), piece)
        };
        Diagram::new(Tiling::Squares, (0..9).map(describe).collect(), "abc")
    }

    fn symmetry_count(&self) -> usize {
        8
    }

    fn transformed(&self, symmetry: usize) -> Self {
        let image = |marks: u16| {
            (0..9).map(|cell| (marks >> cell & 1) << Self::transformed_move(cell, symmetry)).sum()
        };
        Self { marks: BySide(self.marks.0.map(image)) }
    }

    fn transformed_move(cell: u8, symmetry: usize) -> u8 {
        let file = if symmetry & 1 == 0 { cell % 3 } else { 2 - cell % 3 };
        let rank = if symmetry & 2 == 0 { cell / 3 } else { 2 - cell / 3 };
        if symmetry & 4 == 0 { rank * 3 + file } else { file * 3 + rank }
    }
}
