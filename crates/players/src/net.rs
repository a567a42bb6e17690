use std::sync::Arc;

use vibria_mcts::Evaluator;
use vibria_model::{Activations, Encode, SparseNet};
use vibria_rules::Wdl;

/// A sparse net as the evaluator of a tree search. Each thread has its own; they share the weights.
pub struct NetEvaluator {
    net: Arc<SparseNet>,
    activations: Activations,
    position_features: Vec<u16>,
    move_features: Vec<u16>,
}

impl NetEvaluator {
    /// An evaluator for the game that `net` was made for.
    pub fn new(net: Arc<SparseNet>) -> Self {
        Self {
            net,
            activations: Activations::default(),
            position_features: Vec::new(),
            move_features: Vec::new(),
        }
    }

    fn read<G: Encode>(&mut self, position: &G, moves: &[G::Move]) {
        self.position_features.clear();
        self.move_features.clear();
        position.encode(moves, &mut self.position_features, &mut self.move_features);
        self.net.read_position(&self.position_features, &mut self.activations);
    }
}

impl<G: Encode> Evaluator<G> for NetEvaluator {
    fn value(&mut self, position: &G) -> Wdl {
        self.read(position, &[]);
        self.net.chances(&self.activations)
    }

    fn policy(&mut self, position: &G, moves: &[G::Move]) -> &[f32] {
        self.read(position, moves);
        self.net.logits(&self.move_features, &mut self.activations)
    }
}
