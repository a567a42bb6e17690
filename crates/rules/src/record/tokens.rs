//! Cuts the text of games into tokens. A variation, however long, is one.

use std::collections::VecDeque;

use super::marks::{self, DRAW_OFFER};
use super::result::result_spelt;
use super::{Note, RecordError};
use crate::error::excerpt;
use crate::text::plain;

const MAX_NESTING: usize = 100;
const DECORATION: &str = "!?+-=/~#^:∞◇±∓⩲⩱□";
/// A phrase that starts with one of these tells how the game ended.
const CONCESSIONS: [&str; 12] = [
    "resigns",
    "resigned",
    "resign",
    "white",
    "black",
    "and",
    "draw",
    "drawn",
    "mate",
    "checkmate",
    "stalemate",
    "forfeit",
];

#[derive(Debug, PartialEq)]
pub(super) enum Token {
    Tag(String, String),
    Note(Note),
    /// `opens_line` is for a number that is first on its line and is followed by White's move.
    Number {
        value: usize,
        opens_line: bool,
    },
    Move(String),
    /// Words such as "Black resigns".
    Concession(String),
    Result(&'static str),
    /// Text that spoils its game.
    Fault(String),
}

/// What is left open at the end of a line.
#[derive(Default)]
pub(super) struct Tokeniser {
    comment: Option<String>,
    comment_line: usize,
    /// The line on which each open variation began.
    variations: Vec<usize>,
    /// The text of the outermost so far.
    variation: String,
    follows_blank_line: bool,
}

impl Tokeniser {
    pub fn is_open(&self) -> bool {
        self.comment.is_some() || !self.variations.is_empty()
    }

    /// Gives up on the comment or variation that has not been closed, if there is one.
    pub fn abandon(&mut self) -> Option<RecordError> {
        let open = std::mem::take(self);
        let (line, cause) = match open.comment {
            Some(_) => (open.comment_line, "the comment that begins here has no }"),
            None => (*open.variations.first()?, "the variation that begins here has no )"),
        };
        Some(RecordError { line, cause: cause.into() })
    }

    pub fn cut(&mut self, line: &str, number: usize, tokens: &mut VecDeque<Token>) {
        let line = skip_spaces(line).trim_end();
        // A comment that runs into the next game would swallow all the others.
        if self.comment.is_some()
            && self.follows_blank_line
            && line.starts_with("[Event \"")
            && line.ends_with("\"]")
        {
            tokens.push_back(Token::Fault(format!("the comment of line {} has no }}", self.comment_line)));
            self.abandon();
        }
        self.follows_blank_line = line.is_empty();
        let mut rest = if self.comment.is_none() && line.starts_with('%') { "" } else { line };
        while !rest.is_empty() {
            let was_in_variation = !self.variations.is_empty();
            let starts_remark = self.comment.is_none() && rest.starts_with(';');
            let (token, after) = self.next(rest, number, rest.len() == line.len());
            match token {
                Some(Token::Tag(..)) if was_in_variation => {
                    let start = self.variations[0];
                    tokens.push_back(Token::Fault(format!("the variation of line {start} has no )")));
                    tokens.extend(token);
                    self.abandon();
                }
                Some(Token::Fault(_)) => {
                    tokens.extend(token);
                    self.abandon();
                    return;
                }
                _ if was_in_variation && self.variations.is_empty() => {
                    let text = std::mem::take(&mut self.variation);
                    tokens.push_back(Token::Note(Note::Variation(text.trim().into())));
                }
                Some(Token::Note(Note::Comment(text))) if was_in_variation && starts_remark => {
                    self.variation += &format!("{{ {} }}", text.replace('}', ")"));
                }
                _ if was_in_variation => self.variation += &rest[..rest.len() - skip_spaces(after).len()],
                Some(Token::Result(_)) if is_prose(after) => {
                    tokens.extend(token);
                    tokens.push_back(Token::Note(Note::Comment(after.trim().into())));
                    return;
                }
                // A word of decoration may be several marks, or none.
                Some(Token::Note(Note::Mark(signs))) if !signs.starts_with('$') => {
                    tokens.extend(
                        marks::at_end_of(&signs).into_iter().map(|mark| Token::Note(Note::Mark(mark))),
                    );
                }
                token => tokens.extend(token),
            }
            rest = skip_spaces(after);
        }
        if !self.variations.is_empty() {
            self.variation.push('\n');
        }
    }

