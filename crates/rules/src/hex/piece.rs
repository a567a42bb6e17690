use crate::Side;

/// How a piece moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Steps forward and promotes.
    Pawn,
    /// Steps straight forward, or diagonally but not sideways.
    Elephant,
    /// Slides diagonally.
    Bishop,
    /// Jumps.
    Knight,
    /// Slides diagonally or jumps.
    Pegasus,
    /// Slides orthogonally.
    Rook,
    /// Slides orthogonally or jumps.
    Wyvern,
    /// Slides orthogonally or diagonally.
    Queen,
    /// Steps orthogonally or diagonally.
    King,
}

impl Kind {
    pub(super) const COUNT: usize = 9;

    pub(super) fn name(self) -> &'static str {
        ["pawn", "elephant", "bishop", "knight", "pegasus", "rook", "wyvern", "queen", "king"][self as usize]
    }
}

/// A piece and its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Who owns it.
    pub side: Side,
    /// How it moves.
    pub kind: Kind,
}
