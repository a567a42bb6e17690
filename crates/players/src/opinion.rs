//! What a net makes of one position, with no search.

use vibria_mcts::softmax;
use vibria_model::{EvaluationError, Net};
use vibria_rules::{AnyHistory, MoveCode, Wdl};

use crate::GameHandle;

/// A net's value and policy.
#[derive(Clone, Debug)]
pub struct Opinion {
    /// For the side to move.
    pub chances: Wdl,
    /// Each legal move's probability.
    pub policy: Vec<(MoveCode, f32)>,
}

impl Opinion {
    /// The game must not be over.
    pub fn of(net: &Net, game: GameHandle, history: &AnyHistory) -> Result<Self, EvaluationError> {
        let (inputs, moves) = game.encode(history, net.encoding(), 1);
        let evaluations = net.evaluate(&inputs)?;
        let mut probabilities = evaluations.logits()[..moves.len()].to_vec();
        softmax(&mut probabilities, 1.0);
        let chances = evaluations.wdls().next().expect("there is one position");
        Ok(Self { chances, policy: moves.into_iter().zip(probabilities).collect() })
    }
}
