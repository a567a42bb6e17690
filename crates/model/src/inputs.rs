//! Batches of encoded positions.

use vibria_rules::Game;

use crate::{Encode, Encoding, FeatureEncoder, InputKind, MoveAddress, PlaneEncoder};

/// Positions with their legal moves, in one encoding.
#[derive(Clone, Debug)]
pub struct Inputs {
    encoding: Encoding,
    batch: Batch,
}

#[derive(Clone, Debug)]
enum Batch {
    Features(FeatureBatch),
    Planes(GridBatch),
}

impl Inputs {
    /// An empty batch.
    pub fn new(encoding: Encoding) -> Self {
        let batch = match encoding.kind() {
            InputKind::Features => Batch::Features(FeatureBatch::default()),
            InputKind::Planes => Batch::Planes(GridBatch::default()),
        };
        Self { encoding, batch }
    }

    /// Adds a position of the encoding's game.
    pub fn push<G: Encode>(&mut self, position: &G, moves: &[G::Move]) {
        match &mut self.batch {
            Batch::Features(batch) => batch.push(FeatureEncoder::of(self.encoding), position, moves),
            Batch::Planes(batch) => batch.push(PlaneEncoder::of(self.encoding), position, moves),
        }
    }

    /// How the positions are encoded.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// How many moves each position has.
    pub fn move_counts(&self) -> &[usize] {
        match &self.batch {
            Batch::Features(batch) => batch.move_counts(),
            Batch::Planes(batch) => batch.move_counts(),
        }
    }

    /// The batch, if the encoding gives features. Otherwise it panics.
    pub fn features(&self) -> &FeatureBatch {
        let Batch::Features(batch) = &self.batch else { panic!("the encoding gives no features") };
        batch
    }

    /// The batch, if the encoding gives planes. Otherwise it panics.
    pub fn planes(&self) -> &GridBatch {
        let Batch::Planes(batch) = &self.batch else { panic!("the encoding gives no planes") };
        batch
    }
}

/// Positions as lists of features.
#[derive(Clone, Debug, Default)]
pub struct FeatureBatch {
    position_features: Vec<u16>,
    move_features: Vec<u16>,
    /// Where each position's part of those two lists ends.
    ends: Vec<(usize, usize)>,
    move_counts: Vec<usize>,
}

impl FeatureBatch {
    fn push<G: Game>(&mut self, encoder: &FeatureEncoder<G>, position: &G, moves: &[G::Move]) {
        (encoder.encode)(position, moves, &mut self.position_features, &mut self.move_features);
        self.ends.push((self.position_features.len(), self.move_features.len()));
        self.move_counts.push(moves.len());
    }

    /// For each position, its own features and those of its moves.
    pub fn positions(&self) -> impl Iterator<Item = (&[u16], &[u16])> {
        let starts = [&(0, 0)].into_iter().chain(&self.ends);
        starts.zip(&self.ends).map(|(start, end)| {
            (&self.position_features[start.0..end.0], &self.move_features[start.1..end.1])
        })
    }

    /// How many moves each position has.
    pub fn move_counts(&self) -> &[usize] {
        &self.move_counts
    }
}

/// Positions as planes of bits.
#[derive(Clone, Debug, Default)]
pub struct GridBatch {
    planes: Vec<u8>,
    moves: Vec<MoveAddress>,
    move_counts: Vec<usize>,
    cells: Vec<u64>,
}

impl GridBatch {
    /// Adds a position with its legal moves.
    pub fn push<G: Game>(&mut self, encoder: &PlaneEncoder<G>, position: &G, moves: &[G::Move]) {
        self.cells.clear();
        self.cells.resize(encoder.grid.cell_count(), 0);
        (encoder.encode)(position, moves, &mut self.cells, &mut self.moves);
        self.pack_cells(encoder.grid.planes / 8);
        self.move_counts.push(moves.len());
    }

    fn pack_cells(&mut self, bytes_per_cell: usize) {
        // Each cell is written whole, which is quickest, and the next one covers its spare bytes.
        let start = self.planes.len();
        let end = start + self.cells.len() * bytes_per_cell;
        self.planes.resize(end + size_of::<u64>(), 0);
        for (index, cell) in self.cells.iter().enumerate() {
            self.planes[start + index * bytes_per_cell..][..size_of::<u64>()]
                .copy_from_slice(&cell.to_le_bytes());
        }
        self.planes.truncate(end);
    }

    /// The planes and moves of the position last added. There must be one.
    pub fn last(&self) -> (&[u8], &[MoveAddress]) {
        let first_byte = self.planes.len() - self.planes.len() / self.len();
        let first_move = self.moves.len() - self.move_counts[self.len() - 1];
        (&self.planes[first_byte..], &self.moves[first_move..])
    }

    /// Takes back the position last added. There must be one.
    pub fn pop(&mut self) {
        let (planes, moves) = self.last();
        let bytes_kept = self.planes.len() - planes.len();
        let moves_kept = self.moves.len() - moves.len();
        self.planes.truncate(bytes_kept);
        self.moves.truncate(moves_kept);
        self.move_counts.pop();
    }

    /// Empties the batch, and keeps its memory.
    pub fn clear(&mut self) {
        self.planes.clear();
        self.moves.clear();
        self.move_counts.clear();
    }

    /// The number of positions.
    pub fn len(&self) -> usize {
        self.move_counts.len()
    }

    /// Whether there is no position.
    pub fn is_empty(&self) -> bool {
        self.move_counts.is_empty()
    }

    /// For each position and cell, a bit for each plane, the lowest first.
    pub fn planes(&self) -> &[u8] {
        &self.planes
    }

    /// The moves of all the positions, one position after another.
    pub fn moves(&self) -> &[MoveAddress] {
        &self.moves
    }

    /// How many moves each position has.
    pub fn move_counts(&self) -> &[usize] {
        &self.move_counts
    }
}
