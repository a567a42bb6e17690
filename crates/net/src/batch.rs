use vibria_model::{Architecture, Encode, GridBatch};

use crate::sparse::SparseInputs;

/// What a net should make of one position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    /// The chances of a win, a draw and a loss.
    pub wdl: [f32; 3],
    /// A probability for each legal move.
    pub policy: Vec<f32>,
    /// How much longer the game went on, unless it was cut short.
    pub plies_left: Option<u32>,
}

/// Collects positions and their targets. It does not touch libtorch, so any thread can run one.
pub struct BatchBuilder(Batch);

/// Positions to learn from, encoded for one architecture.
pub struct Batch {
    inputs: Inputs,
    move_counts: Vec<usize>,
    /// Each move's place in a table with one row for each position and `max_moves` columns.
    pub(crate) move_places: Vec<i64>,
    pub(crate) max_moves: usize,
    pub(crate) wdl_targets: Vec<f32>,
    pub(crate) policy_targets: Vec<f32>,
    /// ln(1 + the plies left), or a negative number where they are not known.
    pub(crate) length_targets: Vec<f32>,
}

enum Inputs {
    Sparse(Box<SparseInputs>),
    Grid(GridBatch),
}

impl BatchBuilder {
    /// An empty batch.
    pub fn new(architecture: Architecture) -> Self {
        let inputs = match architecture {
            Architecture::Sparse(_) => Inputs::Sparse(Box::default()),
            Architecture::Resnet(_) => Inputs::Grid(GridBatch::default()),
        };
        Self(Batch {
            inputs,
            move_counts: Vec::new(),
            move_places: Vec::new(),
            max_moves: 0,
            wdl_targets: Vec::new(),
            policy_targets: Vec::new(),
            length_targets: Vec::new(),
        })
    }

    /// Adds a position with its legal moves. All must be of the net's game.
    ///
    /// # Panics
    /// If there is no move, or not one probability for each.
    pub fn push<G: Encode>(&mut self, position: &G, moves: &[G::Move], target: &Target) {
        assert!(!moves.is_empty() && moves.len() == target.policy.len());
        let batch = &mut self.0;
        match &mut batch.inputs {
            Inputs::Sparse(inputs) => inputs.push(position, moves),
            Inputs::Grid(inputs) => drop(inputs.push(position, moves)),
        }
        batch.move_counts.push(moves.len());
        batch.wdl_targets.extend(target.wdl);
        batch.policy_targets.extend(&target.policy);
        batch.length_targets.push(target.plies_left.map_or(-1.0, |plies| (plies as f32).ln_1p()));
    }

    /// The finished batch.
    pub fn build(self) -> Batch {
        let mut batch = self.0;
        if let Inputs::Sparse(inputs) = &mut batch.inputs {
            inputs.transpose();
        }
        batch.max_moves = batch.move_counts.iter().copied().max().unwrap_or(0);
        for (position, &count) in batch.move_counts.iter().enumerate() {
            let first = (position * batch.max_moves) as i64;
            batch.move_places.extend(first..first + count as i64);
        }
        batch
    }
}

impl Batch {
    pub(crate) fn len(&self) -> usize {
        self.move_counts.len()
    }

    pub(crate) fn sparse(&self) -> &SparseInputs {
        let Inputs::Sparse(inputs) = &self.inputs else { panic!("the batch is not for a sparse net") };
        inputs
    }

    pub(crate) fn grid(&self) -> &GridBatch {
        let Inputs::Grid(inputs) = &self.inputs else { panic!("the batch is not for a residual net") };
        inputs
    }
}
