//! Ends a game whose result is known, or agreed on by both players.

use vibria_rules::{AnyHistory, Ending, Oracle, Value};

/// The loser's expected score must be under 3% by both players' searches, for this many plies in a row.
const WIN_THRESHOLD: f32 = 0.94;
const AGREEMENT_PLIES: i32 = 6;

/// What can end a game before the rules do. By default nothing can.
#[derive(Clone, Copy, Default)]
pub struct Adjudicator<'a> {
    /// Whether a game ends once both players agree that it is won.
    pub by_agreement: bool,
    /// A game ends once this is sure of its outcome.
    pub oracle: Option<&'a dyn Oracle>,
}

impl Adjudicator<'_> {
    pub(crate) fn ending(&self, history: &AnyHistory, agreement: &Agreement) -> Option<Ending> {
        if let Some(outcome) = self.oracle.and_then(|oracle| oracle.sure_outcome_after(history)) {
            return Some(Ending { cause: "endgame table", value: outcome.value });
        }
        if !self.by_agreement {
            return None;
        }
        agreement.result().map(|value| Ending { cause: "adjudication", value })
    }
}

/// The latest plies that agree on a winner, counted as negative if it is the side that has just moved.
#[derive(Default)]
pub(crate) struct Agreement(i32);

impl Agreement {
    /// Takes what the side that has just moved expects.
    pub fn add(&mut self, expected: Option<Value>) {
        self.0 = match expected {
            Some(Value(value)) if value >= WIN_THRESHOLD => -(self.0.max(0) + 1),
            Some(Value(value)) if value <= -WIN_THRESHOLD => 1 - self.0.min(0),
            _ => 0,
        };
    }

    /// The result for the next mover, once it is agreed.
    fn result(&self) -> Option<Value> {
        if self.0.abs() >= AGREEMENT_PLIES { Some(Value(self.0.signum() as f32)) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unbroken_agreement_of_both_players_ends_a_game() {
        let verdict = |values: &[f32]| {
            let mut agreement = Agreement::default();
            values.iter().find_map(|&value| {
                agreement.add(Some(Value(value)));
                agreement.result()
            })
        };
        assert_eq!(verdict(&[1.0, -1.0].repeat(3)), Some(Value::WIN));
        assert_eq!(verdict(&[-1.0, 1.0].repeat(3)), Some(Value::LOSS));
        assert_eq!(verdict(&[1.0; 20]), None);
        assert_eq!(verdict(&[1.0, -1.0, 1.0, -0.9].repeat(5)), None);
    }
}
