//! Positions as lists of features: facts that the rules define, seen by the side to move.
//!
//! Checkpoints depend on every number here, so a released encoding's file never changes. A better one gets
//! a new version and a new file, and the old one joins the game's [`Encode::OLDER_ENCODINGS`].

mod chess_v1;
mod connect4_v1;
mod general_v1;
mod hex_v1;
mod tictactoe_v1;
mod ultimate_v1;

use crate::{FeatureEncoder, IncrementalEncoder, Planes};

/// A game whose positions a sparse net can read too. A feature is a row of one of the net's two tables.
///
/// The defaults read the game's diagram. A game that replaces `encode` also sets `INPUT`.
pub trait Encode: Planes {
    /// Stored in checkpoints, to tell which features their rows stand for.
    const ENCODING_VERSION: u32 = 1;
    /// How many features there are.
    const INPUT: InputShape = general_v1::INPUT;
    /// Earlier versions, which the nets that were trained on them go on reading.
    const OLDER_ENCODINGS: &[FeatureEncoder<Self>] = &[];

    /// Appends the features of the position to `position_features`, and those of each of `moves`, which are
    /// legal and may be none, to `move_features`.
    fn encode(&self, moves: &[Self::Move], position_features: &mut Vec<u16>, move_features: &mut Vec<u16>) {
        general_v1::encode(self, moves, position_features, move_features);
    }

    /// A quicker way to the same features, for a search. It pays where a move changes few of many.
    fn incremental() -> Option<Box<dyn IncrementalEncoder<Self>>> {
        None
    }
}

/// The size of an encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputShape {
    /// Position features are below this.
    pub position_features: usize,
    /// Move features are below this.
    pub move_features: usize,
    /// Every move has exactly this many.
    pub features_per_move: usize,
    /// Whether position features `2n` and `2n + 1` state the same fact of the side to move and of the other.
    /// Such twins share their weights, so that each game teaches both.
    pub has_twins: bool,
}

impl InputShape {
    /// An encoding of this size.
    ///
    /// # Panics
    /// If features would not fit in 16 bits, or moves have none.
    pub const fn new(position_features: usize, move_features: usize, features_per_move: usize) -> Self {
        assert!(position_features <= 1 << 16 && move_features <= 1 << 16 && features_per_move > 0);
        Self { position_features, move_features, features_per_move, has_twins: false }
    }

    /// The same, with [twins](Self::has_twins).
    ///
    /// # Panics
    /// If the number of position features is odd.
    pub const fn with_twins(self) -> Self {
        assert!(self.position_features.is_multiple_of(2));
        Self { has_twins: true, ..self }
    }
}

/// A range of features: one for each combination of `N` facts, each with a number of possible values.
#[derive(Clone, Copy)]
struct Family<const N: usize> {
    start: usize,
    sizes: [usize; N],
}

impl<const N: usize> Family<N> {
    const fn first(sizes: [usize; N]) -> Self {
        Self { start: 0, sizes }
    }

    /// The family whose features follow this one's.
    const fn then<const M: usize>(self, sizes: [usize; M]) -> Family<M> {
        Family { start: self.end(), sizes }
    }

    const fn end(self) -> usize {
        let mut count = 1;
        let mut fact = 0;
        while fact < N {
            count *= self.sizes[fact];
            fact += 1;
        }
        self.start + count
    }

    #[inline(always)]
    fn feature(self, facts: [usize; N]) -> u16 {
        debug_assert!(
            facts.iter().zip(self.sizes).all(|(&fact, size)| fact < size),
            "{facts:?} is out of range"
        );
        (self.start + (0..N).fold(0, |index, fact| index * self.sizes[fact] + facts[fact])) as u16
    }
}
