use std::time::Duration;

use vibria_alphabeta::Score;
use vibria_rules::{Game, History, Wdl};

/// Something that chooses moves.
pub trait Player<G: Game>: Send {
    /// Forgets the last game. Any chance in the next one follows from `seed`.
    fn new_game(&mut self, seed: u64);

    /// Thinks about the position reached. It finds a move whenever there is a legal one, however soon it is stopped.
    fn think(&mut self, history: &History<G>, turn: Turn<'_, G>) -> Thought<G>;
}

/// How long to think about a move. The first limit reached ends the search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Plies: the depth of alpha-beta, or the length of a tree search's best line.
    pub depth: Option<u32>,
    /// Positions for alpha-beta, simulations for a tree search.
    pub nodes: Option<u64>,
    /// Players have no clock, so the caller enforces this through [`Turn::should_stop`].
    pub time: Option<Duration>,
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

/// The terms of one search.
#[non_exhaustive]
pub struct Turn<'a, G: Game> {
    /// When to stop.
    pub limits: Limits,
    /// Asked many times a millisecond.
    pub should_stop: &'a dyn Fn() -> bool,
    /// Told of the search's progress now and then.
    pub on_progress: &'a dyn Fn(&Thought<G>),
}

impl<G: Game> Turn<'_, G> {
    /// A search that nothing interrupts or watches.
    pub fn new(limits: Limits) -> Self {
        Self { limits, should_stop: &|| false, on_progress: &|_| {} }
    }
}

/// What a player makes of a position.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Thought<G: Game> {
    /// Its move and the replies it expects. Empty only if there is no legal move.
    pub line: Vec<G::Move>,
    /// How it thinks the side to move stands.
    pub assessment: Option<Assessment>,
    /// The plies searched, or the length of the line.
    pub depth: u32,
    /// The positions or simulations searched.
    pub nodes: u64,
}

impl<G: Game> Thought<G> {
    /// A choice that comes with no analysis.
    pub fn of_move(chosen: Option<G::Move>) -> Self {
        Self { line: chosen.into_iter().collect(), assessment: None, depth: 0, nodes: 0 }
    }

    /// The move to play.
    pub fn best(&self) -> Option<G::Move> {
        self.line.first().copied()
    }
}

/// How the side to move stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Assessment {
    /// Ahead by this many hundredths of a pawn.
    Centipawns(i32),
    /// With these chances.
    Chances(Wdl),
    /// Winning by force in this many plies.
    WinIn(u32),
    /// Losing by force in this many plies.
    LossIn(u32),
}

impl From<Score> for Assessment {
    fn from(score: Score) -> Self {
        match score {
            Score::Estimate(points) => Self::Centipawns(points),
            Score::WinIn(plies) => Self::WinIn(plies),
            Score::LossIn(plies) => Self::LossIn(plies),
        }
    }
}
