//! A loaded net of any architecture. Searches know only whether it is evaluated inline or in batches.

use std::sync::Arc;

use vibria_rules::{Value, Wdl};

use crate::{Dynamics, Encoding, FeatureBatch, FeatureChanges, GridBatch, Inputs};

/// A net that is ready to evaluate. Clones share the weights.
#[derive(Clone)]
pub enum Net {
    /// The searching thread evaluates each position as it reaches it.
    Inline(Arc<dyn InlineNet>),
    /// Positions are gathered, and evaluated together on a device.
    Batched(Arc<dyn BatchedNet>),
}

impl Net {
    /// What it reads.
    pub fn encoding(&self) -> Encoding {
        match self {
            Self::Inline(net) => net.encoding(),
            Self::Batched(net) => net.encoding(),
        }
    }

    /// Evaluates some positions outside any search.
    pub fn evaluate(&self, inputs: &Inputs) -> Result<Evaluations, EvaluationError> {
        match self {
            Self::Inline(net) => evaluate_each(Arc::clone(net).evaluator().as_mut(), inputs.features()),
            Self::Batched(net) => net.submit(inputs.planes())?(),
        }
    }
}

fn evaluate_each(
    evaluator: &mut dyn InlineEvaluator,
    batch: &FeatureBatch,
) -> Result<Evaluations, EvaluationError> {
    let mut numbers = Vec::new();
    let mut logits = Vec::new();
    for (position_features, move_features) in batch.positions() {
        evaluator.read_position(position_features);
        numbers.extend(evaluator.wdl().probabilities());
        logits.extend_from_slice(evaluator.logits(move_features));
    }
    numbers.extend(logits);
    Evaluations::new(batch.move_counts().len(), numbers)
}

/// A net that reads features, and is quick enough on one position. Threads can share it.
pub trait InlineNet: Send + Sync {
    /// What it reads.
    fn encoding(&self) -> Encoding;

    /// Whether its evaluators can [read changes](InlineEvaluator::read_changes).
    fn is_incremental(&self) -> bool {
        false
    }

    /// The net with working space for one thread.
    fn evaluator(self: Arc<Self>) -> Box<dyn InlineEvaluator>;
}

/// One thread's use of an [`InlineNet`].
pub trait InlineEvaluator: Send {
    /// Computes what the value and the policy of a position share.
    fn read_position(&mut self, features: &[u16]);

    /// The same, from how its features differ from an earlier position's. An evaluator is told in only one way.
    fn read_changes(&mut self, _changes: &FeatureChanges<'_>) {
        unreachable!("the net is not incremental");
    }

    /// The chances of the side to move in the position last read.
    fn wdl(&self) -> Wdl;

    /// Its chances if it captures nothing now. A quiescence search plays the captures out itself, and would always
    /// take the higher of its own answer and a net's guess at it.
    fn quiet_wdl(&self) -> Wdl {
        self.wdl()
    }

    /// A logit for each move of the position last read, given the moves' features one after another.
    fn logits(&mut self, move_features: &[u16]) -> &[f32];
}

/// A net that reads planes, on a device that may work while the caller does. Threads can share it.
pub trait BatchedNet: Send + Sync {
    /// What it reads.
    fn encoding(&self) -> Encoding;

    /// Starts on a batch that is not empty. A GPU carries on by itself until the result is asked for.
    fn submit(&self, batch: &GridBatch) -> Result<Pending, EvaluationError>;

    /// Its learned model of the game, if it has one. A search then takes that in place of the rules.
    fn dynamics(&self) -> Option<&dyn Dynamics> {
        None
    }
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

/// What a net makes of a batch.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluations {
    numbers: Vec<f32>,
    positions: usize,
    states: Vec<f32>,
}

impl Evaluations {
    /// Takes each position's chances of a win, a draw and a loss, followed by the logit of every move.
    ///
    /// # Panics
    /// If there are too few numbers for the chances.
    pub fn new(positions: usize, numbers: Vec<f32>) -> Result<Self, EvaluationError> {
        assert!(numbers.len() >= 3 * positions, "each position has three chances");
        // Unlike `all`, a fold does not stop early, and so runs on vectors.
        if !numbers.iter().fold(true, |finite, number| finite & number.is_finite()) {
            return Err(EvaluationError::NotFinite);
        }
        Ok(Self { numbers, positions, states: Vec::new() })
    }

    /// The same with the positions' hidden states, one after another.
    pub fn with_states(self, states: Vec<f32>) -> Self {
        Self { states, ..self }
    }

    /// A position's hidden state, which is empty unless the net has dynamics.
    pub fn state(&self, position: usize) -> &[f32] {
        let width = self.states.len() / self.positions;
        &self.states[position * width..][..width]
    }

    /// The chances of the side to move in each position.
    pub fn wdls(&self) -> impl Iterator<Item = Wdl> {
        let triples = self.numbers[..3 * self.positions].as_chunks().0.iter();
        triples.map(|&[win, draw, loss]| Wdl { value: Value(win - loss), draw })
    }

    /// A logit for each move, one position after another.
    pub fn logits(&self) -> &[f32] {
        &self.numbers[3 * self.positions..]
    }
}

/// The softmax of the logits of a win, a draw and a loss.
#[inline]
pub(crate) fn wdl_of_logits([win, draw, loss]: [f32; 3]) -> Wdl {
    let top = win.max(draw).max(loss);
    let win = (win - top).exp();
    let draw = (draw - top).exp();
    let loss = (loss - top).exp();
    let total = win + draw + loss;
    Wdl { value: Value((win - loss) / total), draw: draw / total }
}
