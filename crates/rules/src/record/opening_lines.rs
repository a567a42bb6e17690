//! Tells what a line outside any game is: a title, the start of a game, or a listed position.

use super::tokens::{move_number, skip_spaces, tag};
use crate::text::plain;
use crate::{Game, History, RulesError};

pub(super) enum Line<G: Game> {
    /// A blank, a remark, or a line of dashes.
    Filler,
    /// Words, as in a title.
    Prose,
    GameStart,
    Position(History<G>),
    /// Unless a game follows, this was meant as a position.
    Unreadable(RulesError),
}

pub(super) fn classify<G: Game>(line: &str) -> Line<G> {
    let line = skip_spaces(line).trim_end();
    if line.starts_with(['#', '%', ';'])
        || line.starts_with("//")
        || !line.contains(|symbol: char| symbol.is_alphanumeric() || "{*".contains(symbol))
    {
        return Line::Filler;
    }
    let is_tag = line.strip_prefix('[').is_some_and(|rest| tag(rest).is_some() || rest.contains('"'));
    let is_numbered =
        move_number(line, true).is_some_and(|(_, rest)| !first_word(rest).is_some_and(is_prose));
    if is_tag || is_numbered && !starts_with_date(line) || line.starts_with('{') {
        return Line::GameStart;
    }
    let error = match listed_position(line) {
        Ok(history) => return Line::Position(history),
        Err(error) => error,
    };
    let words = || line.split(['{', ';']).take(1).flat_map(str::split_whitespace);
    // No title begins with a board.
    let has_board = words().take(1).any(|word| word.matches('/').count() > 2);
    match first_word(line) {
        _ if !has_board && (words().any(is_prose) || !line.contains(char::is_alphanumeric)) => Line::Prose,
        Some(word) if word == "1" || G::start().read_move(word).is_ok() => Line::GameStart,
        _ => Line::Unreadable(error),
    }
}

/// Whatever follows a semicolon is a remark, unless the game's position text has a use for it.
pub(super) fn listed_position<G: Game>(line: &str) -> Result<History<G>, RulesError> {
    History::parse(line).or_else(|error| match line.split_once(';') {
        Some((position, _)) => History::parse(position),
        None => Err(error),
    })
}

/// Such as 25.12.2026, which begins like a move number.
fn starts_with_date(line: &str) -> bool {
    let parts = line.split([' ', ',', ':']).take(1).flat_map(|word| word.split('.'));
    parts.take_while(|part| part.parse::<u16>().is_ok()).count() == 3
}

fn first_word(text: &str) -> Option<&str> {
    text.split(|symbol| plain(symbol) == ' ' || ".,…".contains(symbol)).find(|word| !word.is_empty())
}

/// Every move has a digit, but for the castlings, which have a hyphen.
fn is_prose(word: &str) -> bool {
    let is_castling =
        word.chars().map(plain).take(4).any(|symbol| symbol == '-') && word.starts_with(['O', 'o', 'K', 'k']);
    word.chars().filter(|symbol| symbol.is_alphabetic()).count() >= 3
        && !word.contains(|symbol: char| symbol.is_ascii_digit())
        && !word.starts_with('{')
        && !is_castling
}
