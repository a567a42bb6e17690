use std::fmt;

use vibria_alphabeta::{Score, score_of_value};
use vibria_rules::{Outcome, Value, Wdl};

use crate::GameHandle;

/// How the side to move stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Eval {
    /// Ahead by this many hundredths of a pawn.
    Centipawns(i32),
    /// With these chances.
    Wdl(Wdl),
    /// Winning by force in this many plies.
    WinIn(u32),
    /// Losing by force in this many plies.
    LossIn(u32),
}

impl Eval {
    /// It as a score on the scale of the game's hand-crafted evaluation.
    pub fn centipawns(self, game: GameHandle) -> i32 {
        match self {
            Self::Centipawns(centipawns) => centipawns,
            other => score_of_value(other.expected_result(game), game.points_per_logit()),
        }
    }

    /// The result that it stands for in this game.
    pub fn expected_result(self, game: GameHandle) -> Value {
        match self {
            Self::Centipawns(centipawns) => {
                Value((centipawns as f32 / (2 * game.points_per_logit()) as f32).tanh())
            }
            Self::Wdl(wdl) => wdl.value,
            Self::WinIn(_) => Value::WIN,
            Self::LossIn(_) => Value::LOSS,
        }
    }
}

impl From<Score> for Eval {
    fn from(score: Score) -> Self {
        match score {
            Score::Estimate(centipawns) => Self::Centipawns(centipawns),
            Score::WinIn(plies) => Self::WinIn(plies),
            Score::LossIn(plies) => Self::LossIn(plies),
        }
    }
}

impl From<Outcome> for Eval {
    fn from(outcome: Outcome) -> Self {
        match outcome.value {
            Value::WIN => Self::WinIn(outcome.plies),
            Value::LOSS => Self::LossIn(outcome.plies),
            value => Self::Wdl(Wdl::exact(value)),
        }
    }
}

impl fmt::Display for Eval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Centipawns(centipawns) => write!(formatter, "{:+.2}", f64::from(centipawns) / 100.0),
            Self::WinIn(plies) => write!(formatter, "wins in {}", plies.div_ceil(2)),
            Self::LossIn(plies) => write!(formatter, "loses in {}", plies / 2),
            Self::Wdl(wdl) => {
                let [win, draw, loss] = wdl.probabilities().map(|chance| 100.0 * chance);
                write!(formatter, "win {win:.0}%, draw {draw:.0}%, loss {loss:.0}%")
            }
        }
    }
}
