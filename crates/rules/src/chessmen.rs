//! A chess game with few men left, as plain data, so that one program makes the endgame tables of them all.
//!
//! It is no stable API, but the tables' files depend on the order of the cells, roles and symmetries.

use crate::{Side, Value};

/// A board and how men move on it. Cells are numbered from 0.
pub struct Chessmen {
    /// The image of each cell under each symmetry of the board. The identity comes first.
    pub symmetries: Vec<Vec<u8>>,
    /// The image of each cell when the sides change places.
    pub reflection: Vec<u8>,
    /// Weakest first, and the king last.
    pub roles: Vec<Role>,
    /// The result for a stalemated side.
    pub stalemate: Value,
}

/// A kind of man, as White has it.
pub struct Role {
    /// In upper case.
    pub letter: char,
    /// In lower case.
    pub name: &'static str,
    /// The cells where it can stand. A route to any other promotes it.
    pub cells: Vec<u8>,
    /// The roles that it can be promoted to.
    pub promotions: Vec<u8>,
    /// At most one from any cell to any other.
    pub routes: Vec<Route>,
    /// A game is drawn at once if all its men are harmless, and neither king has more than one beside it.
    pub is_harmless: bool,
}

/// A way from one cell to another.
pub struct Route {
    /// Where it starts.
    pub from: u8,
    /// The cells that must be empty on the way.
    pub via: Vec<u8>,
    /// Where it ends.
    pub to: u8,
    /// Whether it can end on an empty cell.
    pub is_quiet: bool,
    /// Whether it can end in a capture.
    pub captures: bool,
}

/// A man on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Man {
    /// Who owns it.
    pub side: Side,
    /// Its place in [`Chessmen::roles`].
    pub role: u8,
    /// Where it stands.
    pub cell: u8,
}

/// A position of up to four men, with no right to castle or leap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// White's cell, then Black's.
    pub kings: [u8; 2],
    /// The other men, in any order.
    pub others: [Option<Man>; 2],
    /// Whose turn it is.
    pub mover: Side,
}

impl Placement {
    /// The same position with the sides exchanged.
    #[inline]
    pub fn reflected(&self, chessmen: &Chessmen) -> Self {
        let reflect = |cell: u8| chessmen.reflection[usize::from(cell)];
        Self {
            kings: [reflect(self.kings[1]), reflect(self.kings[0])],
            others: self
                .others
                .map(|man| man.map(|man| Man { side: !man.side, cell: reflect(man.cell), ..man })),
            mover: !self.mover,
        }
    }

    /// All the men, given the role of a king.
    pub fn men(&self, king: u8) -> impl Iterator<Item = Man> {
        let kings = Side::BOTH.map(|side| Man { side, role: king, cell: self.kings[side as usize] });
        kings.into_iter().chain(self.others.into_iter().flatten())
    }
}