    fn next<'t>(&mut self, text: &'t str, line: usize, is_first: bool) -> (Option<Token>, &'t str) {
        if let Some(comment) = &mut self.comment {
            let (inside, after) = text.split_once('}').unzip();
            comment.extend([" ", inside.unwrap_or(text).trim()]);
            let closed = self.comment.take_if(|_| after.is_some());
            let token = closed.map(|text| Token::Note(Note::Comment(text.trim().into())));
            return (token, after.unwrap_or_default());
        }
        if let Some(after) = text.strip_prefix(DRAW_OFFER) {
            return (Some(Token::Note(Note::Mark(DRAW_OFFER.into()))), after);
        }
        let fault = |cause: String| (Some(Token::Fault(cause)), "");
        let mut symbols = text.chars();
        let first = symbols.next().unwrap_or(' ');
        let after = symbols.as_str();
        match first {
            '[' => {
                let misread = || fault(format!("'{}' is not a tag like [Name \"value\"]", excerpt(text)));
                return tag(after)
                    .map_or_else(misread, |(name, value, after)| (Some(Token::Tag(name, value)), after));
            }
            ';' => return (Some(Token::Note(Note::Comment(after.trim().into()))), ""),
            '{' => {
                self.comment = Some(String::new());
                self.comment_line = line;
            }
            '(' if self.variations.len() == MAX_NESTING => {
                return fault(format!("variations are nested deeper than the limit of {MAX_NESTING}"));
            }
            '(' => self.variations.push(line),
            ')' if self.variations.is_empty() => return fault("a ) closes no variation".into()),
            ')' => drop(self.variations.pop()),
            '}' => return fault("a } closes no comment".into()),
            '.' | '…' | ',' => {}
            _ => return self.word_or_number(text, is_first),
        }
        (None, after)
    }

    fn word_or_number<'t>(&self, text: &'t str, is_first: bool) -> (Option<Token>, &'t str) {
        let (first_word, after) = text.split_once(' ').unwrap_or((text, ""));
        // The dot or comma of 0.5-0.5 would cut it in two.
        if first_word.starts_with('0')
            && let Some(result) = result_spelt(first_word)
        {
            return (Some(Token::Result(result)), after);
        }
        match move_number(text, is_first, self.variations.is_empty()) {
            Some((token, after)) => (Some(token), after),
            None => word(text),
        }
    }
}

pub(super) fn skip_spaces(text: &str) -> &str {
    text.trim_start_matches(|symbol| plain(symbol) == ' ')
}

/// Whether what follows a result is words about it, and not another game.
fn is_prose(text: &str) -> bool {
    let first_word = text.split_whitespace().next().unwrap_or_default();
    first_word.starts_with(char::is_alphabetic)
        && !first_word.contains(|symbol: char| symbol.is_ascii_digit())
}

/// Reads what follows a `[`: the name, the value and the rest of the line.
///
/// The value runs to the first quote before a `]`, as not every program escapes quotes. Some people leave them out.
pub(super) fn tag(text: &str) -> Option<(String, String, &str)> {
    let text = skip_spaces(text);
    let (name, rest) =
        text.split_at(text.find(|symbol: char| !symbol.is_alphanumeric() && !"_-".contains(symbol))?);
    if name.is_empty() {
        return None;
    }
    let rest = skip_spaces(rest.strip_prefix([':', '=']).unwrap_or(rest));
    let Some(rest) = rest.strip_prefix(|symbol| plain(symbol) == '"') else {
        // PDTL has brackets of its own.
        let end = rest.find("] [").or(rest.find("][")).or(rest.rfind(']'))?;
        let value = rest[..end].trim().trim_matches(|symbol| plain(symbol) == '\'');
        return Some((name.into(), value.into(), &rest[end + 1..]));
    };
    let mut value = String::new();
    let mut symbols = rest.chars();
    while let Some(symbol) = symbols.next() {
        let after = symbols.as_str();
        if plain(symbol) == '"'
            && let Some(after) = skip_spaces(after).strip_prefix(']')
        {
            return Some((name.into(), value, after));
        }
        let is_escape =
            symbol == '\\' && after.starts_with(|next| next == '\\' || plain(next) == '"') && after != "\"]";
        value.extend(if is_escape { symbols.next() } else { Some(symbol) });
    }
    None
}

