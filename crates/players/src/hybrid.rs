//! A sparse net as the evaluator of an alpha-beta search.

use std::sync::Arc;

use vibria_alphabeta::{Evaluator, points_of_value};
use vibria_mcts::Evaluator as _;
use vibria_model::SparseNet;

use crate::{NetEvaluator, Playable};

/// The hint of the policy's favourite move, and what each logit less takes off it.
const BEST_HINT: f32 = 8000.0;
const HINT_PER_LOGIT: f32 = 6000.0;

pub(crate) struct NetJudge {
    net: NetEvaluator,
    uses_policy: bool,
}

impl NetJudge {
    pub fn new(net: Arc<SparseNet>, uses_policy: bool) -> Self {
        Self { net: NetEvaluator::new(net), uses_policy }
    }
}

impl<G: Playable> Evaluator<G> for NetJudge {
    fn evaluate(&mut self, position: &G) -> i32 {
        points_of_value::<G>(self.net.value(position).value)
    }

    fn hint_moves(&mut self, position: &G, moves: &[G::Move], hints: &mut [i32]) {
        if !self.uses_policy {
            return position.hint_moves(moves, hints);
        }
        let logits = self.net.policy(position, moves);
        let best = logits.iter().copied().fold(f32::MIN, f32::max);
        for (hint, logit) in hints.iter_mut().zip(logits) {
            *hint = (BEST_HINT - HINT_PER_LOGIT * (best - logit).min(20.0)) as i32;
        }
    }
}
