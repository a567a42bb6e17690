use std::sync::Arc;

use vibria_mcts::RootStatistics;
use vibria_rules::{AnyHistory, MoveCode, Oracle};

use crate::{Clock, Eval, Limits};

/// Something that chooses moves in one game.
pub trait Player: Send {
    /// Forgets the last game. Any chance in the next one follows from `seed`.
    fn new_game(&mut self, seed: u64);

    /// Searches the position reached. It finds a move whenever there is a legal one, however soon it is stopped.
    fn search(&mut self, history: &AnyHistory, request: &SearchRequest<'_>) -> SearchResult;

    /// Offers it endgame tables, for its search to probe.
    fn set_oracle(&mut self, _oracle: Arc<dyn Oracle>) {}

    /// Whether it watches the time by itself. If not, its caller stops it.
    fn keeps_time(&self) -> bool {
        false
    }
}

/// What one search is to do: the counterpart of UCI's `go`.
#[derive(Clone, Copy)]
pub struct SearchRequest<'a> {
    /// When to stop.
    pub limits: Limits,
    /// The other side's time, if it has a clock.
    pub opponents_clock: Option<Clock>,
    /// How many of the best moves to give a line for.
    pub multipv: usize,
    /// The legal moves to choose among; all if this is empty.
    pub search_moves: &'a [MoveCode],
    /// Whether values and lines are wanted, and not only a move. A book has none.
    pub is_analysis: bool,
    /// The share of a clock's time for an ordinary move that has gone; 0 with no clock.
    pub time_used: &'a dyn Fn() -> f32,
    /// Asked many times a millisecond.
    pub should_stop: &'a dyn Fn() -> bool,
    /// Told of the search's progress now and then.
    pub on_progress: &'a dyn Fn(&SearchResult),
}

impl SearchRequest<'_> {
    /// A search that nothing interrupts or watches.
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            opponents_clock: None,
            multipv: 1,
            search_moves: &[],
            is_analysis: false,
            time_used: &|| 0.0,
            should_stop: &|| false,
            on_progress: &|_| {},
        }
    }
}

/// What a player makes of a position.
#[derive(Clone, Debug, Default)]
pub struct SearchResult {
    /// The principal variation: its move and the replies it expects. Empty only if there is no legal move.
    pub pv: Vec<MoveCode>,
    /// How it thinks the side to move stands.
    pub eval: Option<Eval>,
    /// The plies searched, or the length of the line.
    pub depth: u32,
    /// The positions or simulations searched.
    pub nodes: u64,
    /// The next best moves, if more than one line was asked for.
    pub alternatives: Vec<(Vec<MoveCode>, Eval)>,
    /// How a tree search shared its simulations out.
    pub root: Option<RootStatistics>,
    /// How many different games can follow, if it has played out every one.
    pub games: Option<u64>,
    /// Why it has no move, though there is a legal one. Only an outside engine fails so.
    pub forfeit: Option<Forfeit>,
}

impl SearchResult {
    /// A choice that comes with no analysis.
    pub fn of_move(chosen: MoveCode) -> Self {
        Self { pv: vec![chosen], ..Self::default() }
    }

    /// The best line, then the alternatives.
    pub fn lines(&self) -> impl Iterator<Item = (&[MoveCode], Option<Eval>)> {
        let others = self.alternatives.iter().map(|(line, eval)| (&line[..], Some(*eval)));
        [(&self.pv[..], self.eval)].into_iter().chain(others)
    }

    /// The move to play.
    pub fn best_move(&self) -> Option<MoveCode> {
        self.pv.first().copied()
    }
}

/// Why a player loses a game that the rules have not ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forfeit {
    /// The kind of fault, in a few lower-case words.
    pub cause: &'static str,
    /// What happened, as a sentence about "it".
    pub reason: String,
}

impl Forfeit {
    /// A forfeit of this kind.
    pub fn new(cause: &'static str, reason: impl Into<String>) -> Self {
        Self { cause, reason: reason.into() }
    }
}
