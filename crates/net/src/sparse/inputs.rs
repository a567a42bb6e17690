use vibria_model::Encode;

use super::bag::Bags;

/// The features of a batch's positions and moves.
#[derive(Default)]
pub(crate) struct SparseInputs {
    pub(super) positions: Bags,
    /// A move's features, and then its position's number as a row beyond the move table's last.
    pub(super) moves: Bags,
    pub(super) positions_by_feature: Bags,
    pub(super) moves_by_feature: Bags,
    table_rows: [usize; 2],
    position_features: Vec<u16>,
    move_features: Vec<u16>,
}

impl SparseInputs {
    pub fn push<G: Encode>(&mut self, position: &G, moves: &[G::Move]) {
        self.position_features.clear();
        self.move_features.clear();
        position.encode(moves, &mut self.position_features, &mut self.move_features);

        let context_row = G::INPUT.move_features + self.positions.len();
        self.positions.push(self.position_features.iter().map(|&feature| feature.into()));
        for features in self.move_features.chunks_exact(G::INPUT.features_per_move) {
            self.moves.push(features.iter().map(|&feature| feature.into()).chain([context_row as i32]));
        }
        self.table_rows = [G::INPUT.position_features, context_row + 1];
    }

    /// Prepares for the backward pass, once every position is in.
    pub fn transpose(&mut self) {
        self.positions_by_feature = self.positions.transposed(self.table_rows[0]);
        self.moves_by_feature = self.moves.transposed(self.table_rows[1]);
    }
}
