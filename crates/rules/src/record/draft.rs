//! A game being put together from its tokens.

use super::result::UNFINISHED;
use super::tokens::{Token, starts_with_whites_move};
use super::{Note, Record, RecordStyle, marks};
use crate::error::excerpt;
use crate::text::is_same_name;
use crate::{AnyHistory, Rules, Side, Value};

/// The most bytes in the text of one game.
const MAX_GAME_BYTES: usize = 8 << 20;
/// After a blank line, the second of one of these tags begins another game.
const ONCE_A_GAME: [&str; 5] = ["Event", "Variant", "White", "FEN", "PDTL"];
/// Both sides lose by forfeit. Where it is legal, it is castling.
const DOUBLE_FORFEIT: &str = "0-0";

/// How far into a game the tokens have come.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    /// Comments alone are not a game.
    Empty,
    Tags,
    Moves,
    /// Words such as "resigns" have ended the moves, and a result may follow.
    Conceded,
    Closed,
}

pub(super) struct Draft {
    record: Record,
    stage: Stage,
    /// After a fault, the tokens are followed only to see where the game ends.
    is_broken: bool,
    has_had_blank_line: bool,
    seen: [bool; ONCE_A_GAME.len()],
    bytes: usize,
}

impl Draft {
    pub fn new(rules: &Rules) -> Self {
        Self::after(rules.start())
    }

    /// One whose moves follow those of `history`.
    pub fn after(history: AnyHistory) -> Self {
        Self {
            record: Record::new(history),
            stage: Stage::Empty,
            is_broken: false,
            has_had_blank_line: false,
            seen: Default::default(),
            bytes: 0,
        }
    }

    pub fn finish(self) -> Option<Record> {
        if self.stage == Stage::Empty || self.is_broken { None } else { Some(self.record) }
    }

    /// Whether it has had its result, so that only notes can follow.
    pub fn is_closed(&self) -> bool {
        self.stage == Stage::Closed
    }

    /// Whether the token belongs to another game.
    pub fn is_ended_by(&self, token: &Token) -> bool {
        match token {
            Token::Tag(name, _) => {
                let is_second = ONCE_A_GAME
                    .iter()
                    .zip(self.seen)
                    .any(|(once, seen)| seen && once.eq_ignore_ascii_case(name));
                self.stage >= Stage::Moves || is_second && self.has_had_blank_line
            }
            Token::Number { value: 1, opens_line: true } => self.stage >= Stage::Moves,
            Token::Move(_) => self.stage >= Stage::Conceded,
            Token::Number { .. } | Token::Result(_) | Token::Fault(_) => self.is_closed(),
            Token::Note(_) | Token::Concession(_) => false,
        }
    }

