use crate::Side;

/// How a piece moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Steps forward and promotes.
    Pawn,
    /// Steps straight forward, or diagonally but not sideways.
    Elephant,
    /// Marches two hexes orthogonally, and captures one step diagonally.
    Almogaver,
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
    pub(super) const COUNT: usize = 10;

    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pawn => "pawn",
            Self::Elephant => "elephant",
            Self::Almogaver => "almogaver",
            Self::Bishop => "bishop",
            Self::Knight => "knight",
            Self::Pegasus => "pegasus",
            Self::Rook => "rook",
            Self::Wyvern => "wyvern",
            Self::Queen => "queen",
            Self::King => "king",
        }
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
