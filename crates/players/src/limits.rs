use std::time::Duration;

use vibria_rules::BySide;

/// What UCI's `go` calls each side's time and increment.
pub const UCI_CLOCK_WORDS: BySide<(&str, &str)> = BySide([("wtime", "winc"), ("btime", "binc")]);

/// A player's time for the rest of a game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    /// What is left.
    pub remaining: Duration,
    /// What each move adds.
    pub increment: Duration,
    /// The moves until more time is given, if it ever is.
    pub moves_to_go: Option<u32>,
}

impl Clock {
    /// A clock for a whole game.
    pub fn new(remaining: Duration, increment: Duration) -> Self {
        Self { remaining, increment, moves_to_go: None }
    }
}

/// How long to think about a move. The first limit reached ends the search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// Plies: the depth of alpha-beta, or the length of a tree search's best line.
    pub depth: Option<u32>,
    /// Positions for alpha-beta, simulations for a tree search.
    pub nodes: Option<u64>,
    /// Players have no clock, so the caller enforces this through [`crate::SearchRequest::should_stop`].
    pub time: Option<Duration>,
    /// The caller turns this into [`crate::SearchRequest::time_used`] and a time to stop at.
    pub clock: Option<Clock>,
}

impl Limits {
    /// A limit on nodes alone.
    pub fn nodes(count: u64) -> Self {
        Self { nodes: Some(count), ..Self::default() }
    }

    /// A limit on time alone.
    pub fn time(duration: Duration) -> Self {
        Self { time: Some(duration), ..Self::default() }
    }

    /// These limits, or `fallback` if there are none.
    pub fn or(self, fallback: Self) -> Self {
        if self == Self::default() { fallback } else { self }
    }
}
