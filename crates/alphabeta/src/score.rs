use vibria_rules::Value;

/// Deeper than any search goes.
pub(crate) const MAX_PLY: usize = 128;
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

/// The points for a game that ends `ply` plies from the root.
pub(crate) fn of_ending(value: Value, ply: usize) -> i32 {
    // A partial result is worth about the lead that would be expected to score as much.
    const POINTS_PER_VALUE: f32 = 1000.0;
    if value.0.abs() == 1.0 {
        value.0 as i32 * (WIN - ply as i32)
    } else {
        (value.0 * POINTS_PER_VALUE) as i32
    }
}
