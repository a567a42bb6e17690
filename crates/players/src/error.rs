use crate::GameHandle;

/// Why text names no game or player, or a player cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlayerError {
    /// A name is not one of those known.
    #[error("unknown {what} '{name}'; did you mean '{nearest}'? The choices are: {choices}")]
    Unknown {
        /// What sort of name was expected.
        what: String,
        /// What was typed.
        name: String,
        /// The choice most like it.
        nearest: String,
        /// All the choices.
        choices: String,
    },
    /// A player's text has a bad value, or lacks one.
    #[error("{0}")]
    Invalid(String),
    /// A net's file cannot be used.
    #[error("cannot load the net '{path}': {cause}")]
    Net {
        /// The path as given.
        path: String,
        /// What is wrong with it.
        cause: String,
    },
}

impl PlayerError {
    pub(crate) fn invalid(cause: impl ToString) -> Self {
        Self::Invalid(cause.to_string())
    }

    pub(crate) fn net(game: GameHandle, path: Option<&str>, cause: String) -> Self {
        Self::Net { path: path.unwrap_or(game.name()).into(), cause }
    }

    pub(crate) fn unknown(what: &str, name: &str, choices: &[&str]) -> Self {
        let nearest =
            vibria_rules::nearest(name, choices, 1).first().map_or(String::new(), |found| found.to_string());
        Self::Unknown { what: what.into(), name: name.into(), nearest, choices: choices.join(", ") }
    }
}
