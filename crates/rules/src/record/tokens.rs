//! Cuts the text of games into tokens. Variations, ratings of moves and other decoration go no further.

use std::collections::VecDeque;

use crate::error::excerpt;
use crate::text::plain;

const MAX_NESTING: usize = 100;
const RESULTS: [&str; 13] =
    ["*", "1-0", "0-1", "1/2-1/2", "½-½", "1/2", "3/4-1/4", "1/4-3/4", "3-0", "2-1", "1-1", "1-2", "0-3"];
const DECORATION: &str = "!?+-=/~#^:∞◇±∓⩲⩱□";

#[derive(Debug, PartialEq)]
pub(super) enum Token {
    Tag(String, String),
    Comment(String),
    /// `opens_line` is for a number that is first on its line and is followed by White's move.
    Number {
        value: usize,
        opens_line: bool,
    },
    Move(String),
    Result(String),
}

/// What is left open at the end of a line.
#[derive(Default)]
pub(super) struct Tokeniser {
    comment: Option<String>,
    comment_line: usize,
    /// The line on which each open variation began.
    variations: Vec<usize>,
}

impl Tokeniser {
    /// The comment or variation that has not been closed, and the line on which it began.
    pub fn unclosed(&self) -> Option<(usize, &'static str)> {
        if self.comment.is_some() {
            return Some((self.comment_line, "the comment that begins here has no }"));
        }
        self.variations.first().map(|&line| (line, "the variation that begins here has no )"))
    }

    pub fn cut(&mut self, line: &str, number: usize, tokens: &mut VecDeque<Token>) -> Result<(), String> {
        let line = skip_spaces(line).trim_end();
        let mut rest = if self.comment.is_none() && line.starts_with('%') { "" } else { line };
        while !rest.is_empty() {
            let (token, after) = self.next(rest, number, rest.len() == line.len())?;
            match (token, self.variations.first()) {
                (Some(Token::Tag(..)), Some(start)) => {
                    return Err(format!("the variation of line {start} has no )"));
                }
                (token, None) => tokens.extend(token),
                _ => {}
            }
            rest = skip_spaces(after);
        }
        Ok(())
    }

    fn next<'t>(
        &mut self,
        text: &'t str,
        line: usize,
        is_first: bool,
    ) -> Result<(Option<Token>, &'t str), String> {
        if let Some(comment) = &mut self.comment {
            let (inside, after) = text.split_once('}').unzip();
            comment.extend([" ", inside.unwrap_or(text).trim()]);
            let closed = self.comment.take_if(|_| after.is_some());
            return Ok((closed.map(|text| Token::Comment(text.trim().into())), after.unwrap_or_default()));
        }
        let mut symbols = text.chars();
        let first = symbols.next().unwrap_or(' ');
        let after = symbols.as_str();
        match first {
            '[' => {
                return tag(after)
                    .ok_or_else(|| format!("'{}' is not a tag like [Name \"value\"]", excerpt(text)));
            }
            ';' => return Ok((Some(Token::Comment(after.trim().into())), "")),
            '{' => {
                self.comment = Some(String::new());
                self.comment_line = line;
            }
            '(' if self.variations.len() == MAX_NESTING => {
                return Err(format!("variations are nested deeper than the limit of {MAX_NESTING}"));
            }
            '(' => self.variations.push(line),
            ')' => drop(self.variations.pop().ok_or("a ) closes no variation")?),
            '}' => return Err("a } closes no comment".into()),
            '.' | '…' | ',' => {}
            _ => return Ok(move_number(text, is_first).unwrap_or_else(|| word(text))),
        }
        Ok((None, after))
    }
}

pub(super) fn skip_spaces(text: &str) -> &str {
    text.trim_start_matches(|symbol| plain(symbol) == ' ')
}

/// Reads what follows a `[`. The value runs to the first quote before a `]`, as not every program escapes quotes.
pub(super) fn tag(text: &str) -> Option<(Option<Token>, &str)> {
    let text = skip_spaces(text);
    let (name, rest) =
        text.split_at(text.find(|symbol: char| !symbol.is_alphanumeric() && !"_-".contains(symbol))?);
    if name.is_empty() {
        return None;
    }
    let rest = skip_spaces(rest).strip_prefix(|symbol| plain(symbol) == '"')?;
    let mut value = String::new();
    let mut symbols = rest.chars();
    while let Some(symbol) = symbols.next() {
        let after = symbols.as_str();
        if plain(symbol) == '"'
            && let Some(after) = skip_spaces(after).strip_prefix(']')
        {
            return Some((Some(Token::Tag(name.into(), value)), after));
        }
        let is_escape =
            symbol == '\\' && after.starts_with(|next| next == '\\' || plain(next) == '"') && after != "\"]";
        value.extend(if is_escape { symbols.next() } else { Some(symbol) });
    }
    None
}

/// `12.`, `12...`, `12 .`, or `1?` for a number that is not known.
pub(super) fn move_number(text: &str, is_first: bool) -> Option<(Option<Token>, &str)> {
    let rest = text.trim_start_matches(|symbol: char| symbol.is_ascii_digit());
    let value = text[..text.len() - rest.len()].parse().ok()?;
    let after = if is_first && let Some(after) = rest.strip_prefix("? ") {
        after
    } else if rest.starts_with('…') {
        rest
    } else {
        skip_spaces(rest).strip_prefix('.')?
    };
    let opens_line = is_first && !skip_spaces(after).starts_with(['.', '…']);
    Some((Some(Token::Number { value, opens_line }), after))
}

fn word(text: &str) -> (Option<Token>, &str) {
    for note in ["e.p.", "E.P.", "ep "] {
        if let Some(after) = text.strip_prefix(note) {
            return (None, after);
        }
    }
    let mut word = String::new();
    let mut rest = text;
    loop {
        let ends = |symbol| plain(symbol) == ' ' || "{}()[;,…".contains(symbol);
        let length = rest
            .char_indices()
            .skip(1)
            .find(|&(_, symbol)| ends(symbol) || symbol == '$')
            .map_or(rest.len(), |end| end.0);
        word.extend(rest[..length].chars().map(plain));
        rest = skip_spaces(&rest[length..]);
        if !is_split(&word, rest) {
            break;
        }
    }
    let word = word.trim_end_matches("e.p.").trim_end_matches('.');
    let is_decoration = word.starts_with('$') || word.chars().all(|symbol| DECORATION.contains(symbol));
    let token = match word {
        _ if RESULTS.contains(&word) => Some(Token::Result(word.into())),
        // Two hyphens are a null move, which no rules allow.
        _ if is_decoration && word != "--" => None,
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
        skip_spaces(text).starts_with(is_part) && move_number(skip_spaces(text), false).is_none()
    };
    word.len() < MAX_WORD_BYTES
        && (word.ends_with(is_part) && rest.strip_prefix(is_joint).is_some_and(continues)
            || word.strip_suffix(is_joint).is_some_and(|stem| stem.ends_with(is_part)) && continues(rest))
}
