//! Tells what a line outside any game is: a title, the start of a game, or a listed position.

use super::result::result_spelt;
use super::tokens::{move_number, skip_spaces, tag};
use super::write::ROSTER;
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
    /// It has a board, so it is no title whatever follows.
    BadPosition(RulesError),
}

pub(super) fn classify(rules: &Rules, line: &str) -> LineKind {
    let line = skip_spaces(line).trim_end();
    if is_filler(line) {
        return LineKind::Filler;
    }
    if is_tag(line)
        || starts_with_numbered_move(line)
        || line.starts_with('{')
        || without_label(rules, line).is_some()
    {
        return LineKind::GameStart;
    }
    let error = match listed_position(rules, line) {
        Ok(history) => return LineKind::Position(history),
        Err(error) => error,
    };
    if line.split_whitespace().any(is_board) {
        return LineKind::BadPosition(error);
    }
    if is_prose(line) && !starts_with_two_moves(rules, line) {
        return LineKind::Prose;
    }
    let starts_with_move =
        first_word(line).is_some_and(|word| word == "1" || rules.start().read_move(word).is_ok());
    if starts_with_move { LineKind::GameStart } else { LineKind::Unreadable(error) }
}

/// Words before a board are its label. Whatever follows a semicolon is a remark, unless the position text has a use for it.
pub(super) fn listed_position(rules: &Rules, line: &str) -> Result<AnyHistory, RulesError> {
    let board = line.split_whitespace().find(|word| is_board(word));
    let line = &line[board.and_then(|board| line.find(board)).unwrap_or(0)..];
    let whole = rules.parse(line);
    match line.split_once(';') {
        Some((position, _remark)) if whole.is_err() => rules.parse(position),
        _ => whole,
    }
}

/// Plays a line that is all moves, with no numbers or notes, and says whether it is one.
pub(super) fn play_bare_moves(history: &mut AnyHistory, line: &str) -> bool {
    for word in line.split(|symbol| plain(symbol) == ' ' || symbol == ',').filter(|word| !word.is_empty()) {
        let Ok(legal) = history.read_move(word) else { return false };
        history.play(legal);
    }
    true
}

/// A line such as "Sicilian: 1. e4 c5", with its label made a comment. A title such as "Games with 1. e4" is none.
pub(super) fn without_label(rules: &Rules, line: &str) -> Option<String> {
    let follows_gap = |place: usize| line[..place].ends_with(|symbol| symbol == ':' || plain(symbol) == ' ');
    let (label, moves) = match line.match_indices("1.").find(|&(place, _)| follows_gap(place)) {
        Some((place, number)) => (line[..place].trim(), &line[place + number.len()..]),
        None => line.split_once(": ").filter(|(_, moves)| starts_with_two_moves(rules, moves))?,
    };
    let is_label = label.starts_with(char::is_alphanumeric)
        && !label.contains(['{', '}', ';', '[', '"'])
        && label.matches('(').count() == label.matches(')').count()
        && !words(label).any(is_board)
        && !starts_with_numbered_move(label)
        && result_spelt(label).is_none()
        && (words(label).count() == 1 || words(label).any(is_prose_word));
    let has_first_move = first_word(moves).is_some_and(|word| rules.start().read_move(word).is_ok());
    let is_game = label.ends_with(':') || words(moves).count() > 1 && !is_prose(moves);
    if is_label && has_first_move && is_game {
        Some(format!("1. {{{}}} {moves}", label.trim_end_matches(':')))
    } else {
        None
    }
}

fn starts_with_two_moves(rules: &Rules, line: &str) -> bool {
    let first_two: Vec<_> = line.split_whitespace().take(2).collect();
    first_two.len() == 2 && play_bare_moves(&mut rules.start(), &first_two.join(" "))
}

/// Rows with slashes between them, and two kings. A web address has a dot.
fn is_board(word: &str) -> bool {
    word.matches('/').count() > 2 && word.contains('K') && word.contains('k') && !word.contains('.')
}

fn is_filler(line: &str) -> bool {
    let is_remark = line.starts_with(['#', '%', ';']) || line.starts_with("//");
    let has_content = line.contains(|symbol: char| symbol.is_alphanumeric() || "{*".contains(symbol));
    is_remark || !has_content
}

/// With no quotes it needs a name that we know, as "[Best games]" is a title.
fn is_tag(line: &str) -> bool {
    let Some(rest) = line.strip_prefix('[') else { return false };
    let mut known = ROSTER.iter().chain(&["Result", "Variant", "SetUp", "FEN", "PDTL"]);
    rest.contains(|symbol| plain(symbol) == '"')
        || tag(rest).is_some_and(|(name, ..)| known.any(|known| known.eq_ignore_ascii_case(&name)))
}

/// "1. e4" does, but not "1. Introduction" or "25.12.2026".
fn starts_with_numbered_move(line: &str) -> bool {
    let Some((_, rest)) = move_number(line, true, true) else { return false };
    !first_word(rest).is_some_and(is_prose_word) && !starts_with_date(line)
}

fn starts_with_date(line: &str) -> bool {
    let first = line.split([' ', ',', ':']).next().unwrap_or_default();
    first.split('.').take_while(|part| part.parse::<u16>().is_ok()).count() == 3
}

fn is_prose(line: &str) -> bool {
    let before_comment = line.split(['{', ';']).next().unwrap_or_default();
    let mut words = before_comment.split_whitespace().peekable();
    let starts_with_rows = words.peek().is_some_and(|word| word.matches('/').count() > 2);
    !starts_with_rows && (words.any(is_prose_word) || !line.contains(char::is_alphanumeric))
}

fn first_word(text: &str) -> Option<&str> {
    words(text).next()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|symbol| plain(symbol) == ' ' || ".,…".contains(symbol)).filter(|word| !word.is_empty())
}

/// Every move has a digit, but for the castlings, which have a hyphen.
fn is_prose_word(word: &str) -> bool {
    let has_early_hyphen = word.chars().take(4).any(|symbol| plain(symbol) == '-');
    let is_castling = has_early_hyphen && word.starts_with(['O', 'o', 'K', 'k']);
    let has_digit = word.contains(|symbol: char| symbol.is_ascii_digit());
    let letters = word.chars().filter(|symbol| symbol.is_alphabetic()).count();
    letters >= 3 && !has_digit && !is_castling && !word.starts_with('{')
}
