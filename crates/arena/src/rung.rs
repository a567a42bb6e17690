use std::fmt;

use vibria_players::{GameHandle, Limits, PlayerFactory};

/// A step of the ladder: random play at 0, then alpha-beta at 16 nodes a move, doubling from rung to rung.
///
/// Node counts do not depend on the clock, so a rung plays alike on every machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rung(u32);

impl Rung {
    /// Random play.
    pub const BOTTOM: Self = Self(0);
    /// The strongest.
    pub const TOP: Self = Self(18);
    /// The nodes that are doubled once for each rung.
    pub(crate) const BASE_NODES: u64 = 8;
    /// The version of the classical engine that the rungs are made of.
    pub const VERSION: u32 = vibria_alphabeta::VERSION;

    /// The rung with this number, if the ladder is that high.
    pub fn new(number: u32) -> Option<Self> {
        if number <= Self::TOP.0 { Some(Self(number)) } else { None }
    }

    /// From the bottom up.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..=Self::TOP.0).map(Self)
    }

    /// Its place in a list of all the rungs.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// From 0 at the bottom.
    pub fn number(self) -> u32 {
        self.0
    }

    /// The next rung up.
    pub fn above(self) -> Option<Self> {
        Self::new(self.0 + 1)
    }

    /// The nodes that alpha-beta searches for a move.
    pub fn nodes(self) -> Option<u64> {
        if self.0 > 0 { Some(Self::BASE_NODES << self.0) } else { None }
    }

    /// The rung's player.
    pub fn player(self, game: GameHandle) -> PlayerFactory {
        match self.nodes() {
            Some(nodes) => PlayerFactory::alphabeta(game, Limits::nodes(nodes)),
            None => PlayerFactory::random(),
        }
    }
}

/// The player's text form.
impl fmt::Display for Rung {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.nodes() {
            Some(nodes) => write!(formatter, "alphabeta,nodes={nodes}"),
            None => formatter.write_str("random"),
        }
    }
}
