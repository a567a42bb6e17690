//! An inline net as the evaluator of either search.

use std::sync::Arc;

use vibria_alphabeta::score_of_value;
use vibria_mcts::{Evaluator, log_sum_exp};
use vibria_model::{Encode, FeatureEncoder, IncrementalEncoder, InlineEvaluator, InlineNet};
use vibria_rules::Wdl;

use crate::Playable;

/// The ordering score of a move that the policy is sure of, and what each factor of e in probability takes off it.
const CERTAIN_HINT: f32 = 16_400.0;
const HINT_PER_LOGIT: f32 = 6000.0;
const MAX_LOGIT_GAP: f32 = 20.0;

/// Each thread has its own; they share the weights.
pub(crate) struct NetEvaluator<G: Encode> {
    encoder: &'static FeatureEncoder<G>,
    /// Used instead, where both the game and the net allow.
    incremental: Option<Box<dyn IncrementalEncoder<G>>>,
    net: Box<dyn InlineEvaluator>,
    position_features: Vec<u16>,
    move_features: Vec<u16>,
}

impl<G: Encode> NetEvaluator<G> {
    pub fn new(net: Arc<dyn InlineNet>) -> Self {
        // The results are the same without it, and the WebAssembly is smaller.
        let is_incremental = !cfg!(target_family = "wasm")
            && net.is_incremental()
            && net.encoding().version == G::ENCODING_VERSION;
        Self {
            incremental: if is_incremental { G::incremental() } else { None },
            encoder: FeatureEncoder::of(net.encoding()),
            net: net.evaluator(),
            position_features: Vec::new(),
            move_features: Vec::new(),
        }
    }

    fn read(&mut self, position: &G, moves: &[G::Move]) {
        self.move_features.clear();
        if let Some(encoder) = &mut self.incremental {
            self.net.read_changes(&encoder.update(position));
            if !moves.is_empty() {
                encoder.encode_moves(moves, &mut self.move_features);
            }
            return;
        }
        self.position_features.clear();
        (self.encoder.encode)(position, moves, &mut self.position_features, &mut self.move_features);
        self.net.read_position(&self.position_features);
    }
}

impl<G: Encode> Evaluator<G> for NetEvaluator<G> {
    fn value(&mut self, position: &G) -> Wdl {
        self.read(position, &[]);
        self.net.wdl()
    }

    fn policy(&mut self, position: &G, moves: &[G::Move]) -> &[f32] {
        self.read(position, moves);
        self.net.logits(&self.move_features)
    }
}

/// For alpha-beta: the net's quiet value as the static evaluation, and its policy to order quiet moves.
pub(crate) struct HybridEvaluator<G: Encode> {
    pub net: NetEvaluator<G>,
    pub uses_policy: bool,
}

impl<G: Playable> vibria_alphabeta::Evaluator<G> for HybridEvaluator<G> {
    fn evaluate(&mut self, position: &G) -> i32 {
        self.net.read(position, &[]);
        score_of_value(self.net.net.quiet_wdl().value, G::POINTS_PER_LOGIT)
    }

    fn hint_moves(&mut self, position: &G, moves: &[G::Move], hints: &mut [i32]) {
        if !self.uses_policy {
            position.hint_moves(moves, hints);
            return;
        }
        let logits = self.net.policy(position, moves);
        let total = log_sum_exp(logits);
        for (hint, logit) in hints.iter_mut().zip(logits) {
            *hint = (CERTAIN_HINT - HINT_PER_LOGIT * (total - logit).min(MAX_LOGIT_GAP)) as i32;
        }
    }
}
