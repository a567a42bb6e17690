//! Sums of table rows.

use tch::{Device, Tensor};
use vibria_model::Inputs;

use crate::convert::upload;

/// The features of a batch's positions and moves, as rows of a net's two tables.
pub(crate) struct FeatureBags {
    pub positions: Bags,
    /// A move's features, and then its position's number as a row beyond the move table's last.
    pub moves: Bags,
}

impl FeatureBags {
    pub fn new(inputs: &Inputs) -> Self {
        let shape = inputs.encoding().input_shape();
        let mut positions = Bags::default();
        let mut moves = Bags::default();
        for (position_features, move_features) in inputs.features().positions() {
            let context_row = (shape.move_features + positions.len()) as i32;
            positions.push(position_features.iter().map(|&feature| feature.into()));
            for features in move_features.chunks_exact(shape.features_per_move) {
                moves.push(features.iter().map(|&feature| feature.into()).chain([context_row]));
            }
        }
        Self { positions, moves }
    }
}

/// Lists of row numbers, one after another.
#[derive(Clone, Debug)]
pub(crate) struct Bags {
    rows: Vec<i32>,
    /// Where each list starts, and where the last one ends.
    bounds: Vec<i32>,
}

impl Default for Bags {
    fn default() -> Self {
        Self { rows: Vec::new(), bounds: vec![0] }
    }
}

impl Bags {
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub fn push(&mut self, rows: impl IntoIterator<Item = i32>) {
        self.rows.extend(rows);
        self.bounds.push(self.rows.len() as i32);
    }

    /// The same bags, with each row's twin.
    pub fn twins(&self) -> Self {
        Self { rows: self.rows.iter().map(|row| row ^ 1).collect(), bounds: self.bounds.clone() }
    }

    /// For each of a table's rows, the bags that hold it.
    ///
    /// On a CPU, libtorch's gradient of a sum sorts the indices on every call, and is many times slower than the
    /// sum. That gradient is itself a sum of rows over these bags.
    pub fn transposed(&self, table_rows: usize) -> Self {
        let mut bounds = vec![0; table_rows + 2];
        for &row in &self.rows {
            bounds[row as usize + 2] += 1;
        }
        for row in 2..bounds.len() {
            bounds[row] += bounds[row - 1];
        }
        // Each row's entry is now its start, one place late. Filling the row moves it to the row's end.
        let mut bags = vec![0; self.rows.len()];
        for (bag, range) in self.bounds.windows(2).enumerate() {
            for &row in &self.rows[range[0] as usize..range[1] as usize] {
                let next = &mut bounds[row as usize + 1];
                bags[*next as usize] = bag as i32;
                *next += 1;
            }
        }
        bounds.pop();
        Self { rows: bags, bounds }
    }

    /// One row for each bag: the sum of the rows of `table` that it names.
    pub fn sum(&self, table: &Tensor, device: Device) -> Tensor {
        const SUM_MODE: i64 = 0;
        let rows = upload(&self.rows, device);
        if !table.requires_grad() {
            let bounds = upload(&self.bounds, device);
            return Tensor::embedding_bag(
                table,
                &rows,
                &bounds,
                false,
                SUM_MODE,
                false,
                None::<Tensor>,
                true,
            )
            .0;
        }
        // The gradient of `embedding_bag` sorts the rows on every call, and that of this pair does not.
        let mut owners = Vec::with_capacity(self.rows.len());
        for (bag, &end) in self.bounds[1..].iter().enumerate() {
            owners.resize(end as usize, bag as i64);
        }
        let zeros = Tensor::zeros([self.len() as i64, table.size()[1]], (table.kind(), device));
        zeros.index_add(0, &upload(&owners, device), &table.index_select(0, &rows))
    }
}