    pub fn note_line(&mut self, line: &str) -> Result<(), &'static str> {
        self.bytes += line.len() + 1;
        self.has_had_blank_line |= line.trim().is_empty();
        if self.bytes > MAX_GAME_BYTES { Err("the game is longer than the limit of 8 MB") } else { Ok(()) }
    }

    /// Only a game's first fault is an error.
    pub fn take(&mut self, token: Token) -> Result<(), String> {
        let outcome = self.add(token);
        if self.is_broken {
            return Ok(());
        }
        self.is_broken = outcome.is_err();
        outcome
    }

    fn add(&mut self, token: Token) -> Result<(), String> {
        match token {
            Token::Tag(name, value) => self.add_tag(name, value)?,
            Token::Note(note) => self.add_note(note),
            Token::Number { .. } => self.reach(Stage::Tags),
            Token::Move(text) => self.play(&text)?,
            Token::Concession(words) => self.concede(words),
            Token::Result(result) => self.close(result),
            Token::Fault(cause) => return Err(cause),
        }
        Ok(())
    }

    fn reach(&mut self, stage: Stage) {
        if stage > self.stage {
            self.stage = stage;
        }
    }

    fn add_tag(&mut self, name: String, value: String) -> Result<(), String> {
        self.reach(Stage::Tags);
        for (once, seen) in ONCE_A_GAME.iter().zip(&mut self.seen) {
            *seen |= once.eq_ignore_ascii_case(&name);
        }
        let rules = self.record.history.rules();
        match name.to_lowercase().as_str() {
            "fen" | "pdtl" => self.record.history = rules.parse(&value).map_err(|error| error.to_string())?,
            "variant" if !names_the_game(rules, &value) => {
                return Err(format!("this is a game of '{}', not of {}", excerpt(&value), rules.name));
            }
            "redefine" => return Err("the Redefine tag is not supported; use the standard letters".into()),
            "variant" | "setup" => {}
            _ => self.record.tags.push((name, value)),
        }
        Ok(())
    }

    fn add_note(&mut self, note: Note) {
        let plies = self.record.history.plies();
        if !self.record.is_ctl() {
            return self.record.add_note(plies, note);
        }
        let note = match note {
            Note::Comment(text) if text.starts_with(':') => Note::Remark(text[1..].trim_start().into()),
            note => note,
        };
        if self.is_closed() {
            return self.record.closing_notes.push(note);
        }
        // A .ctl-pgn has its notes after the pair of moves, and says which are about White's.
        let follows_pair = plies > 1 && self.record.history.side_to_move() == Side::White;
        let (note, is_about_white) = if follows_pair { without_side(note) } else { (note, false) };
        self.record.add_note(plies - usize::from(is_about_white), note);
    }

    fn play(&mut self, text: &str) -> Result<(), String> {
        let had_moves = self.stage == Stage::Moves;
        self.reach(Stage::Moves);
        if self.is_broken {
            return Ok(());
        }
        let history = &mut self.record.history;
        let number = history.move_number();
        let mover = history.side_to_move();
        let legal = match history.read_move(text) {
            Ok(legal) => legal,
            // Some people write move numbers with no dot.
            Err(_) if mover == Side::White && text.parse() == Ok(number) => return Ok(()),
            Err(error) => {
                let side = history.rules().side_names[mover];
                if text == DOUBLE_FORFEIT && (!had_moves || self.record.tag("Result") == Some(text)) {
                    self.close(DOUBLE_FORFEIT);
                    return Ok(());
                }
                return Err(format!("move {number} of {side}: {error}"));
            }
        };
        let mut marks = marks::at_end_of(text);
        // An N may be the piece that a pawn becomes, or the one that is taken.
        if text.contains('N') && !marks.is_empty() {
            let is_letter = text.contains("xN") || history.move_text(legal).ends_with('n');
            marks.retain(|mark| !is_letter || mark != "N" && mark != "=");
        }
        history.play(legal);
        for mark in marks {
            self.add_note(Note::Mark(mark));
        }
        Ok(())
    }

    /// Words such as "Black resigns" give the result, unless another is stated.
    fn concede(&mut self, words: String) {
        // Before the moves they are a title, such as "White to play".
        if self.stage < Stage::Moves {
            return self.add_note(Note::Comment(words));
        }
        let lower = words.to_lowercase();
        let history = &self.record.history;
        if lower.contains("resign") && self.record.value().is_none() {
            let last_named = lower.rsplit(' ').find_map(|word| match word {
                "white" => Some(Side::White),
                "black" => Some(Side::Black),
                _ => None,
            });
            let loser = last_named.unwrap_or(history.side_to_move());
            // In "White wins by resignation" the name is the winner's.
            if !lower.contains("win") && !lower.contains("won") {
                self.record.set_result(Value::LOSS.for_white(loser));
            }
        }
        self.add_note(Note::Comment(words));
        self.reach(Stage::Conceded);
    }

    fn close(&mut self, result: &str) {
        self.stage = Stage::Closed;
        if result != UNFINISHED {
            self.record.set_tag("Result", result);
        }
    }
}

/// A note of a `.ctl-pgn` without the sign of whose move it is about, and whether that is White's.
fn without_side(note: Note) -> (Note, bool) {
    let after = |text: &str, sign: &str| text[sign.len()..].trim_start().to_owned();
    match note {
        Note::Comment(text) if text.starts_with("@W:") => (Note::Comment(after(&text, "@W:")), true),
        Note::Remark(text) if text.starts_with("@W:") => (Note::Remark(after(&text, "@W:")), true),
        Note::Remark(text) if text.starts_with("@B:") => (Note::Remark(after(&text, "@B:")), false),
        Note::Variation(text) if starts_with_whites_move(&text) => (Note::Variation(text), true),
        note => (note, false),
    }
}

fn names_the_game(rules: &Rules, variant: &str) -> bool {
    let orthodox: &[&str] = if rules.record_style == RecordStyle::StandardPgn {
        &["standard", "normal", "classical", "from position"]
    } else {
        &[]
    };
    [rules.name, rules.title, "?"].iter().chain(orthodox).any(|name| is_same_name(name, variant))
}
