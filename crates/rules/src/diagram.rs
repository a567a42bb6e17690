use crate::Side;

/// A position described for drawing, so that front ends need not know the game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagram {
    /// How the cells fit together.
    pub tiling: Tiling,
    /// Every cell, in an order that does not change during a game.
    pub cells: Vec<DiagramCell>,
    /// The name of each column, from the left.
    pub columns: Vec<char>,
    /// Each piece's letter and name, where the letters need explaining.
    pub legend: Vec<(char, &'static str)>,
    /// Whether the sides face each other with the same pieces, so that the board is turned round for Black.
    pub has_armies: bool,
    /// The width of the small boards that a board of squares is divided into, if it is.
    pub block: Option<usize>,
    /// Who has won each of them, row by row from the first.
    pub block_owners: Vec<Option<Side>>,
    /// What a player must know and the cells do not show.
    pub note: String,
}

impl Diagram {
    /// The letter of a king.
    pub const KING: char = 'K';

    /// A diagram with no legend.
    pub fn new(tiling: Tiling, cells: Vec<DiagramCell>, columns: &str) -> Self {
        Self {
            tiling,
            cells,
            columns: columns.chars().collect(),
            legend: Vec::new(),
            has_armies: false,
            block: None,
            block_owners: Vec::new(),
            note: String::new(),
        }
    }

    /// The places of the cells that hold something else in `after`.
    pub fn changes<'a>(&'a self, after: &'a Self) -> impl Iterator<Item = usize> + 'a {
        (0..after.cells.len()).filter(|&place| self.cells[place].piece != after.cells[place].piece)
    }

    /// Where the move that leads to `after` comes from, unless it places a mark, and where it goes.
    /// A castling is its king's move.
    pub fn ends_of_move(&self, after: &Self) -> (Option<usize>, usize) {
        let arrivals = self.changes(after).filter_map(|place| Some((place, after.cells[place].piece?)));
        let Some((to, (mover, letter))) = arrivals.min_by_key(|&(_, (_, letter))| letter != Self::KING)
        else {
            return (None, 0);
        };
        let is_origin = |&place: &usize| {
            let left = self.cells[place].piece;
            left.is_some_and(|(side, was)| side == mover && (was == Self::KING) == (letter == Self::KING))
        };
        (self.changes(after).find(is_origin), to)
    }
}

/// The shape of a board's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tiling {
    /// A grid of squares.
    Squares,
    /// Columns of hexes. A row is half a hex high, so each column uses every other row.
    Hexes,
}

/// One cell of a [`Diagram`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiagramCell {
    /// From 0 on White's left.
    pub column: usize,
    /// From 0 on White's side.
    pub row: usize,
    /// What moves call the cell; empty if they never name it.
    pub name: String,
    /// The colour of the cell, from 0 (darkest) to 2.
    pub shade: usize,
    /// The owner and upper-case letter of the piece on it.
    pub piece: Option<(Side, char)>,
}

impl DiagramCell {
    /// A cell in two alternating shades.
    pub fn square(column: usize, row: usize, name: String, piece: Option<(Side, char)>) -> Self {
        Self { column, row, name, shade: (column + row) % 2, piece }
    }
}
