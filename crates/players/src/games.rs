//! The one place where a game's name becomes a type.

use std::fmt;
use std::str::FromStr;

use vibria_alphabeta::Heuristics;
use vibria_model::Encode;
use vibria_rules::text::is_same_name;
use vibria_rules::{self as rules, Game};

use crate::PlayerError;

/// A game that every player can play.
pub trait Playable: Heuristics + Encode {}

impl<G: Heuristics + Encode> Playable for G {}

/// Work that can be done for any game.
pub trait GameTask {
    /// What the work gives.
    type Output;

    /// Does the work for `G`.
    fn run<G: Playable>(self) -> Self::Output;
}

/// A built-in game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GameName {
    /// C'escacs.
    #[default]
    Cescacs,
    /// Grand C'escacs.
    GrandCescacs,
    /// Gliński's hexagonal chess.
    Glinski,
    /// McCooey's hexagonal chess.
    McCooey,
    /// Mini Hexchess.
    MiniHexchess,
    /// Orthodox chess.
    Chess,
    /// Ultimate Tic-Tac-Toe.
    UltimateTicTacToe,
    /// Connect Four.
    Connect4,
    /// Tic-tac-toe.
    TicTacToe,
}

impl GameName {
    /// Every built-in game.
    pub const ALL: &[Self] = &[
        Self::Cescacs,
        Self::GrandCescacs,
        Self::Glinski,
        Self::McCooey,
        Self::MiniHexchess,
        Self::Chess,
        Self::UltimateTicTacToe,
        Self::Connect4,
        Self::TicTacToe,
    ];

    /// Runs `task` for this game.
    pub fn run<T: GameTask>(self, task: T) -> T::Output {
        match self {
            Self::Cescacs => task.run::<rules::Cescacs>(),
            Self::GrandCescacs => task.run::<rules::GrandCescacs>(),
            Self::Glinski => task.run::<rules::Glinski>(),
            Self::McCooey => task.run::<rules::McCooey>(),
            Self::MiniHexchess => task.run::<rules::MiniHexchess>(),
            Self::Chess => task.run::<rules::Chess>(),
            Self::UltimateTicTacToe => task.run::<rules::UltimateTicTacToe>(),
            Self::Connect4 => task.run::<rules::Connect4>(),
            Self::TicTacToe => task.run::<rules::TicTacToe>(),
        }
    }

    /// The name on the command line and in files.
    pub fn as_str(self) -> &'static str {
        struct Name;
        impl GameTask for Name {
            type Output = &'static str;

            fn run<G: Game>(self) -> &'static str {
                G::NAME
            }
        }
        self.run(Name)
    }
}

impl FromStr for GameName {
    type Err = PlayerError;

    fn from_str(name: &str) -> Result<Self, PlayerError> {
        let found = Self::ALL.iter().copied().find(|game| is_same_name(game.as_str(), name));
        found.ok_or_else(|| {
            PlayerError::unknown(
                "game",
                name,
                &Self::ALL.iter().map(|game| game.as_str()).collect::<Vec<_>>(),
            )
        })
    }
}

impl fmt::Display for GameName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}
