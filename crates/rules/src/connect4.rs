use crate::{BySide, Diagram, DiagramCell, Ending, Game, History, Side, Tiling, mix};

/// The bottom cell of every column.
const FLOOR: u64 = 0x0001_0101_0101_0101;
const BOARD: u64 = FLOOR * 0x3f;
/// A score counts the discs that the winner has to spare.
const MAX_SCORE: i8 = 21;

/// A Connect Four position. A move is a column, from 0 on the left.
///
/// In a set of cells each column is a byte, filled from its lowest bit. The two spare bits keep lines
/// from wrapping into the next column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Connect4 {
    discs: BySide<u64>,
}

impl Connect4 {
    /// The distance in bits between neighbours along each direction that a line can take.
    pub const LINE_STEPS: [u32; 4] = [1, 7, 8, 9];

    /// The cells that hold a disc of `side`.
    #[inline]
    pub fn discs(&self, side: Side) -> u64 {
        self.discs[side]
    }

    /// The cells that hold no disc.
    #[inline]
    pub fn empty_cells(&self) -> u64 {
        BOARD & !self.taken()
    }

    /// The lowest empty cell of each column that has one.
    #[inline]
    pub fn playable_cells(&self) -> u64 {
        (self.taken() + FLOOR) & BOARD
    }

    /// Where a disc dropped into `column` lands.
    #[inline]
    pub fn landing_cell(&self, column: u8) -> u64 {
        self.playable_cells() & 0xff << (8 * column)
    }

    /// The empty cells, playable or not, that would give `side` four in a line.
    #[inline]
    pub fn winning_cells(&self, side: Side) -> u64 {
        Self::completing_cells(self.discs[side]) & self.empty_cells()
    }

    /// The cells that are in line with three of `own`, whatever they hold.
    #[inline]
    pub fn completing_cells(own: u64) -> u64 {
        let along = |step: u32| {
            let two_before = own << step & own << (2 * step);
            let two_after = own >> step & own >> (2 * step);
            two_before & (own << (3 * step) | own >> step) | two_after & (own >> (3 * step) | own << step)
        };
        Self::LINE_STEPS.into_iter().fold(0, |cells, step| cells | along(step)) & BOARD
    }

    #[inline]
    fn taken(&self) -> u64 {
        self.discs[Side::White] | self.discs[Side::Black]
    }
}

impl Game for Connect4 {
    type Move = u8;

    const NAME: &'static str = "connect4";
    const TITLE: &'static str = "Connect Four";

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
            for column in 0..7 {
                if self.landing_cell(column) != 0 {
                    moves.push(column);
                }
            }
        }
    }

    #[inline]
    fn count_legal_moves(&self, _scratch: &mut Vec<u8>) -> usize {
        if self.ending().is_some() { 0 } else { self.playable_cells().count_ones() as usize }
    }

    #[inline]
    fn play(&mut self, column: u8) {
        let mover = self.side_to_move();
        self.discs[mover] |= self.landing_cell(column);
    }

    #[inline]
    fn ending(&self) -> Option<Ending> {
        let discs = self.discs[!self.side_to_move()];
        let has_four = |step: u32| {
            let pairs = discs & discs >> step;
            pairs & pairs >> (2 * step) != 0
        };
        if Self::LINE_STEPS.into_iter().any(has_four) {
            return Some(Ending::loss("four in a line"));
        }
        if self.empty_cells() == 0 { Some(Ending::draw("full board")) } else { None }
    }

    #[inline]
    fn key(&self) -> u64 {
        // A bit above each column's top disc shows its height, so White's discs tell the rest.
        mix((self.taken() + FLOOR) | self.discs[Side::White])
    }

    fn move_code(column: u8) -> u32 {
        column.into()
    }

    fn move_text(column: u8) -> String {
        (column + 1).to_string()
    }

    fn diagram(&self) -> Diagram {
        let describe = |index: usize| {
            let column = index % 7;
            let row = index / 7;
            let owner = Side::BOTH.into_iter().find(|&side| self.discs[side] >> (8 * column + row) & 1 == 1);
            DiagramCell::square(
                column,
                row,
                String::new(),
                owner.map(|side| (side, BySide(['X', 'O'])[side])),
            )
        };
        Diagram::new(Tiling::Squares, (0..42).map(describe).collect(), "1234567")
    }

    /// Pascal Pons's test sets have a score after the moves.
    fn read_position(text: &str) -> Result<History<Self>, String> {
        let words: Vec<_> = text.split_whitespace().collect();
        if let [moves, score] = words[..]
            && score.parse::<i8>().is_ok_and(|score| (-MAX_SCORE..=MAX_SCORE).contains(&score))
            && (moves.len() > 1 || score.starts_with(['-', '+', '0']))
        {
            return History::from_joined_moves(moves);
        }
        // Spaces may part the moves into equal groups.
        if let [first, middle @ .., _] = &words[..]
            && middle.iter().any(|word| word.len() != first.len())
        {
            return Err(
                "it is ambiguous which numbers are moves; join those, and put ; before the rest".into()
            );
        }
        History::from_joined_moves(text)
    }

    fn symmetry_count(&self) -> usize {
        2
    }

    fn transformed(&self, symmetry: usize) -> Self {
        if symmetry == 0 {
            *self
        } else {
            Self { discs: BySide(self.discs.0.map(|discs| discs.swap_bytes() >> 8)) }
        }
    }

    fn transformed_move(column: u8, symmetry: usize) -> u8 {
        if symmetry == 0 { column } else { 6 - column }
    }
}
