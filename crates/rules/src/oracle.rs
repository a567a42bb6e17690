use crate::chessmen::Placement;
use crate::{AnyHistory, Game, Value};

/// Knows how some positions end with best play, as endgame tables do.
pub trait Oracle: Send + Sync {
    /// The outcome with these pieces, so many plies after the last capture or pawn move, if it is known.
    fn outcome(&self, placement: &Placement, reversible_plies: usize) -> Option<Outcome>;
}

impl dyn Oracle + '_ {
    /// The outcome of a game that no rule has ended.
    pub fn outcome_after(&self, history: &AnyHistory) -> Option<Outcome> {
        self.outcome(&history.placement()?, history.reversible_plies())
    }

    /// The same, unless the game might be drawn for its length first.
    pub fn sure_outcome_after(&self, history: &AnyHistory) -> Option<Outcome> {
        self.outcome_after(history).filter(|outcome| outcome.is_sure)
    }

    /// The same for a position in a search.
    pub fn sure_outcome_of<G: Game>(&self, position: &G) -> Option<Outcome> {
        self.outcome(&position.placement()?, position.reversible_plies()).filter(|outcome| outcome.is_sure)
    }
}

/// What best play leads to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// The result for the side to move.
    pub value: Value,
    /// How long it takes if the winner hurries and the loser holds out; 0 for a draw.
    pub plies: u32,
    /// False if a rule such as that of fifty moves might draw the game before then.
    pub is_sure: bool,
}

impl Outcome {
    /// A result that nothing can forestall.
    pub fn new(value: Value, plies: u32) -> Self {
        Self { value, plies, is_sure: true }
    }

    /// The outcome of the move that leads here, for the side that makes it.
    pub fn for_previous_mover(self) -> Self {
        let plies = if self.value == Value::DRAW { 0 } else { self.plies + 1 };
        Self { value: self.value.for_opponent(), plies, ..self }
    }

    /// Orders outcomes by result, then quick wins and slow losses first.
    pub fn merit(self) -> f64 {
        f64::from(self.value.0) * (1.0 - f64::from(self.plies) * 1e-6)
    }
}
