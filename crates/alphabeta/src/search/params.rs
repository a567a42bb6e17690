//! The constants that shape the search, but for those of [`Trust`](crate::Trust). A change to how the hand-crafted
//! engine plays needs a new [`VERSION`](crate::VERSION).
//!
//! Margins are in logits: shares of the lead that multiplies the odds of winning by e. So they suit any game's scale.

use crate::Heuristics;

/// A margin as a score of the game `G`.
#[inline(always)]
pub fn margin<G: Heuristics>(logits: f32) -> i32 {
    (logits * G::POINTS_PER_LOGIT as f32) as i32
}

/// A learned evaluation swings less from move to move, so its aspiration and futility margins are this share.
pub const LEARNED_MARGIN_SHARE: f32 = 0.6;

// Aspiration windows. Scores of shallower iterations swing too much for a narrow one.
pub const ASPIRATION_MIN_DEPTH: i32 = 4;
pub const ASPIRATION_WINDOW: f32 = 0.15;

// Reverse futility pruning.
pub const RFP_MAX_DEPTH: i32 = 7;
pub const RFP_MARGIN: f32 = 0.45;
pub const RFP_IMPROVING_MARGIN: f32 = 0.3;

// Null-move pruning: R = base + depth / divisor + min((eval − beta) / margin, max).
pub const NMP_MIN_DEPTH: i32 = 2;
pub const NMP_BASE_REDUCTION: i32 = 4;
pub const NMP_DEPTH_DIVISOR: i32 = 4;
pub const NMP_EVAL_MARGIN: f32 = 1.2;
pub const NMP_MAX_EVAL_REDUCTION: i32 = 3;
/// From this depth on, real moves verify the cut-off, which catches zugzwang.
pub const NMP_VERIFICATION_DEPTH: i32 = 9;

// Internal iterative reductions.
pub const IIR_MIN_DEPTH: i32 = 4;

/// Late move, futility and SEE pruning stop beyond this depth, counted after LMR.
pub const MOVE_PRUNING_MAX_DEPTH: i32 = 7;

// Late move pruning: after (base + depth²) × (legal moves + offset) / the trust's divisor moves. Only a learned
// policy prunes the principal variation: sparing that cost C'escacs's `hybrid` 238 ± 59 Elo at 1,000 nodes.
pub const LMP_BASE: i32 = 3;
pub const LMP_MOVE_OFFSET: usize = 24;

// Policy pruning, off the principal variation: a quiet move's ordering score must reach this, for each ply of depth.
pub const POLICY_MIN_SCORE: i32 = -4000;

// Futility pruning.
pub const FUTILITY_BASE: f32 = 0.3;
pub const FUTILITY_MARGIN: f32 = 0.6;

// SEE pruning: the material that a move may lose, for each ply of depth.
pub const SEE_QUIET_MARGIN: f32 = 0.3;
pub const SEE_CAPTURE_MARGIN: f32 = 0.6;

// Delta pruning, in quiescence.
pub const DELTA_MARGIN: f32 = 1.0;

// Late move reductions: base + ln(depth) × ln(move number) / divisor.
pub const LMR_MIN_DEPTH: i32 = 2;
pub const LMR_MIN_MOVES: usize = 2;
pub const LMR_BASE: f32 = 0.75;
/// A learned policy orders moves better, so later ones deserve less. Worth about 70 Elo in C'escacs.
pub const LMR_LEARNED_BASE: f32 = 1.6;
pub const LMR_DIVISOR: f32 = 2.25;
/// A quiet move's ordering score that is worth a ply, and the most plies that it can be worth.
pub const LMR_HISTORY_DIVISOR: i32 = 8000;
pub const LMR_MAX_HISTORY_PLIES: i32 = 2;

/// Extensions stop at this multiple of the root's depth.
pub const EXTENSION_PLY_FACTOR: i32 = 2;
/// With a learned policy, a quiet move needs this ordering score to be extended.
pub const EXTENSION_MIN_SCORE: i32 = 4000;

// The history heuristic: bonus = min(slope × depth − offset, max), with gravity towards ±limit.
pub const HISTORY_BONUS_SLOPE: i32 = 300;
pub const HISTORY_BONUS_OFFSET: i32 = 150;
pub const HISTORY_MAX_BONUS: i32 = 2400;
pub const HISTORY_LIMIT: i32 = 1 << 14;

// Replacement in the transposition table.
/// A bound does not replace a fresh entry that is deeper by more than this.
pub const TT_REPLACEMENT_MARGIN: i32 = 3;
/// The plies of depth that an entry loses with each later search.
pub const TT_AGE_WEIGHT: i32 = 4;

// The soft time limit shrinks with each iteration that keeps the best move, and grows when the score drops.
pub const TIME_STABILITY_STEP: f32 = 0.1;
pub const TIME_MAX_STABILITY: u32 = 5;
pub const TIME_SCORE_DROP: f32 = 0.2;
pub const TIME_SCORE_DROP_FACTOR: f32 = 1.5;
