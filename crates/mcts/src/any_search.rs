//! A tree search without its game's type.

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use vibria_rules::{AnyHistory, Game, MoveCode, Oracle};

use crate::decision::Results;
use crate::tree::ROOT;
use crate::{Decision, Plan, RootStatistics, Search};

/// All that can be done with a [`Search`] apart from growing its tree.
pub trait AnySearch: Send {
    /// From now on, a position below the root whose outcome `oracle` is sure of counts as proven.
    fn set_oracle(&mut self, oracle: Arc<dyn Oracle>);

    /// Drops the tree and the history of moves, so that the next search starts afresh.
    fn clear(&mut self);

    /// Starts a search of the position reached. PUCT reuses its tree if the game has only moved on.
    fn begin(&mut self, history: &AnyHistory, plan: Plan, random: &mut Xoshiro256PlusPlus);

    /// Keeps a search that has just begun to some of the legal moves. None means all.
    fn restrict_root(&mut self, moves: &[MoveCode]);

    /// The simulations finished since [`AnySearch::begin`].
    fn simulations(&self) -> u32;

    /// The move to play, or `None` if there is no legal one. Asking again gives the same answer.
    fn decision(&self) -> Option<Decision>;

    /// The training target: every legal move with its improved probability.
    ///
    /// It is the share of visits for PUCT and softmax(logits + σ) for Gumbel. A move known to lose gets
    /// nothing unless all do, and in a proven position only the moves that keep the result get any.
    fn improved_policy(&self) -> Vec<(MoveCode, f32)>;

    /// The line of play that the search expects, starting with its best move.
    fn principal_variation(&self) -> Vec<MoveCode>;

    /// Up to `count` other root moves that were tried, the most visited first, each with the line that it leads to.
    fn alternatives(&self, count: usize) -> Vec<(Decision, Vec<MoveCode>)>;

    /// Each root move's prior, visits and value.
    fn root_statistics(&self) -> RootStatistics;
}

impl<G: Game> Search<G> {
    fn results(&self) -> Results<'_, G::Move> {
        Results {
            tree: &self.tree,
            selector: &self.selector,
            code_of: |legal| Some(MoveCode::of::<G>(legal)),
        }
    }
}

impl<G: Game> AnySearch for Search<G> {
    fn set_oracle(&mut self, oracle: Arc<dyn Oracle>) {
        self.oracle = Some(oracle);
    }

    fn clear(&mut self) {
        self.tree.clear();
        if let Some(move_history) = &mut self.move_history {
            move_history.clear();
        }
    }

    fn begin(&mut self, history: &AnyHistory, plan: Plan, random: &mut Xoshiro256PlusPlus) {
        self.start(history.typed(), plan, random);
    }

    fn restrict_root(&mut self, moves: &[MoveCode]) {
        if !moves.is_empty() {
            self.tree.clear();
            self.search_moves = moves.iter().map(|code| code.in_position(&self.position)).collect();
        }
    }

    fn simulations(&self) -> u32 {
        self.simulations
    }

    fn decision(&self) -> Option<Decision> {
        self.results().decision()
    }

    fn improved_policy(&self) -> Vec<(MoveCode, f32)> {
        self.results().improved_policy()
    }

    fn principal_variation(&self) -> Vec<MoveCode> {
        self.results().line_from(ROOT)
    }

    fn alternatives(&self, count: usize) -> Vec<(Decision, Vec<MoveCode>)> {
        self.results().alternatives(count)
    }

    fn root_statistics(&self) -> RootStatistics {
        self.results().statistics()
    }
}
