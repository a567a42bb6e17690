use vibria_model::InputShape;

use crate::bag::Bags;

/// Collects encoded positions and their targets. It does not touch libtorch, so any thread can run one.
pub struct BatchBuilder {
    input: InputShape,
    batch: Batch,
    move_counts: Vec<usize>,
}

/// Positions to learn from or to evaluate.
pub struct Batch {
    pub(crate) positions: Bags,
    /// A move's features, and then its position's number as a row beyond the move table's last.
    pub(crate) moves: Bags,
    pub(crate) positions_by_feature: Bags,
    pub(crate) moves_by_feature: Bags,
    /// Each move's place in a table with one row for each position and `most_moves` columns.
    pub(crate) move_places: Vec<i64>,
    pub(crate) most_moves: usize,
    pub(crate) wdl_targets: Vec<f32>,
    pub(crate) policy_targets: Vec<f32>,
}

impl BatchBuilder {
    /// An empty batch for an encoding of this size.
    pub fn new(input: InputShape) -> Self {
        let batch = Batch {
            positions: Bags::new(),
            moves: Bags::new(),
            positions_by_feature: Bags::new(),
            moves_by_feature: Bags::new(),
            move_places: Vec::new(),
            most_moves: 0,
            wdl_targets: Vec::new(),
            policy_targets: Vec::new(),
        };
        Self { input, batch, move_counts: Vec::new() }
    }

    /// Adds a position with its chances of win, draw and loss, and a probability for each of its moves.
    ///
    /// # Panics
    /// If there is no move, or not one probability for each.
    pub fn push(&mut self, position_features: &[u16], move_features: &[u16], wdl: [f32; 3], policy: &[f32]) {
        assert!(!policy.is_empty() && move_features.len() == policy.len() * self.input.features_per_move);
        let batch = &mut self.batch;
        let context_row = (self.input.move_features + batch.positions.len()) as i32;
        batch.positions.push(position_features.iter().map(|&feature| feature.into()));
        for features in move_features.chunks_exact(self.input.features_per_move) {
            batch.moves.push(features.iter().map(|&feature| feature.into()).chain([context_row]));
        }
        batch.wdl_targets.extend(wdl);
        batch.policy_targets.extend(policy);
        self.move_counts.push(policy.len());
    }

    /// The finished batch.
    pub fn build(self) -> Batch {
        let mut batch = self.batch;
        batch.positions_by_feature = batch.positions.transposed(self.input.position_features);
        batch.moves_by_feature = batch.moves.transposed(self.input.move_features + batch.positions.len());
        batch.most_moves = self.move_counts.iter().copied().max().unwrap_or(0);
        for (position, count) in self.move_counts.into_iter().enumerate() {
            let first = (position * batch.most_moves) as i64;
            batch.move_places.extend(first..first + count as i64);
        }
        batch
    }
}
