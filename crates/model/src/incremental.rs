//! Features that are worked out from a nearby position's, as an NNUE's are.

use vibria_rules::Game;

/// How many positions an incremental encoder remembers. Its net keeps an accumulator for each.
pub const SLOT_COUNT: usize = 8;

/// How a position's features differ from those of one that came before.
///
/// Where features have [twins](crate::InputShape::has_twins), these are stated as if White were to move, so that
/// a change of turn changes none of them.
#[derive(Clone, Copy, Debug)]
pub struct FeatureChanges<'a> {
    /// The slot of the earlier position, or none if the features added are all there are.
    pub from: Option<usize>,
    /// The slot that this position takes. If it is `from` too, nothing has changed.
    pub to: usize,
    /// The features that only this position has.
    pub added: &'a [u16],
    /// Those that only the earlier one had.
    pub removed: &'a [u16],
    /// Whether Black is to move, so that each feature stands for its twin.
    pub is_flipped: bool,
}

/// Gives the features of [`Encode::encode`](crate::Encode::encode), faster if each position is like a recent one.
pub trait IncrementalEncoder<G: Game>: Send {
    /// Goes on to a position.
    fn update(&mut self, position: &G) -> FeatureChanges<'_>;

    /// Appends the features of some of that position's legal moves.
    fn encode_moves(&self, moves: &[G::Move], move_features: &mut Vec<u16>);
}
