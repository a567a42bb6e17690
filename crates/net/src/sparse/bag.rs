//! Sums of table rows, forwards and backwards.
//!
//! libtorch's own gradient of `embedding_bag` sorts the indices on every call and is many times slower than
//! the forward pass. That gradient is itself a sum of rows, with the roles of bag and row exchanged, so we
//! transpose the indices by counting and call the forward pass again.

use tch::{Device, Tensor};

use crate::convert::upload;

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

    /// For each of a table's rows, the bags that hold it.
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

    /// One row for each bag: the sum of the rows of `table` that it names. Autograd does not see it.
    pub fn sum(&self, table: &Tensor, device: Device) -> Tensor {
        const SUM_MODE: i64 = 0;
        let rows = upload(&self.rows, device);
        let bounds = upload(&self.bounds, device);
        Tensor::embedding_bag(&table.detach(), &rows, &bounds, false, SUM_MODE, false, None::<Tensor>, true).0
    }
}
