//! Evaluating many positions at once, on a device that may work while the caller does.

use vibria_rules::{Value, Wdl};

use crate::{MoveAddress, Planes};

/// A residual net that is ready to evaluate. Threads can share it.
pub trait BatchEvaluator: Send + Sync {
    /// Starts on a batch that is not empty. A GPU carries on by itself until the result is asked for.
    fn submit(&self, batch: &GridBatch) -> Result<Pending, EvaluationError>;
}

/// Waits for a submitted batch.
pub type Pending = Box<dyn FnOnce() -> Result<Evaluations, EvaluationError> + Send>;

/// Why a batch got no evaluations.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EvaluationError {
    /// The device named has no room for the batch.
    #[error("device {0} ran out of memory")]
    OutOfMemory(String),
    /// The net's outputs hold NaN or infinity.
    #[error("the net's outputs are not numbers")]
    NotFinite,
    /// The device failed in another way.
    #[error("{0}")]
    Failed(String),
}

/// Positions of one game, encoded for a residual net.
#[derive(Clone, Debug, Default)]
pub struct GridBatch {
    planes: Vec<u8>,
    moves: Vec<MoveAddress>,
    move_counts: Vec<usize>,
    cells: Vec<u64>,
}

impl GridBatch {
    /// The game's initial position `count` times, to try a net on.
    pub fn of_start<G: Planes>(count: usize) -> Self {
        let mut batch = Self::default();
        let start = G::start();
        let moves = start.legal_moves();
        for _ in 0..count {
            batch.push(&start, &moves);
        }
        batch
    }

    /// Adds a position with its legal moves, and gives their encoding.
    pub fn push<G: Planes>(&mut self, position: &G, moves: &[G::Move]) -> (&[u8], &[MoveAddress]) {
        self.cells.clear();
        self.cells.resize(G::GRID.cell_count(), 0);
        position.mark_planes(moves, &mut self.cells);

        let first_byte = self.planes.len();
        let first_move = self.moves.len();
        let width = G::GRID.planes / 8;
        self.planes.resize(first_byte + G::GRID.position_bytes(), 0);
        for (bytes, cell) in self.planes[first_byte..].chunks_exact_mut(width).zip(&self.cells) {
            bytes.copy_from_slice(&cell.to_le_bytes()[..width]);
        }
        self.moves.extend(moves.iter().map(|&legal| position.address(legal)));
        self.move_counts.push(moves.len());
        (&self.planes[first_byte..], &self.moves[first_move..])
    }

    /// Takes back the position last added.
    pub fn pop(&mut self) {
        if let Some(count) = self.move_counts.pop() {
            self.planes.truncate(self.planes.len() / (self.len() + 1) * self.len());
            self.moves.truncate(self.moves.len() - count);
        }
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

/// What a net makes of a [`GridBatch`].
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluations {
    numbers: Vec<f32>,
    positions: usize,
}

impl Evaluations {
    /// Takes each position's chances of a win, a draw and a loss, followed by the logit of every move.
    ///
    /// # Panics
    /// If there are too few numbers for the chances.
    pub fn new(positions: usize, numbers: Vec<f32>) -> Result<Self, EvaluationError> {
        assert!(numbers.len() >= 3 * positions, "each position has three chances");
        let are_finite = numbers.iter().fold(true, |finite, number| finite & number.is_finite());
        are_finite.then_some(Self { numbers, positions }).ok_or(EvaluationError::NotFinite)
    }

    /// The chances of the side to move in each position.
    pub fn chances(&self) -> impl Iterator<Item = Wdl> {
        let triples = self.numbers[..3 * self.positions].as_chunks().0.iter();
        triples.map(|&[win, draw, loss]| Wdl { value: Value(win - loss), draw })
    }

    /// A logit for each of [`GridBatch::moves`].
    pub fn logits(&self) -> &[f32] {
        &self.numbers[3 * self.positions..]
    }
}
