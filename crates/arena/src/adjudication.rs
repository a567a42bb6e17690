//! Ends a game whose result both players agree on.

use vibria_rules::Value;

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
        (self.0.abs() >= PLIES).then(|| Value(self.0.signum() as f32))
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
