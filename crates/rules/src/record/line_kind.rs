//! Tells what a line outside any game is: a title, the start of a game, or a listed position.

use super::tokens::{move_number, skip_spaces, tag};
use crate::text::plain;
use crate::{AnyHistory, Rules, RulesError};

pub(super) enum LineKind {
    /// A blank, a remark, or a line of dashes.
    Filler,
    /// Words, as in a title.
    Prose,
    GameStart,
    Position(AnyHistory),
    /// Unless a game follows, this was meant as a position.
    Unreadable(RulesError),
}

pub(super) fn classify(rules: &Rules, line: &str) -> LineKind {
    let line = skip_spaces(line).trim_end();
    if is_filler(line) {
        return LineKind::Filler;
    }
    if is_tag(line) || starts_with_numbered_move(line) || line.starts_with('{') {
        return LineKind::GameStart;
    }
    let error = match listed_position(rules, line) {
        Ok(history) => return LineKind::Position(history),
        Err(error) => error,
    };
    if is_prose(line) {
        return LineKind::Prose;
    }
    let starts_with_move =
        first_word(line).is_some_and(|word| word == "1" || rules.start().read_move(word).is_ok());
    if starts_with_move { LineKind::GameStart } else { LineKind::Unreadable(error) }
}

/// Whatever follows a semicolon is a remark, unless the game's position text has a use for it.
pub(super) fn listed_position(rules: &Rules, line: &str) -> Result<AnyHistory, RulesError> {
    let whole = rules.parse(line);
    match line.split_once(';') {
        Some((position, _remark)) if whole.is_err() => rules.parse(position),
        _ => whole,
    }
}

fn is_filler(line: &str) -> bool {
    let is_remark = line.starts_with(['#', '%', ';']) || line.starts_with("//");
    let has_content = line.contains(|symbol: char| symbol.is_alphanumeric() || "{*".contains(symbol));
    is_remark || !has_content
}

fn is_tag(line: &str) -> bool {
    line.strip_prefix('[').is_some_and(|rest| tag(rest).is_some() || rest.contains('"'))
}

/// "1. e4" does, but not "1. Introduction" or "25.12.2026".
fn starts_with_numbered_move(line: &str) -> bool {
    let Some((_, rest)) = move_number(line, true) else { return false };
    !first_word(rest).is_some_and(is_prose_word) && !starts_with_date(line)
}

fn starts_with_date(line: &str) -> bool {
    let first = line.split([' ', ',', ':']).next().unwrap_or_default();
    first.split('.').take_while(|part| part.parse::<u16>().is_ok()).count() == 3
}

fn is_prose(line: &str) -> bool {
    let before_comment = line.split(['{', ';']).next().unwrap_or_default();
    let mut words = before_comment.split_whitespace().peekable();
    let starts_with_board = words.peek().is_some_and(|word| word.matches('/').count() > 2);
    !starts_with_board && (words.any(is_prose_word) || !line.contains(char::is_alphanumeric))
}

fn first_word(text: &str) -> Option<&str> {
    text.split(|symbol| plain(symbol) == ' ' || ".,…".contains(symbol)).find(|word| !word.is_empty())
}

/// Every move has a digit, but for the castlings, which have a hyphen.
fn is_prose_word(word: &str) -> bool {
    let has_early_hyphen = word.chars().take(4).any(|symbol| plain(symbol) == '-');
    let is_castling = has_early_hyphen && word.starts_with(['O', 'o', 'K', 'k']);
    let has_digit = word.contains(|symbol: char| symbol.is_ascii_digit());
    let letters = word.chars().filter(|symbol| symbol.is_alphabetic()).count();
    letters >= 3 && !has_digit && !is_castling && !word.starts_with('{')
}
