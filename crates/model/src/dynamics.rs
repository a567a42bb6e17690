//! A learned model of the game, which stands in for the rules below a search's root.

use vibria_rules::Wdl;

use crate::{EvaluationError, MoveAddress};

/// Foresees what a move leads to, from a hidden state alone.
pub trait Dynamics: Send + Sync {
    /// One answer for each step. There must be at least one.
    fn imagine(&self, steps: &Steps) -> Result<Vec<Imagined>, EvaluationError>;
}

/// Hidden states, each with a move to make from it.
#[derive(Clone, Debug, Default)]
pub struct Steps {
    /// One after another.
    pub states: Vec<f32>,
    /// The moves need not be legal.
    pub moves: Vec<MoveAddress>,
}

impl Steps {
    /// Adds one.
    pub fn push(&mut self, state: &[f32], address: MoveAddress) {
        self.states.extend_from_slice(state);
        self.moves.push(address);
    }

    /// Empties them, and keeps their memory.
    pub fn clear(&mut self) {
        self.states.clear();
        self.moves.clear();
    }
}

/// A position that the net has foreseen.
#[derive(Clone, Debug)]
pub struct Imagined {
    /// Its hidden state.
    pub state: Vec<f32>,
    /// The chances of its side to move.
    pub wdl: Wdl,
    /// The few moves that the net finds likeliest there, or none if it takes the game to be over.
    pub moves: Vec<MoveAddress>,
    /// One for each of them.
    pub logits: Vec<f32>,
}
