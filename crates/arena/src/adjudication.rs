//! Ends a game whose result is known, or agreed on by both players.

use vibria_rules::{Ending, Oracle, Value};

/// What can end a game before the rules do. By default nothing can.
pub struct Umpire<'a, G> {
    /// Whether a game ends once both players agree that it is won.
    pub hears_players: bool,
    /// A game ends once this is sure of its outcome.
    pub oracle: Option<&'a dyn Oracle<G>>,
}

impl<G> Default for Umpire<'_, G> {
    fn default() -> Self {
        Self { hears_players: false, oracle: None }
    }
}

impl<G> Umpire<'_, G> {
    /// `agreed` is the result that the players agree on, if they do.
    pub(crate) fn ruling(&self, position: &G, agreed: Option<Value>) -> Option<Ending> {
        let known = self.oracle.and_then(|oracle| oracle.sure_outcome(position));
        let agreed =
            agreed.filter(|_| self.hears_players).map(|value| Ending { cause: "adjudication", value });
        known.map(|outcome| Ending { cause: "endgame table", value: outcome.value }).or(agreed)
    }
}

/// The loser's expected score must be under 3% by both players' searches, for this many plies in a row.
const HOPELESS: f32 = 0.94;
const PLIES: i32 = 6;

/// The latest plies that agree on a winner, counted as negative if it is the side that has just moved.
#[derive(Default)]
pub(crate) struct Adjudicator(i32);

impl Adjudicator {
    /// Hears what the side that has just moved expects. Gives the result for the next mover, once it is agreed.
    pub fn hear(&mut self, expected: Option<Value>) -> Option<Value> {
        self.0 = match expected {
            Some(Value(value)) if value >= HOPELESS => -(self.0.max(0) + 1),
            Some(Value(value)) if value <= -HOPELESS => 1 - self.0.min(0),
            _ => 0,
        };
        if self.0.abs() >= PLIES { Some(Value(self.0.signum() as f32)) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unbroken_agreement_of_both_players_ends_a_game() {
        let verdict = |values: &[f32]| {
            let mut adjudicator = Adjudicator::default();
            values.iter().find_map(|&value| adjudicator.hear(Some(Value(value))))
        };
        assert_eq!(verdict(&[1.0, -1.0].repeat(3)), Some(Value::WIN));
        assert_eq!(verdict(&[-1.0, 1.0].repeat(3)), Some(Value::LOSS));
        assert_eq!(verdict(&[1.0; 20]), None);
        assert_eq!(verdict(&[1.0, -1.0, 1.0, -0.9].repeat(5)), None);
    }
}
