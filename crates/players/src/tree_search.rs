//! Tree searches joined to their evaluators, behind traits that hide the game's type.

use std::sync::Arc;

use vibria_mcts::{AnySearch, Evaluator, Gathered, Leaf, Rollouts, Search, SearchSettings, SearchThread};
use vibria_model::{Encode, Encoding, InlineNet, PlaneEncoder};

use crate::evaluator::NetEvaluator;
use crate::{Answer, Questions};

/// Few enough to watch a clock by, and enough that asking it costs nothing.
const SIMULATIONS_PER_STEP: u32 = 8;
/// Fewer take less time than starting a thread.
const MIN_PARALLEL_SIMULATIONS: u32 = 32;

/// A tree search that gets its own evaluations.
pub trait TreeSearch: Send {
    /// The search, to begin and to read the results of.
    fn tree(&mut self) -> &mut dyn AnySearch;

    /// Runs a few simulations, and says whether the plan calls for more. After one step there is a move to play.
    fn step(&mut self) -> bool;

    /// Whether it may ask the rules about positions below the root.
    fn uses_rules(&self) -> bool {
        true
    }

    /// As a step, but a search on several threads may go on until `should_stop`, or until it has made `simulations`.
    fn long_step(&mut self, _simulations: u32, _should_stop: &dyn Fn() -> bool) -> bool {
        self.step()
    }
}

/// A tree search whose caller gets its leaves evaluated. The leaves that are out go by numbers from 0.
pub trait BatchedSearch: Send {
    /// The search, to begin and to read the results of.
    fn tree(&mut self) -> &mut dyn AnySearch;

    /// [`Search::gather`]. A leaf gets this number, and is added to `questions`.
    fn gather(&mut self, leaf: usize, questions: &mut Questions) -> Gathered;

    /// [`Search::apply`].
    fn apply(&mut self, leaf: usize, answer: Answer<'_>);
}

/// What evaluates the leaves of an inline search.
pub enum LeafEvaluator {
    /// A net, on this many threads.
    Net(Arc<dyn InlineNet>, usize),
    /// Random games, which follow from this seed.
    Rollouts(u64),
}

pub(crate) struct Inline<G: Encode> {
    search: Search<G>,
    threads: Vec<SearchThread<G>>,
}

impl<G: Encode> Inline<G> {
    pub fn new(settings: SearchSettings, evaluator: LeafEvaluator) -> Self {
        let thread = |evaluator: Box<dyn Evaluator<G>>| SearchThread::new(&settings, evaluator);
        let threads = match evaluator {
            LeafEvaluator::Net(net, threads) => {
                (0..threads).map(|_| thread(Box::new(NetEvaluator::new(Arc::clone(&net))))).collect()
            }
            LeafEvaluator::Rollouts(seed) => vec![thread(Box::new(Rollouts::new(seed)))],
        };
        Self { search: Search::new(settings), threads }
    }
}

impl<G: Encode> TreeSearch for Inline<G> {
    fn tree(&mut self) -> &mut dyn AnySearch {
        &mut self.search
    }

    fn step(&mut self) -> bool {
        self.search.simulate(self.threads[0].evaluator(), SIMULATIONS_PER_STEP)
    }

    fn long_step(&mut self, simulations: u32, should_stop: &dyn Fn() -> bool) -> bool {
        let made = self.search.simulations();
        let count = simulations.saturating_sub(made);
        if cfg!(target_family = "wasm")
            || self.threads.len() == 1
            || made == 0
            || count < MIN_PARALLEL_SIMULATIONS
        {
            return self.step();
        }
        self.search.simulate_in_parallel(&mut self.threads, count, should_stop)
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

    fn gather(&mut self, leaf: usize, questions: &mut Questions) -> Gathered {
        if self.leaves.len() <= leaf {
            self.leaves.resize_with(leaf + 1, Leaf::default);
        }
        let leaf = &mut self.leaves[leaf];
        let gathered = self.search.gather(leaf);
        if gathered == Gathered::Leaf {
            questions.positions.push(self.encoder, leaf.position(), leaf.moves());
        }
        gathered
    }

    fn apply(&mut self, leaf: usize, answer: Answer<'_>) {
        self.search.apply(&self.leaves[leaf], answer.wdl, answer.logits);
    }
}
