//! Which lines get less search, or more, than the depth says.

use super::node::Node;
use super::picker::{Picker, Ranked};
use super::walk::Walk;
use crate::score::DECISIVE;
use crate::table::MoveTag;
use crate::{Heuristics, Technique};

/// No margin is trusted further from the leaves than this.
const DEEPEST_PRUNING: i32 = 7;
/// From this depth on, a pass that refutes is checked by real moves, which catches zugzwang.
const SHALLOWEST_VERIFIED_PASS: i32 = 9;
/// A quiet move's rank that is worth a ply of reduction.
const RANK_PER_PLY: i32 = 8000;

/// How far the search relies on its evaluator.
#[derive(Clone, Copy)]
pub(super) struct Trust {
    /// How often the margin for a cut-off with no move is halved.
    margin_halvings: u32,
    /// The plies by which even an early move is reduced.
    min_lateness: f32,
}

impl Trust {
    pub const HAND_MADE: Self = Self { margin_halvings: 0, min_lateness: 0.75 };
    pub const LEARNED: Self = Self { margin_halvings: 1, min_lateness: 1.6 };
}

/// Margins are shares of the lead that multiplies the odds of winning by e, so they suit any game's scale.
#[inline(always)]
pub(super) fn logits<G: Heuristics>(share: f32) -> i32 {
    (share * G::POINTS_PER_LOGIT as f32) as i32
}

impl<G: Heuristics> Walk<'_, G> {
    /// A score of `beta` or more, if the position is so good that no move need be tried.
    pub(super) fn refuted_without_a_move(
        &mut self,
        position: &G,
        node: Node,
        standing: Option<i32>,
    ) -> Option<i32> {
        let is_safe_to_guess =
            node.beta.abs() < DECISIVE && (node.is_scout() || !self.uses(Technique::Scouting));
        let standing = standing.filter(|&standing| is_safe_to_guess && standing >= node.beta)?;
        let margin = logits::<G>(0.45) * node.depth - logits::<G>(0.3) * i32::from(self.is_improving(node));
        let margin = margin >> self.trust.margin_halvings;
        if self.uses(Technique::Futility) && node.depth <= DEEPEST_PRUNING && standing - margin >= node.beta {
            return Some((standing + node.beta) / 2);
        }
        self.refuted_by_passing(position, node, standing)
    }

    fn refuted_by_passing(&mut self, position: &G, node: Node, standing: i32) -> Option<i32> {
        let may_pass = self.uses(Technique::NullMove)
            && node.depth >= 2
            && node.ply >= self.first_passing_ply
            && self.steps[node.ply - 1].played != MoveTag::NONE;
        let passed = may_pass.then(|| position.after_pass()).flatten()?;
        let depth = node.depth - 4 - node.depth / 4 - ((standing - node.beta) / logits::<G>(1.2)).min(3);
        let scout = Node { alpha: node.beta - 1, ..node };
        self.steps[node.ply].played = MoveTag::NONE;
        let points = -self.search(&passed, scout.child(depth, false));
        let holds = points >= node.beta
            && (node.depth < SHALLOWEST_VERIFIED_PASS
                || self.holds_without_passing(position, Node { depth, ..scout }));
        // A mate after a pass is no mate.
        if holds { Some(if points > DECISIVE { node.beta } else { points }) } else { None }
    }

    fn holds_without_passing(&mut self, position: &G, node: Node) -> bool {
        let own_key = self.keys.pop();
        let before = self.first_passing_ply;
        self.first_passing_ply = node.ply + node.depth.max(1) as usize;
        let points = self.search(position, node);
        self.first_passing_ply = before;
        self.keys.extend(own_key);
        points >= node.beta
    }

    /// A position that no iteration has found a good move for is unlikely to matter.
    pub(super) fn reduction_for_lack_of_a_first_move(&self, node: Node, first: MoveTag) -> i32 {
        i32::from(self.uses(Technique::Reductions) && node.depth >= 4 && first == MoveTag::NONE)
    }

    /// Whether a move can be skipped, given that another has already avoided mate.
    pub(super) fn is_hopeless(
        &self,
        position: &G,
        node: Node,
        standing: Option<i32>,
        candidate: Ranked<G::Move>,
        searched: usize,
        picker: &mut Picker<G::Move>,
    ) -> bool {
        let Some(standing) = standing.filter(|_| node.alpha.abs() < DECISIVE) else { return false };
        let depth = (node.depth - self.reduction(node, candidate, searched, false)).max(1);
        if depth > DEEPEST_PRUNING {
            return false;
        }
        if candidate.gain == 0 {
            let patience = (3 + node.depth * node.depth) as usize * (picker.len() + 24) / 48;
            let is_late = searched >= if self.is_improving(node) { patience } else { patience / 2 };
            let is_futile = standing + logits::<G>(0.3) + logits::<G>(0.6) * depth <= node.alpha;
            if is_late && self.uses(Technique::LateMovePruning) || is_futile && self.uses(Technique::Futility)
            {
                // Checks are hinted early, and mate however far behind their side is.
                if !position.after(candidate.game_move).is_threatened() {
                    picker.skip_quiet_moves();
                    return true;
                }
            }
        }
        let affordable =
            if candidate.gain == 0 { logits::<G>(0.3) * depth } else { logits::<G>(0.6) * node.depth };
        self.uses(Technique::Exchange) && position.exchange(candidate.game_move) < -affordable
    }

    pub(super) fn reduction(
        &self,
        node: Node,
        candidate: Ranked<G::Move>,
        searched: usize,
        threatens: bool,
    ) -> i32 {
        if !self.uses(Technique::Reductions) || node.depth < 2 || searched < 2 || candidate.is_sound_capture()
        {
            return 0;
        }
        let lateness = self.trust.min_lateness + ln(node.depth as usize) * ln(searched + 1) / 2.25;
        let excuses = i32::from(!node.is_scout()) + i32::from(threatens) + i32::from(self.is_improving(node));
        (lateness as i32 + 1 - excuses - (candidate.rank / RANK_PER_PLY).clamp(-2, 2)).max(0)
    }

    pub(super) fn extension(
        &self,
        position: &G,
        node: Node,
        candidate: Ranked<G::Move>,
        threatens: bool,
    ) -> i32 {
        let is_forcing = threatens && self.uses(Technique::CheckExtension)
            || self.uses(Technique::PromotionExtension) && position.nears_promotion(candidate.game_move);
        i32::from(
            is_forcing
                && (node.ply as i32) < 2 * self.root_depth
                && position.exchange(candidate.game_move) >= 0,
        )
    }

    /// Whether the side to move stands better than it did before its last move.
    fn is_improving(&self, node: Node) -> bool {
        let before = node.ply.checked_sub(2).and_then(|ply| self.steps[ply].standing);
        self.steps[node.ply].standing > before
    }
}

/// The natural logarithm, to within 0.06, from a float's bits. It is the same on every machine.
#[inline(always)]
fn ln(number: usize) -> f32 {
    ((number as f32).to_bits() - 1f32.to_bits()) as f32 * (std::f32::consts::LN_2 / (1 << 23) as f32)
}
