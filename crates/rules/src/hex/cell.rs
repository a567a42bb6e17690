use crate::Side;

/// A step in columns and lines. A line is half a hex high, so straight ahead is `(0, 2)`.
pub(super) type Offset = (i8, i8);

/// One of the 169 hexes, numbered column by column from White's left and upwards within a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(u8);

const COLUMN_STARTS: [u8; 16] = {
    let mut starts = [0; 16];
    let mut column = 0u8;
    while column < 15 {
        starts[column as usize + 1] = starts[column as usize] + 15 - column.abs_diff(7);
        column += 1;
    }
    starts
};

// Tables by cell have 256 entries, so that indexing them with a byte needs no bounds check.
static COORDINATES: [(i8, i8); 256] = {
    let mut coordinates = [(0, 0); 256];
    let mut place = 0;
    while place < 15 * 29 {
        let column = (place / 29) as i8;
        let line = (place % 29) as i8;
        if let Some(cell) = Cell::at(column, line) {
            coordinates[cell.index()] = (column, line);
        }
        place += 1;
    }
    coordinates
};

static SEEN_BY: [[Cell; 256]; 2] = {
    let mut cells = [[Cell(0); 256]; 2];
    let mut index = 0;
    while index < Cell::COUNT {
        let (column, line) = COORDINATES[index];
        cells[0][index] = Cell(index as u8);
        cells[1][index] = Cell::at(column, 28 - line).unwrap();
        index += 1;
    }
    cells
};

impl Cell {
    /// The number of hexes on the largest board.
    pub const COUNT: usize = 169;

    /// The middle of every board.
    pub const CENTRE: Self = Self(84);

    /// The hex on a column (0 to 14) and a line (0 to 28), if there is one.
    #[inline]
    pub const fn at(column: i8, line: i8) -> Option<Self> {
        if column < 0 || column > 14 {
            return None;
        }
        let lowest = (column - 7).abs();
        if line < lowest || line > 28 - lowest || (column + line) % 2 == 0 {
            return None;
        }
        Some(Self(COLUMN_STARTS[column as usize] + (line - lowest) as u8 / 2))
    }

    #[inline]
    pub(super) const fn from_index(index: usize) -> Self {
        Self(index as u8)
    }

    /// The hex's number, below [`Cell::COUNT`].
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// From 0 on White's left to 14.
    #[inline]
    pub const fn column(self) -> i8 {
        COORDINATES[self.index()].0
    }

    /// From 0 on White's side to 28.
    #[inline]
    pub const fn line(self) -> i8 {
        COORDINATES[self.index()].1
    }

    /// The number of orthogonal steps to `other`.
    #[inline]
    pub fn distance(self, other: Self) -> u8 {
        let columns = self.column().abs_diff(other.column());
        let lines = self.line().abs_diff(other.line());
        columns + lines.saturating_sub(columns) / 2
    }

    /// Where this hex is for White if the board is reflected so that `side` sits in White's place.
    #[inline]
    pub const fn seen_by(self, side: Side) -> Self {
        SEEN_BY[side as usize][self.index()]
    }

    /// The hex's image when left and right are exchanged.
    #[inline]
    pub(super) const fn mirrored(self) -> Self {
        // Counting from the other end turns the board round, and that is both reflections at once.
        Self(Self::COUNT as u8 - 1 - self.0).seen_by(Side::Black)
    }

    pub(super) const fn colour(self) -> usize {
        self.line() as usize % 3
    }

    /// The hex one step away, where `offset` is written for White and `side` takes the step.
    #[inline]
    pub(super) const fn step(self, offset: Offset, side: Side) -> Option<Self> {
        let lines = if matches!(side, Side::White) { offset.1 } else { -offset.1 };
        Self::at(self.column() + offset.0, self.line() + lines)
    }
}
