//! What a search is asked, and what it answers.

use vibria_rules::Game;

use crate::Score;

/// The deepest iteration.
const MAX_DEPTH: u32 = 100;

/// The limits of one search. With no limit it runs until it is stopped or proves a result.
pub struct SearchLimits<'a, G: Game> {
    /// The last iteration's depth, in plies.
    pub depth: Option<u32>,
    /// The positions to visit. It can cut even the first iteration short.
    pub nodes: Option<u64>,
    /// How many of the best moves to find a score and a line for.
    pub multipv: usize,
    /// The moves to choose among; every legal one if this is empty.
    pub search_moves: &'a [G::Move],
    /// Asked many times a millisecond.
    pub should_stop: &'a dyn Fn() -> bool,
    /// The share of a clock's time for an ordinary move that has gone. An unsettled search takes more.
    pub time_used: &'a dyn Fn() -> f32,
    /// Told of each finished iteration.
    pub on_iteration: &'a dyn Fn(&Report<G>),
}

impl<G: Game> Default for SearchLimits<'_, G> {
    fn default() -> Self {
        Self {
            depth: None,
            nodes: None,
            multipv: 1,
            search_moves: &[],
            should_stop: &|| false,
            time_used: &|| 0.0,
            on_iteration: &|_| {},
        }
    }
}

impl<G: Game> SearchLimits<'_, G> {
    /// A search to this depth.
    pub fn depth(plies: u32) -> Self {
        Self { depth: Some(plies), ..Self::default() }
    }

    /// A search of this many positions.
    pub fn nodes(count: u64) -> Self {
        Self { nodes: Some(count), ..Self::default() }
    }

    pub(crate) fn last_depth(&self) -> u32 {
        self.depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH)
    }

    pub(crate) fn allows(&self, root_move: G::Move) -> bool {
        self.search_moves.is_empty() || self.search_moves.contains(&root_move)
    }
}

/// A move, the replies expected, and what they lead to.
#[derive(Clone, Debug)]
pub struct Line<G: Game> {
    /// Empty only if there is no legal move.
    pub moves: Vec<G::Move>,
    /// For the side to move.
    pub score: Score,
}

/// What a search has found.
#[derive(Clone, Debug)]
pub struct Report<G: Game> {
    /// The best first. There is always one.
    pub lines: Vec<Line<G>>,
    /// The depth of the last finished iteration.
    pub depth: u32,
    /// The positions visited.
    pub nodes: u64,
    /// How many different games can follow, if plain minimax has played out every one.
    pub games: Option<u64>,
}
