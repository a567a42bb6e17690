/// Text that does not describe a legal move or position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// The move is misspelt, or not legal where it was played.
    #[error("'{text}' is not a legal move; {}", alternatives(.nearest))]
    #[non_exhaustive]
    IllegalMove {
        /// What was typed.
        text: String,
        /// The legal moves spelt most like it.
        nearest: Vec<String>,
    },
    /// The text fits several legal moves.
    #[error("'{text}' is ambiguous; it could be {}", .meanings.join(" or "))]
    #[non_exhaustive]
    AmbiguousMove {
        /// What was typed.
        text: String,
        /// The moves that it fits.
        meanings: Vec<String>,
    },
    /// The position is misspelt, or breaks the rules.
    #[error("'{text}' is not a {game} position: {cause}")]
    #[non_exhaustive]
    IllegalPosition {
        /// The game's name.
        game: &'static str,
        /// What was typed.
        text: String,
        /// What is wrong with it.
        cause: String,
    },
}

fn alternatives(nearest: &[String]) -> String {
    if nearest.is_empty() {
        "the game is over".into()
    } else {
        format!("the nearest are {}", nearest.join(" "))
    }
}

/// The start of `text`, short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(240) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// The complaint about one field of a position's text.
pub(crate) fn misread(field: &str, found: &str, expected: &str) -> String {
    format!("the {field} is '{}' and must be {expected}", excerpt(found))
}
