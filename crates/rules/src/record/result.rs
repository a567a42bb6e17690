//! How a recorded game ended.

use super::Record;
use crate::WhiteValue;
use crate::text::plain;

/// From White's win to Black's, by way of the stalemates that score.
const PGN_RESULTS: [&str; 5] = ["1-0", "3/4-1/4", "1/2-1/2", "1/4-3/4", "0-1"];
const CTL_RESULTS: [&str; 5] = ["3-0", "2-1", "1-1", "1-2", "0-3"];
const OTHER_DRAWS: [&str; 5] = ["½-½", "1/2", "0.5-0.5", "0,5-0,5", "=-="];
pub(super) const UNFINISHED: &str = "*";
const CAUSE_TAG: &str = "TerminationDetails";

/// The values that the PGN standard gives its `Termination` tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    /// By the rules, or by resignation.
    Normal,
    /// A third party decided it.
    Adjudication,
    /// A clock ran out.
    TimeForfeit,
    /// A player broke the rules.
    RulesInfraction,
    /// A player left.
    Abandoned,
    /// It was stopped with no result.
    Unterminated,
}

/// The usual spelling of a result, if `text` is one.
pub(super) fn result_spelt(text: &str) -> Option<&'static str> {
    let text: String = text.chars().map(plain).filter(|&symbol| symbol != ' ').collect();
    let text = text.replace(':', "-");
    if OTHER_DRAWS.contains(&text.as_str()) {
        return Some(PGN_RESULTS[2]);
    }
    PGN_RESULTS.into_iter().chain(CTL_RESULTS).chain([UNFINISHED]).find(|&known| known == text)
}

impl Record {
    /// Sets the result of a game that no rule ended, such as one that was resigned.
    pub fn set_result(&mut self, result: WhiteValue) {
        self.set_tag("Result", self.result_text(result));
    }

    /// Says how the game ended, in the standard's terms and in a few words of ours.
    pub fn set_termination(&mut self, termination: Termination, cause: &str) {
        let standard = match termination {
            Termination::Normal => "normal",
            Termination::Adjudication => "adjudication",
            Termination::TimeForfeit => "time forfeit",
            Termination::RulesInfraction => "rules infraction",
            Termination::Abandoned => "abandoned",
            Termination::Unterminated => "unterminated",
        };
        self.set_tag("Termination", standard);
        self.set_tag(CAUSE_TAG, cause);
    }

    /// Drops the tags that no longer hold once its moves have changed.
    pub fn forget_ending(&mut self) {
        for name in ["Result", "Termination", CAUSE_TAG, "PlyCount"] {
            self.remove_tag(name);
        }
    }

    /// The result as records spell it, or `*` if there is none.
    pub fn result(&self) -> &'static str {
        let by_rule = self.value_by_rule().map(|value| self.result_text(value));
        self.stated_result().or(by_rule).unwrap_or(UNFINISHED)
    }

    /// The result that is stated, or else the one that the rules give.
    pub fn value(&self) -> Option<WhiteValue> {
        let Some(stated) = self.stated_result() else { return self.value_by_rule() };
        let partial = if self.is_ctl() { 1.0 / 3.0 } else { 0.5 };
        let place = (0..5).find(|&place| stated == PGN_RESULTS[place] || stated == CTL_RESULTS[place])?;
        Some(WhiteValue([1.0, partial, 0.0, -partial, -1.0][place]))
    }

    /// People play on past a draw that nobody claims, but not past a mate or a stalemate.
    fn stated_result(&self) -> Option<&'static str> {
        let stated = result_spelt(self.tag("Result")?)?;
        if stated == UNFINISHED || self.history.legal_moves().is_empty() { None } else { Some(stated) }
    }

    fn value_by_rule(&self) -> Option<WhiteValue> {
        Some(self.history.ending()?.value.for_white(self.history.side_to_move()))
    }

    fn result_text(&self, result: WhiteValue) -> &'static str {
        let [win, partial_win, draw, partial_loss, loss] =
            if self.is_ctl() { CTL_RESULTS } else { PGN_RESULTS };
        match result.0 {
            1.0.. => win,
            ..=-1.0 => loss,
            0.0 => draw,
            ..0.0 => partial_loss,
            _ => partial_win,
        }
    }
}
