use std::collections::VecDeque;
use std::io;

use super::draft::Draft;
use super::line_kind::{LineKind, classify, listed_position, play_bare_moves, without_label};
use super::lookahead::Lookahead;
use super::result::UNFINISHED;
use super::tokens::{Token, Tokeniser, skip_spaces};
use super::{Record, RecordError};
use crate::{AnyHistory, Rules};

/// No game has this many lines that could each begin one.
const MAX_LINES_AHEAD: usize = 1000;

/// The games of a text, or the positions that it lists, read as they are asked for.
///
/// A game with a fault gives an error in its place, and the next one follows. A fault of the text itself ends it.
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
    lines: Lookahead<'a>,
    contents: Contents,
    tokeniser: Tokeniser,
    /// What is left of the last line read.
    tokens: VecDeque<Token>,
    game: Option<Draft>,
}

/// The first line of a record.
enum Start {
    Game(String),
    Position(Result<AnyHistory, RecordError>),
}

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Unknown,
    Games,
    GameOnEachLine,
    Positions,
    Exhausted,
}

/// A record, or why that one cannot be read.
type Entry = Result<Record, RecordError>;

impl<'a> Records<'a> {
    /// The records of one game in these lines of text.
    pub fn new(rules: &'static Rules, lines: impl Iterator<Item = io::Result<String>> + 'a) -> Self {
        Self {
            rules,
            lines: Lookahead::new(lines),
            contents: Contents::Unknown,
            tokeniser: Tokeniser::default(),
            tokens: VecDeque::new(),
            game: None,
        }
    }

    /// The line that reading has reached, counted from 1.
    pub fn line(&self) -> usize {
        self.lines.number
    }

    fn error(&self, cause: impl ToString) -> RecordError {
        RecordError { line: self.line().max(1), cause: cause.to_string() }
    }

    fn next_line(&mut self) -> Result<Option<String>, RecordError> {
        self.lines.take().map_err(|error| self.error(error))
    }

    fn read(&mut self) -> Result<Option<Entry>, RecordError> {
        loop {
            if let Some(entry) = self.take_tokens() {
                return Ok(Some(entry));
            }
            let line = if self.game.is_some() {
                self.next_line()?
            } else {
                match self.skip_to_next_record()? {
                    Some(Start::Position(position)) => return Ok(Some(position.map(Record::new))),
                    Some(Start::Game(line)) => Some(line),
                    None => None,
                }
            };
            let Some(line) = line else {
                return match self.tokeniser.abandon() {
                    Some(unclosed) => Err(unclosed),
                    None => Ok(self.game.take().and_then(Draft::finish).map(Ok)),
                };
            };
            let game = self.game.get_or_insert_with(|| Draft::new(self.rules));
            game.note_line(&line).map_err(|cause| self.error(cause))?;
            let relabelled = if self.tokeniser.is_open() { None } else { without_label(self.rules, &line) };
            self.tokeniser.cut(&relabelled.unwrap_or(line), self.lines.number, &mut self.tokens);
            if self.contents == Contents::GameOnEachLine
                && !self.tokens.iter().any(|token| matches!(token, Token::Result(_)))
            {
                self.tokens.push_back(Token::Result(UNFINISHED));
            }
        }
    }

    /// Gives the game its tokens, until one ends or spoils it.
    fn take_tokens(&mut self) -> Option<Entry> {
        while let Some(token) = self.tokens.pop_front() {
            if let Some(ended) = self.game.take_if(|game| game.is_ended_by(&token))
                && let Some(record) = ended.finish()
            {
                self.game = Some(Draft::new(self.rules));
                self.tokens.push_front(token);
                return Some(Ok(record));
            }
            if let Err(cause) = self.game.get_or_insert_with(|| Draft::new(self.rules)).take(token) {
                return Some(Err(self.error(cause)));
            }
        }
        if !self.game.as_ref()?.is_closed() || self.tokeniser.is_open() {
            return None;
        }
        // A comment after the result stays with its game, unless a blank line parts them.
        if self
            .lines
            .peek(0)
            .is_some_and(|line| skip_spaces(line).starts_with('{') && !has_moves_after_comment(line))
        {
            return None;
        }
        self.game.take()?.finish().map(Ok)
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
                        None => Ok(Some(Start::Position(Ok(history)))),
                    };
                }
                (_, Contents::Positions) => {
                    let position = listed_position(self.rules, &line).map_err(|error| self.error(error));
                    return Ok(Some(Start::Position(position)));
                }
                (LineKind::BadPosition(error), _) => {
                    return Ok(Some(Start::Position(Err(unreadable.unwrap_or(self.error(error))))));
                }
                (LineKind::Prose, _) => has_prose = true,
                (LineKind::Unreadable(error), Contents::Unknown) => {
                    unreadable = unreadable.or(Some(self.error(error)))
                }
                (_, Contents::Unknown) => {
                    self.contents = self.layout_from(&line)?;
                    return Ok(Some(Start::Game(line)));
                }
                _ => return Ok(Some(Start::Game(line))),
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

    /// Lines of moves with no numbers may be one game, or one each. The rules usually tell which.
    fn layout_from(&mut self, first_line: &str) -> Result<Contents, RecordError> {
        let mut joined = self.rules.start();
        if !play_bare_moves(&mut joined, first_line) {
            return Ok(Contents::Games);
        }
        let first_plies = joined.plies();
        for ahead in 0..MAX_LINES_AHEAD {
            let Some(line) = self.lines.peek(ahead) else { break };
            if !play_bare_moves(&mut self.rules.start(), line) {
                return Ok(Contents::Games);
            }
            if !play_bare_moves(&mut joined, line) {
                return Ok(Contents::GameOnEachLine);
            }
        }
        if joined.plies() == first_plies {
            return Ok(Contents::Games);
        }
        Err(self.error(
            "it is ambiguous whether these lines are one game or one each; end each game with *, or number the moves",
        ))
    }
}

fn has_moves_after_comment(line: &str) -> bool {
    line.rsplit_once('}').is_some_and(|(_, after)| after.contains(char::is_alphanumeric))
}

impl Iterator for Records<'_> {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        if self.contents == Contents::Exhausted {
            return None;
        }
        self.read().unwrap_or_else(|error| {
            self.contents = Contents::Exhausted;
            Some(Err(error))
        })
    }
}
