//! How far the search leans on its evaluator, in the ways that differ from game to game.

/// The search's settings for one kind of evaluator.
#[derive(Clone, Copy, Debug)]
pub struct Trust {
    /// Of the margin of reverse futility pruning. An evaluation that sees threats needs less.
    pub(super) rfp_percent: i32,
    /// Of the threshold of late move pruning. A policy that puts the good moves first needs fewer.
    pub(super) lmp_divisor: usize,
    /// Of the history heuristic in a quiet move's ordering score.
    pub(super) history_weight: i32,
    /// What a killer move adds to that score. A counter move adds half as much.
    pub(super) killer_bonus: i32,
}

/// A bonus that outweighs any hint and any history.
const OVERRIDING_BONUS: i32 = 1 << 22;

impl Trust {
    /// For a hand-made evaluation.
    pub(super) const NONE: Self =
        Self { rfp_percent: 100, lmp_divisor: 19, history_weight: 1, killer_bonus: OVERRIDING_BONUS };

    /// For a net in a game of few moves. Against [`HIGH`](Self::HIGH), such settings gain 42 ± 32 Elo in chess,
    /// and lose 30 ± 37 in C'escacs.
    pub const MODERATE: Self =
        Self { rfp_percent: 75, lmp_divisor: 40, history_weight: 2, killer_bonus: 6000 };

    /// For a net in a game of many moves. The narrower margin alone is worth about 50 Elo in C'escacs.
    pub const HIGH: Self =
        Self { rfp_percent: 50, lmp_divisor: 48, history_weight: 1, killer_bonus: OVERRIDING_BONUS };
}
