use std::collections::VecDeque;
use std::io::Read;

use super::draft::Draft;
use super::opening_lines::{Line, classify, listed_position};
use super::tokens::{Token, Tokeniser};
use super::{Record, RecordError};
use crate::text::Lines;
use crate::{Game, History};

/// The games of a text, or the positions that it lists. It is read as they are asked for, and ends at an error.
pub struct Records<'a, G: Game> {
    lines: Lines<'a>,
    line_number: usize,
    contents: Contents,
    tokeniser: Tokeniser,
    /// What is left of the last line read.
    tokens: VecDeque<Token>,
    game: Option<Draft<G>>,
}

/// The first line of a record.
enum Start<G: Game> {
    Game(String),
    Position(History<G>),
}

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Unknown,
    Games,
    Positions,
    Exhausted,
}

impl<'a, G: Game> Records<'a, G> {
    /// Records in any encoding that [`Lines`] reads.
    pub fn new(source: impl Read + 'a) -> Result<Self, RecordError> {
        Ok(Self {
            lines: Lines::new(source).map_err(|error| RecordError { line: 1, cause: error.to_string() })?,
            line_number: 0,
            contents: Contents::Unknown,
            tokeniser: Tokeniser::default(),
            tokens: VecDeque::new(),
            game: None,
        })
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

    fn read(&mut self) -> Result<Option<Record<G>>, RecordError> {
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
            let game = self.game.get_or_insert_with(Draft::new);
            game.note_line(&line).map_err(|cause| self.error(cause))?;
            self.tokeniser
                .cut(&line, self.line_number, &mut self.tokens)
                .map_err(|cause| self.error(cause))?;
        }
    }

    /// Passes over titles, to the line that begins a game or gives a position.
    fn skip_to_next_record(&mut self) -> Result<Option<Start<G>>, RecordError> {
        let mut unreadable = None;
        let mut has_prose = false;
        while let Some(line) = self.next_line()? {
            match (classify::<G>(&line), self.contents) {
                (Line::Filler, _) => {}
                (Line::Position(history), Contents::Unknown | Contents::Positions) => {
                    self.contents = Contents::Positions;
                    return unreadable.map_or(Ok(Some(Start::Position(history))), Err);
                }
                (_, Contents::Positions) => {
                    listed_position::<G>(&line).map_err(|error| self.error(error))?;
                }
                (Line::Prose, _) => has_prose = true,
                (Line::Unreadable(error), Contents::Unknown) => {
                    unreadable = unreadable.or(Some(self.error(error)))
                }
                _ => {
                    self.contents = Contents::Games;
                    return Ok(Some(Start::Game(line)));
                }
            }
        }
        let is_all_prose = has_prose && self.contents == Contents::Unknown;
        let nothing = if is_all_prose {
            Some(self.error(format!("there is text, but no {} game or position", G::NAME)))
        } else {
            None
        };
        unreadable.or(nothing).map_or(Ok(None), Err)
    }

    /// Gives the game that the token ends, if it ends one.
    fn take(&mut self, token: Token) -> Result<Option<Record<G>>, String> {
        if let Some(finished) = self.game.take_if(|game| game.is_ended_by(&token)) {
            self.tokens.push_front(token);
            return Ok(finished.finish());
        }
        let is_result = matches!(token, Token::Result(_));
        self.game.get_or_insert_with(Draft::new).take(token)?;
        Ok(self.game.take_if(|_| is_result).and_then(Draft::finish))
    }
}

impl<G: Game> Iterator for Records<'_, G> {
    type Item = Result<Record<G>, RecordError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.contents == Contents::Exhausted {
            return None;
        }
        self.read().inspect_err(|_| self.contents = Contents::Exhausted).transpose()
    }
}
