//! A game being put together from its tokens.

use super::tokens::Token;
use super::{Record, RecordStyle};
use crate::error::excerpt;
use crate::text::is_same_name;
use crate::{Rules, Side};

/// The most bytes in the text of one game.
const MAX_GAME_BYTES: usize = 8 << 20;
/// After a blank line, the second of one of these tags begins another game.
const ONCE_A_GAME: [&str; 5] = ["Event", "Variant", "White", "FEN", "PDTL"];

pub(super) struct Draft {
    record: Record,
    /// Comments alone are not a game.
    has_content: bool,
    has_moves: bool,
    has_had_blank_line: bool,
    seen: [bool; ONCE_A_GAME.len()],
    bytes: usize,
}

impl Draft {
    pub fn new(rules: &Rules) -> Self {
        let record = Record::new(rules.start());
        Self {
            record,
            has_content: false,
            has_moves: false,
            has_had_blank_line: false,
            seen: Default::default(),
            bytes: 0,
        }
    }

    pub fn finish(self) -> Option<Record> {
        if self.has_content { Some(self.record) } else { None }
    }

    /// Whether the token begins another game, although this one has had no result.
    pub fn is_ended_by(&self, token: &Token) -> bool {
        match token {
            Token::Tag(name, _) => {
                let is_second = ONCE_A_GAME
                    .iter()
                    .zip(self.seen)
                    .any(|(once, seen)| seen && once.eq_ignore_ascii_case(name));
                self.has_moves || is_second && self.has_had_blank_line
            }
            Token::Number { value: 1, opens_line: true } => self.has_moves,
            _ => false,
        }
    }

    pub fn note_line(&mut self, line: &str) -> Result<(), &'static str> {
        self.bytes += line.len() + 1;
        self.has_had_blank_line |= line.trim().is_empty();
        if self.bytes > MAX_GAME_BYTES { Err("the game is longer than the limit of 8 MB") } else { Ok(()) }
    }

    pub fn take(&mut self, token: Token) -> Result<(), String> {
        self.has_content |= !matches!(token, Token::Comment(_));
        match token {
            Token::Tag(name, value) => self.add_tag(name, value)?,
            Token::Comment(text) => self.record.comments.push((self.record.history.plies(), text)),
            Token::Move(text) => self.play(&text)?,
            Token::Result(result) if result != "*" => self.record.set_tag("Result", result),
            Token::Result(_) | Token::Number { .. } => {}
        }
        Ok(())
    }

    fn add_tag(&mut self, name: String, value: String) -> Result<(), String> {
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

    fn play(&mut self, text: &str) -> Result<(), String> {
        let history = &mut self.record.history;
        let number = history.move_number();
        let mover = history.side_to_move();
        match history.read_move(text) {
            Ok(legal) => history.play(legal),
            // Some people write move numbers with no dot.
            Err(_) if mover == Side::White && text.parse() == Ok(number) => return Ok(()),
            Err(error) => {
                return Err(format!("move {number} of {}: {error}", history.rules().side_names[mover]));
            }
        }
        self.has_moves = true;
        Ok(())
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
