//! Self-play games as they are stored, and as workers send them.

use serde::{Deserialize, Serialize};
use vibria_rules::{AnyHistory, MoveCode, Oracle, Record, Rules, Side, Termination, Value, Wdl, WhiteValue};

/// A stored probability of 1.
pub const PROBABILITY_ONE: f32 = u16::MAX as f32;

/// A game, with what its searches found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredGame {
    /// Counted across the run.
    pub id: u64,
    /// The text of its first position, unless that is the initial one. A file holds it once for all its games.
    #[serde(skip)]
    pub start: Option<String>,
    /// The codes of the given or random moves that opened it.
    pub opening: Vec<u32>,
    /// The searched moves that followed.
    pub turns: Vec<StoredTurn>,
    /// The result for the side to move at the end. If the game was cut short, the search's estimate.
    pub result: StoredWdl,
    /// How it ended.
    #[serde(deserialize_with = "crate::text")]
    pub cause: String,
    /// False if it was cut short.
    pub ended_by_rule: bool,
    /// Whether the run's teacher played it.
    pub by_teacher: bool,
    /// If a side would have resigned but had to play on: whether it went on to lose.
    pub resignation_was_right: Option<bool>,
    /// For the whole game. Only a tree search has any.
    pub simulations: u64,
}

/// One search of a stored game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredTurn {
    /// The move played.
    pub move_code: u32,
    /// The search's value, for the side to move.
    pub estimate: StoredWdl,
    /// The likeliest moves' codes and probabilities; the other moves share the rest. Empty after a fast search,
    /// and in an old game whose policies have been dropped.
    pub policy: Vec<(u32, u16)>,
}

/// A [`Wdl`] as files hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredWdl {
    value: f32,
    draw: f32,
}

impl From<Wdl> for StoredWdl {
    fn from(wdl: Wdl) -> Self {
        Self { value: wdl.value.0, draw: wdl.draw }
    }
}

impl From<StoredWdl> for Wdl {
    fn from(wdl: StoredWdl) -> Self {
        Self { value: Value(wdl.value), draw: wdl.draw }
    }
}

/// Appends each legal move's stored probability, or an equal share of what the stored ones leave.
pub fn spread_policy(stored: &[(u32, u16)], moves: &[MoveCode], policies: &mut Vec<f32>) {
    if stored.is_empty() || moves.is_empty() {
        policies.resize(policies.len() + moves.len(), 0.0);
        return;
    }
    let listed: f32 = stored.iter().map(|&(_, probability)| f32::from(probability)).sum();
    let others = moves.len().saturating_sub(stored.len());
    let total = if others == 0 { listed } else { listed.max(PROBABILITY_ONE) };
    let start = policies.len();
    policies.resize(start + moves.len(), (1.0 - listed / total) / others.max(1) as f32);
    for &(code, probability) in stored {
        if let Some(index) = moves.iter().position(|legal| legal.0 == code) {
            policies[start + index] = f32::from(probability) / total;
        }
    }
}

impl StoredGame {
    /// The most random moves and searched ones that the settings allow together.
    pub const MAX_PLIES: usize = 4200;
    /// The cause of a game that a side gave up.
    pub const RESIGNATION: &str = "resignation";
    /// That of one that went on too long.
    pub const MOVE_LIMIT: &str = "move limit";
    /// That of one whose result was looked up.
    pub const ENDGAME_TABLE: &str = "endgame table";
    /// The trainer counts its own games from 0, and workers' ids start here.
    pub const FIRST_REMOTE_ID: u64 = 1 << 63;

    /// Whether a worker played it.
    pub fn is_remote(&self) -> bool {
        self.id >= Self::FIRST_REMOTE_ID
    }

    /// Whether the net played it as `hybrid`, if it is of a run.
    pub fn is_by_hybrid(&self) -> bool {
        self.simulations == 0 && !self.by_teacher
    }

    /// The game before its first move.
    pub fn beginning(&self, rules: &Rules) -> Result<AnyHistory, String> {
        let Some(start) = &self.start else { return Ok(rules.start()) };
        Ok(rules.parse(start).map_err(|error| error.to_string())?.beginning())
    }

    /// Its result, if it was played to one, given who moved first.
    pub fn outcome(&self, first_mover: Side) -> Option<WhiteValue> {
        let plies = self.opening.len() + self.turns.len();
        let last_mover = if plies.is_multiple_of(2) { first_mover } else { !first_mover };
        match self.cause.as_str() {
            Self::MOVE_LIMIT => None,
            Self::RESIGNATION => Some(Value(self.result.value.signum()).for_white(last_mover)),
            _ => Some(Value(self.result.value).for_white(last_mover)),
        }
    }

    /// The whole game, if its moves are legal.
    pub fn history(&self, rules: &Rules) -> Result<AnyHistory, String> {
        self.replay(rules, &mut |_, _| {})
    }

    /// The same. Before each move, `visit` sees the game so far and the turn, if it was searched.
    pub fn replay(
        &self,
        rules: &Rules,
        visit: &mut dyn FnMut(&AnyHistory, Option<&StoredTurn>),
    ) -> Result<AnyHistory, String> {
        if self.opening.len() + self.turns.len() > Self::MAX_PLIES {
            return Err(format!("game {} is longer than the limit of {} plies", self.id, Self::MAX_PLIES));
        }
        let opening = self.opening.iter().map(|&code| (code, None));
        let searched = self.turns.iter().map(|turn| (turn.move_code, Some(turn)));
        let mut history = self.beginning(rules)?;
        for (code, turn) in opening.chain(searched) {
            visit(&history, turn);
            if !history.try_play(MoveCode(code)) {
                return Err(format!("move {} of game {} is not legal", history.plies() + 1, self.id));
            }
        }
        Ok(history)
    }

    /// The game as a record, for people to read.
    pub fn record(&self, rules: &Rules) -> Result<Record, String> {
        let mut record = Record::new(self.history(rules)?);
        let player = if self.by_teacher { "teacher" } else { "vibria" };
        record.set_tag("Event", "Self-play");
        record.set_tag("Round", self.id.to_string());
        record.set_tag("White", player);
        record.set_tag("Black", player);
        if !self.ended_by_rule
            && let Some(result) = self.outcome(record.history.beginning().side_to_move())
        {
            record.set_result(result);
        }
        let termination = match record.value() {
            None => Termination::Unterminated,
            Some(_) if self.cause == Self::ENDGAME_TABLE => Termination::Adjudication,
            Some(_) => Termination::Normal,
        };
        record.set_termination(termination, &self.cause);
        Ok(record)
    }

    /// Ends the game where `oracle` is first sure of its outcome, with that for its result.
    pub fn cut_short(&mut self, rules: &Rules, oracle: &dyn Oracle) -> Result<(), String> {
        let mut known = None;
        let whole = self.replay(rules, &mut |history, turn| {
            if known.is_none() && turn.is_some() {
                known = oracle.sure_outcome_after(history).map(|outcome| (history.plies(), outcome));
            }
        })?;
        if known.is_none() && !self.ended_by_rule {
            known = oracle.sure_outcome_after(&whole).map(|outcome| (whole.plies(), outcome));
        }
        if let Some((plies, outcome)) = known {
            self.turns.truncate(plies - self.opening.len());
            self.result = Wdl::exact(outcome.value).into();
            self.cause = Self::ENDGAME_TABLE.into();
            self.ended_by_rule = false;
        }
        Ok(())
    }

    /// How many of its positions can be trained on.
    pub fn sample_count(&self) -> u64 {
        self.turns.iter().filter(|turn| !turn.policy.is_empty()).count() as u64
    }
}
