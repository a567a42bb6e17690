//! The history heuristic, for a tree search: a move that has done well elsewhere in the tree gets a higher prior.
//!
//! Without it, subtrees share nothing, and each must find the same refutation for itself.

use vibria_rules::Side;

const SLOT_BITS: u32 = 16;
/// How far each result moves a score.
const LEARNING_RATE: f32 = 0.05;
/// A move that does as well as its position's mean is one of the better ones, as the mean includes them most.
const OPTIMISM: f32 = 0.02;
const MAX_BONUS: f32 = 2.0;

/// For each side and move, by how much its results have lately beaten the means of their positions.
pub(crate) struct MoveHistory {
    scores: Vec<f32>,
    weight: f32,
}

impl MoveHistory {
    /// None if its weight is 0.
    pub fn new(weight: f32) -> Option<Self> {
        if weight > 0.0 { Some(Self { scores: vec![0.0; 1 << SLOT_BITS], weight }) } else { None }
    }

    #[inline]
    pub fn slot(mover: Side, move_code: u32) -> u16 {
        const GOLDEN_RATIO: u32 = 0x9e37_79b9;
        (move_code.wrapping_mul(GOLDEN_RATIO) >> (32 - SLOT_BITS)) as u16 ^ mover as u16
    }

    pub fn clear(&mut self) {
        self.scores.fill(0.0);
    }

    /// `advantage` is a result less the mean of the position that the move was made in, both for the mover.
    #[inline]
    pub fn update(&mut self, slot: u16, advantage: f32) {
        let score = &mut self.scores[usize::from(slot)];
        *score += LEARNING_RATE * (advantage + OPTIMISM - *score);
    }

    /// What to add to the move's logit.
    #[inline]
    pub fn bonus(&self, slot: u16) -> f32 {
        (self.weight * self.scores[usize::from(slot)]).clamp(-MAX_BONUS, MAX_BONUS)
    }
}
