//! Tree searches joined to their evaluators, behind traits that hide the game's type.

use std::sync::Arc;

use vibria_mcts::{AnySearch, Evaluator, Gathered, Leaf, Rollouts, Search, SearchSettings};
use vibria_model::{Encode, Encoding, GridBatch, InlineNet, PlaneEncoder};
use vibria_rules::Wdl;

use crate::evaluator::NetEvaluator;

/// Few enough to watch a clock by, and enough that asking it costs nothing.
const SIMULATIONS_PER_STEP: u32 = 8;

/// A tree search that gets its own evaluations.
pub trait TreeSearch: Send {
    /// The search, to begin and to read the results of.
    fn tree(&mut self) -> &mut dyn AnySearch;

    /// Runs a few simulations, and says whether the plan calls for more. After one step there is a move to play.
    fn step(&mut self) -> bool;
}

/// A tree search whose caller gets its leaves evaluated. The leaves that are out go by numbers from 0.
pub trait BatchedSearch: Send {
    /// The search, to begin and to read the results of.
    fn tree(&mut self) -> &mut dyn AnySearch;

    /// [`Search::gather`]. A leaf gets this number, and is added to `batch`.
    fn gather(&mut self, leaf: usize, batch: &mut GridBatch) -> Gathered;

    /// [`Search::apply`].
    fn apply(&mut self, leaf: usize, wdl: Wdl, logits: &[f32]);
}

/// What evaluates the leaves of an inline search.
pub enum LeafEvaluator {
    /// A net.
    Net(Arc<dyn InlineNet>),
    /// Random games, which follow from this seed.
    Rollouts(u64),
}

pub(crate) struct Inline<G: Encode> {
    search: Search<G>,
    evaluator: Box<dyn Evaluator<G>>,
}

impl<G: Encode> Inline<G> {
    pub fn new(settings: SearchSettings, evaluator: LeafEvaluator) -> Self {
        let evaluator: Box<dyn Evaluator<G>> = match evaluator {
            LeafEvaluator::Net(net) => Box::new(NetEvaluator::new(net)),
            LeafEvaluator::Rollouts(seed) => Box::new(Rollouts::new(seed)),
        };
        Self { search: Search::new(settings), evaluator }
    }
}

impl<G: Encode> TreeSearch for Inline<G> {
    fn tree(&mut self) -> &mut dyn AnySearch {
        &mut self.search
    }

    fn step(&mut self) -> bool {
        self.search.simulate(self.evaluator.as_mut(), SIMULATIONS_PER_STEP)
    }
}

pub(crate) struct Batched<G: Encode> {
    search: Search<G>,
    encoder: &'static PlaneEncoder<G>,
    leaves: Vec<Leaf<G>>,
}

impl<G: Encode> Batched<G> {
    pub fn new(settings: SearchSettings, encoding: Encoding) -> Self {
        Self { search: Search::new(settings), encoder: PlaneEncoder::of(encoding), leaves: Vec::new() }
    }
}

impl<G: Encode> BatchedSearch for Batched<G> {
    fn tree(&mut self) -> &mut dyn AnySearch {
        &mut self.search
    }

    fn gather(&mut self, leaf: usize, batch: &mut GridBatch) -> Gathered {
        if self.leaves.len() <= leaf {
            self.leaves.resize_with(leaf + 1, Leaf::default);
        }
        let leaf = &mut self.leaves[leaf];
        let gathered = self.search.gather(leaf);
        if gathered == Gathered::Leaf {
            batch.push(self.encoder, leaf.position(), leaf.moves());
        }
        gathered
    }

    fn apply(&mut self, leaf: usize, wdl: Wdl, logits: &[f32]) {
        self.search.apply(&self.leaves[leaf], wdl, logits);
    }
}
