//! Pruning, reductions and extensions: which lines get less search, or more, than the depth says.

use super::negamax::Node;
use super::params::*;
use super::picker::{MovePicker, ScoredMove};
use super::thread::SearchThread;
use crate::score::MATE_BOUND;
use crate::table::MoveTag;
use crate::{Heuristics, Technique};

impl<G: Heuristics> SearchThread<'_, G> {
    /// A score of `beta` or more, if the position is so good that no move need be tried.
    pub(super) fn prune_node(&mut self, position: &G, node: Node, eval: Option<i32>) -> Option<i32> {
        let eval = eval?;
        if node.is_pv() && self.uses(Technique::Pvs) {
            return None;
        }
        if eval < node.beta || node.beta.abs() >= MATE_BOUND {
            return None;
        }
        // Reverse futility pruning.
        if self.uses(Technique::Futility)
            && node.depth <= RFP_MAX_DEPTH
            && eval - self.rfp_margin(node) >= node.beta
        {
            return Some((eval + node.beta) / 2);
        }
        self.null_move_pruning(position, node, eval)
    }

    /// A margin for how far the evaluation may move.
    pub(super) fn eval_margin(&self, logits: f32) -> i32 {
        if self.trusts_evaluator { margin::<G>(logits * LEARNED_MARGIN_SHARE) } else { margin::<G>(logits) }
    }

    fn rfp_margin(&self, node: Node) -> i32 {
        let mut rfp_margin = self.eval_margin(RFP_MARGIN) * node.depth;
        if self.is_improving(node) {
            rfp_margin -= self.eval_margin(RFP_IMPROVING_MARGIN);
        }
        rfp_margin * self.trust().rfp_percent / 100
    }

    fn null_move_pruning(&mut self, position: &G, node: Node, eval: i32) -> Option<i32> {
        if !self.uses(Technique::NullMove) || node.depth < NMP_MIN_DEPTH || node.ply < self.nmp_min_ply {
            return None;
        }
        let follows_null_move = self.stack[node.ply - 1].played == MoveTag::NONE;
        if follows_null_move {
            return None;
        }
        let child = position.after_null_move()?;
        let eval_reduction = ((eval - node.beta) / margin::<G>(NMP_EVAL_MARGIN)).min(NMP_MAX_EVAL_REDUCTION);
        let depth = node.depth - NMP_BASE_REDUCTION - node.depth / NMP_DEPTH_DIVISOR - eval_reduction;
        let null_window = Node { alpha: node.beta - 1, ..node };
        self.stack[node.ply].played = MoveTag::NONE;
        let score = -self.negamax(&child, null_window.child(depth, false));
        if score < node.beta {
            return None;
        }
        if node.depth >= NMP_VERIFICATION_DEPTH
            && !self.verify_null_move(position, Node { depth, ..null_window })
        {
            return None;
        }
        // A mate after a null move is no mate.
        Some(if score > MATE_BOUND { node.beta } else { score })
    }

    /// Whether the position also reaches `beta` by real moves.
    fn verify_null_move(&mut self, position: &G, node: Node) -> bool {
        // With its own key on the list, the position would look like a repetition.
        self.keys.pop();
        let earlier_min_ply = self.nmp_min_ply;
        self.nmp_min_ply = node.ply + node.depth.max(1) as usize;
        let score = self.negamax(position, node);
        self.nmp_min_ply = earlier_min_ply;
        self.keys.push(position.key());
        score >= node.beta
    }

    /// A position that no iteration has found a good move for is unlikely to matter.
    pub(super) fn internal_iterative_reduction(&self, node: Node, tt_move: MoveTag) -> i32 {
        i32::from(self.uses(Technique::Lmr) && node.depth >= IIR_MIN_DEPTH && tt_move == MoveTag::NONE)
    }

    /// Whether a move can be skipped, given that another has already avoided mate.
    pub(super) fn prune_move(
        &self,
        position: &G,
        node: Node,
        eval: Option<i32>,
        candidate: ScoredMove<G::Move>,
        moves_searched: usize,
        picker: &mut MovePicker<G::Move>,
    ) -> bool {
        let Some(eval) = eval else { return false };
        if node.alpha.abs() >= MATE_BOUND {
            return false;
        }
        let lmr_depth =
            (node.depth - self.late_move_reduction(node, candidate, moves_searched, false)).max(1);
        if lmr_depth > MOVE_PRUNING_MAX_DEPTH {
            return false;
        }
        let is_quiet = candidate.gain == 0;
        if is_quiet {
            // Late move pruning and futility pruning.
            let is_spared = node.is_pv() && self.uses(Technique::Pvs) && !self.trusts_evaluator;
            let is_late = self.uses(Technique::LateMovePruning)
                && !is_spared
                && moves_searched >= self.lmp_threshold(node, picker.len());
            let futility_margin =
                self.eval_margin(FUTILITY_BASE) + self.eval_margin(FUTILITY_MARGIN) * lmr_depth;
            let is_futile = self.uses(Technique::Futility) && eval + futility_margin <= node.alpha;
            let is_unlikely = self.uses(Technique::LateMovePruning)
                && self.trusts_evaluator
                && !node.is_pv()
                && candidate.score < POLICY_MIN_SCORE * lmr_depth;
            // Checks are ordered early, and mate however far behind their side is.
            if (is_late || is_futile || is_unlikely) && !position.after(candidate.game_move).is_in_check() {
                picker.skip_quiet_moves();
                return true;
            }
            // A learned policy has already weighed what the move leaves hanging.
            if self.trusts_evaluator {
                return false;
            }
        }
        // SEE pruning.
        let max_loss = if is_quiet {
            margin::<G>(SEE_QUIET_MARGIN) * lmr_depth
        } else {
            margin::<G>(SEE_CAPTURE_MARGIN) * node.depth
        };
        self.uses(Technique::See) && position.see(candidate.game_move) < -max_loss
    }

    fn lmp_threshold(&self, node: Node, legal_moves: usize) -> usize {
        let by_depth = (LMP_BASE + node.depth * node.depth) as usize;
        let threshold = by_depth * (legal_moves + LMP_MOVE_OFFSET) / self.trust().lmp_divisor;
        if self.is_improving(node) { threshold } else { threshold / 2 }
    }

    /// LMR: the plies by which a move's first search is shortened.
    pub(super) fn late_move_reduction(
        &self,
        node: Node,
        candidate: ScoredMove<G::Move>,
        moves_searched: usize,
        gives_check: bool,
    ) -> i32 {
        if !self.uses(Technique::Lmr) || node.depth < LMR_MIN_DEPTH || moves_searched < LMR_MIN_MOVES {
            return 0;
        }
        if candidate.is_good_capture() {
            return 0;
        }
        let base = if self.trusts_evaluator { LMR_LEARNED_BASE } else { LMR_BASE };
        let mut reduction = (base + ln(node.depth as usize) * ln(moves_searched + 1) / LMR_DIVISOR) as i32;
        reduction += i32::from(!self.is_improving(node));
        reduction -= i32::from(node.is_pv());
        reduction -= i32::from(gives_check);
        reduction -=
            (candidate.score / LMR_HISTORY_DIVISOR).clamp(-LMR_MAX_HISTORY_PLIES, LMR_MAX_HISTORY_PLIES);
        reduction.max(0)
    }

    /// Check and promotion extensions, for moves that lose no material.
    pub(super) fn extension(
        &self,
        position: &G,
        node: Node,
        candidate: ScoredMove<G::Move>,
        gives_check: bool,
    ) -> i32 {
        let is_forcing = gives_check && self.uses(Technique::CheckExtension)
            || self.uses(Technique::PromotionExtension) && position.nears_promotion(candidate.game_move);
        if !is_forcing || node.ply as i32 >= EXTENSION_PLY_FACTOR * self.root_depth {
            return 0;
        }
        if self.trusts_evaluator && candidate.gain == 0 && candidate.score < EXTENSION_MIN_SCORE {
            return 0;
        }
        i32::from(position.see(candidate.game_move) >= 0)
    }

    /// Whether the side to move stands better than it did before its last move.
    fn is_improving(&self, node: Node) -> bool {
        let before = if node.ply >= 2 { self.stack[node.ply - 2].static_eval } else { None };
        self.stack[node.ply].static_eval > before
    }
}

/// The natural logarithm, to within 0.06, from a float's bits. It is the same on every machine.
#[inline(always)]
fn ln(number: usize) -> f32 {
    ((number as f32).to_bits() - 1f32.to_bits()) as f32 * (std::f32::consts::LN_2 / (1 << 23) as f32)
}
