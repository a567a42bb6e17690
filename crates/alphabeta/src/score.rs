use vibria_rules::Value;

use crate::Heuristics;

/// Deeper than any search goes.
pub(crate) const MAX_PLY: usize = 160;
/// The score of having won; each ply until then costs one point.
pub(crate) const MATE: i32 = 30_000;
/// Evaluations stay below this, and forced wins above.
pub(crate) const MATE_BOUND: i32 = MATE - 2 * MAX_PLY as i32;

/// What a search makes of a position, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    /// An estimate, in centipawns.
    Estimate(i32),
    /// A forced win in this many plies.
    WinIn(u32),
    /// A forced loss in this many plies.
    LossIn(u32),
}

impl Score {
    pub(crate) fn from_raw(score: i32) -> Self {
        if score > MATE_BOUND {
            Self::WinIn(MATE.abs_diff(score))
        } else if score < -MATE_BOUND {
            Self::LossIn(MATE.abs_diff(-score))
        } else {
            Self::Estimate(score)
        }
    }
}

/// How a score that was searched within a window relates to the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The true score is this or more: the search failed high.
    Lower,
    /// It is the true score.
    Exact,
    /// The true score is this or less: the search failed low.
    Upper,
}

impl Bound {
    #[inline]
    pub(crate) fn of(score: i32, alpha: i32, beta: i32) -> Self {
        if score >= beta {
            Self::Lower
        } else if score > alpha {
            Self::Exact
        } else {
            Self::Upper
        }
    }
}

/// The lead that is expected to bring this result, on the scale of a game's [`Heuristics::POINTS_PER_LOGIT`].
#[inline]
pub fn score_of_value(value: Value, points_per_logit: i32) -> i32 {
    const MAX_CERTAINTY: f32 = 0.999_999;
    let value = value.0.clamp(-MAX_CERTAINTY, MAX_CERTAINTY);
    (points_per_logit as f32 * ((1.0 + value) / (1.0 - value)).ln()) as i32
}

/// The score of a game that ends `ply` plies from the root.
pub(crate) fn of_ending<G: Heuristics>(value: Value, ply: usize) -> i32 {
    if value.0.abs() == 1.0 {
        value.0 as i32 * (MATE - ply as i32)
    } else {
        score_of_value(value, G::POINTS_PER_LOGIT)
    }
}

/// The score of a position that is searched no further.
pub(crate) fn of_leaf<G: Heuristics>(position: &G, ply: usize) -> i32 {
    match position.ending() {
        Some(ending) => of_ending::<G>(ending.value, ply),
        None => position.evaluate(),
    }
}
