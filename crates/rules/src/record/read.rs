use std::collections::VecDeque;
use std::io;

use super::draft::Draft;
use super::line_kind::{LineKind, classify, listed_position};
use super::tokens::{Token, Tokeniser};
use super::{Record, RecordError};
use crate::{AnyHistory, Rules};

/// The games of a text, or the positions that it lists. It is read as they are asked for, and ends at an error.
///
/// ```
/// use vibria_rules::{Chess, Records, Rules};
///
/// let text = "[White \"Morphy\"]\n\n1. e4 e5 2. Nf3 d6 1-0";
/// let mut records = Records::new(Rules::of::<Chess>(), text.lines().map(|line| Ok(line.into())));
/// let record = records.next().expect("there is a game")?;
/// assert_eq!(record.tag("White"), Some("Morphy"));
/// assert_eq!(record.history.move_texts(), ["e2e4", "e7e5", "g1f3", "d7d6"]);
/// # Ok::<(), vibria_rules::RecordError>(())
/// ```
pub struct Records<'a> {
    rules: &'static Rules,
    lines: Box<dyn Iterator<Item = io::Result<String>> + 'a>,
    line_number: usize,
    contents: Contents,
    tokeniser: Tokeniser,
    /// What is left of the last line read.
    tokens: VecDeque<Token>,
    game: Option<Draft>,
}

/// The first line of a record.
enum Start {
    Game(String),
    Position(AnyHistory),
}

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Unknown,
    Games,
    Positions,
    Exhausted,
}

impl<'a> Records<'a> {
    /// The records of one game in these lines of text.
    pub fn new(rules: &'static Rules, lines: impl Iterator<Item = io::Result<String>> + 'a) -> Self {
        Self {
            rules,
            lines: Box::new(lines),
            line_number: 0,
            contents: Contents::Unknown,
            tokeniser: Tokeniser::default(),
            tokens: VecDeque::new(),
            game: None,
        }
    }

    /// The line that reading has reached, counted from 1.
    pub fn line(&self) -> usize {
        self.line_number
    }

    fn error(&self, cause: impl ToString) -> RecordError {
        RecordError { line: self.line_number.max(1), cause: cause.to_string() }
    }

    fn next_line(&mut self) -> Result<Option<String>, RecordError> {
        let line = self.lines.next();
        self.line_number += usize::from(line.is_some());
        line.transpose().map_err(|error| self.error(error))
    }

    fn read(&mut self) -> Result<Option<Record>, RecordError> {
        loop {
            while let Some(token) = self.tokens.pop_front() {
                if let Some(record) = self.take(token).map_err(|cause| self.error(cause))? {
                    return Ok(Some(record));
                }
            }
            let line = if self.game.is_some() || self.tokeniser.unclosed().is_some() {
                self.next_line()?
            } else {
                match self.skip_to_next_record()? {
                    Some(Start::Position(position)) => return Ok(Some(Record::new(position))),
                    Some(Start::Game(line)) => Some(line),
                    None => None,
                }
            };
            let Some(line) = line else {
                return match self.tokeniser.unclosed() {
                    Some((line, cause)) => Err(RecordError { line, cause: cause.into() }),
                    None => Ok(self.game.take().and_then(Draft::finish)),
                };
            };
            let game = self.game.get_or_insert_with(|| Draft::new(self.rules));
            game.note_line(&line).map_err(|cause| self.error(cause))?;
            self.tokeniser
                .cut(&line, self.line_number, &mut self.tokens)
                .map_err(|cause| self.error(cause))?;
        }
    }

    /// Passes over titles, to the line that begins a game or gives a position.
    fn skip_to_next_record(&mut self) -> Result<Option<Start>, RecordError> {
        let mut unreadable = None;
        let mut has_prose = false;
        while let Some(line) = self.next_line()? {
            match (classify(self.rules, &line), self.contents) {
                (LineKind::Filler, _) => {}
                (LineKind::Position(history), Contents::Unknown | Contents::Positions) => {
                    self.contents = Contents::Positions;
                    return match unreadable {
                        Some(error) => Err(error),
                        None => Ok(Some(Start::Position(history))),
                    };
                }
                (_, Contents::Positions) => {
                    listed_position(self.rules, &line).map_err(|error| self.error(error))?;
                }
                (LineKind::Prose, _) => has_prose = true,
                (LineKind::Unreadable(error), Contents::Unknown) => {
                    unreadable = unreadable.or(Some(self.error(error)))
                }
                _ => {
                    self.contents = Contents::Games;
                    return Ok(Some(Start::Game(line)));
                }
            }
        }
        if let Some(error) = unreadable {
            return Err(error);
        }
        if has_prose && self.contents == Contents::Unknown {
            return Err(self.error(format!("there is text, but no {} game or position", self.rules.name)));
        }
        Ok(None)
    }

    /// Gives the game that the token ends, if it ends one.
    fn take(&mut self, token: Token) -> Result<Option<Record>, String> {
        if let Some(finished) = self.game.take_if(|game| game.is_ended_by(&token)) {
            self.tokens.push_front(token);
            return Ok(finished.finish());
        }
        let is_result = matches!(token, Token::Result(_));
        self.game.get_or_insert_with(|| Draft::new(self.rules)).take(token)?;
        if is_result { Ok(self.game.take().and_then(Draft::finish)) } else { Ok(None) }
    }
}

impl Iterator for Records<'_> {
    type Item = Result<Record, RecordError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.contents == Contents::Exhausted {
            return None;
        }
        let next = self.read();
        if next.is_err() {
            self.contents = Contents::Exhausted;
        }
        next.transpose()
    }
}
