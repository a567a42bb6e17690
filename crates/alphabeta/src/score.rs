use vibria_rules::Value;

use crate::Heuristics;

/// Deeper than any search goes.
pub(crate) const MAX_PLY: usize = 160;
/// The score of having won; each ply until then costs one point.
pub(crate) const WIN: i32 = 30_000;
/// Evaluations stay below this, and forced wins above.
pub(crate) const DECISIVE: i32 = WIN - 2 * MAX_PLY as i32;

/// What a search makes of a position, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    /// An estimate, in hundredths of a pawn.
    Estimate(i32),
    /// A forced win in this many plies.
    WinIn(u32),
    /// A forced loss in this many plies.
    LossIn(u32),
}

impl Score {
    pub(crate) fn from_points(points: i32) -> Self {
        match points {
            _ if points > DECISIVE => Self::WinIn(WIN.abs_diff(points)),
            _ if points < -DECISIVE => Self::LossIn(WIN.abs_diff(-points)),
            _ => Self::Estimate(points),
        }
    }
}

/// How a score that was searched within a window relates to the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The true score is this or more.
    AtLeast,
    /// It is the true score.
    Exactly,
    /// The true score is this or less.
    AtMost,
}

impl Bound {
    pub(crate) fn of(points: i32, alpha: i32, beta: i32) -> Self {
        match points {
            _ if points >= beta => Self::AtLeast,
            _ if points > alpha => Self::Exactly,
            _ => Self::AtMost,
        }
    }
}

/// The lead, in a game's points, that is expected to bring this result.
#[inline]
pub fn points_of_value<G: Heuristics>(value: Value) -> i32 {
    const MAX_CERTAINTY: f32 = 0.999_999;
    let value = value.0.clamp(-MAX_CERTAINTY, MAX_CERTAINTY);
    (G::POINTS_PER_LOGIT as f32 * ((1.0 + value) / (1.0 - value)).ln()) as i32
}

/// The points for a game that ends `ply` plies from the root.
pub(crate) fn of_ending<G: Heuristics>(value: Value, ply: usize) -> i32 {
    if value.0.abs() == 1.0 { value.0 as i32 * (WIN - ply as i32) } else { points_of_value::<G>(value) }
}

/// The points of a position that is searched no further.
pub(crate) fn as_it_stands<G: Heuristics>(position: &G, ply: usize) -> i32 {
    position.ending().map_or_else(|| position.evaluate(), |ending| of_ending::<G>(ending.value, ply))
}