/// `12.`, `12...`, `12 .`, `1?` for a number that is not known, or `12)` where no variation is open.
pub(super) fn move_number(text: &str, is_first: bool, allows_bracket: bool) -> Option<(Token, &str)> {
    let rest = text.trim_start_matches(|symbol: char| symbol.is_ascii_digit());
    let value = text[..text.len() - rest.len()].parse().ok()?;
    let after = if is_first && let Some(after) = rest.strip_prefix("? ") {
        after
    } else if allows_bracket && let Some(after) = rest.strip_prefix(".)").or(rest.strip_prefix(')')) {
        after
    } else if rest.starts_with('…') {
        rest
    } else {
        skip_spaces(rest).strip_prefix('.')?
    };
    let opens_line = is_first && !skip_spaces(after).starts_with(['.', '…']);
    Some((Token::Number { value, opens_line }, after))
}

/// Whether a variation's text does.
pub(super) fn starts_with_whites_move(text: &str) -> bool {
    let mut text = skip_spaces(after_label(text).unwrap_or(text));
    while let Some((_, after)) = text.strip_prefix('{').and_then(|comment| comment.split_once('}')) {
        text = skip_spaces(after.trim_start());
    }
    matches!(move_number(text, true, false), Some((Token::Number { opens_line: true, .. }, _)))
}

/// What follows the label of a variation in a `.ctl-pgn`, such as `$[1]`.
fn after_label(text: &str) -> Option<&str> {
    text.strip_prefix("$[")?.trim_start_matches(|symbol: char| symbol.is_ascii_digit()).strip_prefix(']')
}

fn word(text: &str) -> (Option<Token>, &str) {
    if let Some(after) = after_label(text) {
        return (None, after);
    }
    let mut word = String::new();
    let mut rest = text;
    loop {
        let ends = |symbol| plain(symbol) == ' ' || "{}()[;,…$".contains(symbol);
        let length =
            rest.char_indices().skip(1).find(|&(_, symbol)| ends(symbol)).map_or(rest.len(), |end| end.0);
        word.extend(rest[..length].chars().map(plain));
        rest = skip_spaces(&rest[length..]);
        if !is_split(&word, rest) {
            break;
        }
    }
    let word = word.trim_end_matches('.');
    let lower = word.to_lowercase();
    if let Some(result) = result_spelt(word) {
        return (Some(Token::Result(result)), rest);
    }
    if CONCESSIONS.contains(&lower.trim_end_matches('!')) {
        let rest = text.trim_start_matches(|symbol: char| symbol.is_alphabetic() || " ,.!".contains(symbol));
        return (Some(Token::Concession(text[..text.len() - rest.len()].trim().into())), rest);
    }
    let is_decoration = word.starts_with('$') || word.chars().all(|symbol| DECORATION.contains(symbol));
    let token = match word {
        _ if lower == "ep" || lower == "e.p" => None,
        // Two hyphens are a null move, which no rules allow.
        "--" => Some(Token::Move(word.into())),
        _ if is_decoration || word == "N" || word == "TN" => Some(Token::Note(Note::Mark(word.into()))),
        _ => Some(Token::Move(word.into())),
    };
    (token, rest)
}

/// Whether a stray space has cut a word at its hyphen or capture sign, as in `1 - 0` or `E15× F12`.
fn is_split(word: &str, rest: &str) -> bool {
    const MAX_WORD_BYTES: usize = 40;
    let is_joint = |symbol: char| "-×".contains(plain(symbol));
    let is_part = |symbol: char| symbol.is_alphanumeric();
    let continues = |text: &str| {
        skip_spaces(text).starts_with(is_part) && move_number(skip_spaces(text), false, false).is_none()
    };
    word.len() < MAX_WORD_BYTES
        && (word.ends_with(is_part) && rest.strip_prefix(is_joint).is_some_and(continues)
            || word.strip_suffix(is_joint).is_some_and(|stem| stem.ends_with(is_part)) && continues(rest))
}
