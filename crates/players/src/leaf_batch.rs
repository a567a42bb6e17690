use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use vibria_mcts::Gathered;
use vibria_model::{
    BatchedNet, EvaluationError, Evaluations, GridBatch, Imagined, MoveAddress, Pending, Steps,
};
use vibria_rules::Wdl;

use crate::{BatchedSearch, EvaluationCache};

/// What searches ask of a batched net.
#[derive(Default)]
pub struct Questions {
    /// Real positions.
    pub positions: GridBatch,
    /// Moves from hidden states, for a net with dynamics.
    pub steps: Steps,
}

/// What the net says of one leaf.
#[derive(Clone, Copy)]
pub struct Answer<'a> {
    /// The chances of the side to move.
    pub wdl: Wdl,
    /// One for each legal move of a real position, or for each proposed move.
    pub logits: &'a [f32],
    /// Empty unless the net has dynamics.
    pub state: &'a [f32],
    /// The moves that the net expects after a step.
    pub proposed: &'a [MoveAddress],
}

/// Leaves on their way to a batched net and back. They are encoded by the thread that adds them.
#[derive(Default)]
pub struct LeafBatch {
    /// How many leaves the cache has answered instead.
    pub cache_hits: u64,
    questions: Questions,
    /// For each real position, its leaf's number and its key in the cache.
    position_leaves: Vec<(usize, u64)>,
    step_leaves: Vec<usize>,
    pending: Option<Pending>,
    imagined: Vec<Imagined>,
}

impl LeafBatch {
    /// The leaves added and not yet collected.
    pub fn len(&self) -> usize {
        self.position_leaves.len() + self.step_leaves.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Starts a simulation of `search`, and adds its leaf under this number. A leaf that the cache has is
    /// applied at once, and counts as terminal.
    pub fn gather(
        &mut self,
        search: &mut dyn BatchedSearch,
        leaf: usize,
        cache: &EvaluationCache,
    ) -> Gathered {
        let gathered = search.gather(leaf, &mut self.questions);
        if gathered != Gathered::Leaf {
            return gathered;
        }
        if self.questions.steps.moves.len() > self.step_leaves.len() {
            self.step_leaves.push(self.len());
            return Gathered::Leaf;
        }
        let (planes, moves) = self.questions.positions.last();
        let key = FixedState::default().hash_one((planes, moves));
        let Some((wdl, logits)) = cache.get(key, moves.len()) else {
            self.position_leaves.push((self.len(), key));
            return Gathered::Leaf;
        };
        search.apply(leaf, Answer { wdl, logits, state: &[], proposed: &[] });
        self.questions.positions.pop();
        self.cache_hits += 1;
        Gathered::Terminal
    }

    /// Hands the leaves to the net, however few they are.
    pub fn submit(&mut self, net: &dyn BatchedNet) -> Result<(), EvaluationError> {
        if !self.position_leaves.is_empty() {
            self.pending = Some(net.submit(&self.questions.positions)?);
        }
        if !self.step_leaves.is_empty() {
            let dynamics = net.dynamics().expect("only a net with dynamics is asked about steps");
            self.imagined = dynamics.imagine(&self.questions.steps)?;
        }
        Ok(())
    }

    /// Waits for the net, if it has this batch.
    pub fn wait(&mut self) -> Result<(), EvaluationError> {
        if let Some(pending) = self.pending.take() {
            let evaluations = pending()?;
            self.pending = Some(Box::new(|| Ok(evaluations)));
        }
        Ok(())
    }

    /// Gives `apply` each submitted leaf's index in the batch and its answer, and empties the batch.
    pub fn collect(
        &mut self,
        cache: Option<&mut EvaluationCache>,
        mut apply: impl FnMut(usize, Answer<'_>),
    ) -> Result<(), EvaluationError> {
        if let Some(pending) = self.pending.take() {
            self.collect_positions(&pending()?, cache, &mut apply);
        }
        for (index, imagined) in self.step_leaves.drain(..).zip(self.imagined.drain(..)) {
            let Imagined { wdl, logits, state, moves } = &imagined;
            apply(index, Answer { wdl: *wdl, logits, state, proposed: moves });
        }
        self.questions.steps.clear();
        Ok(())
    }

    fn collect_positions(
        &mut self,
        evaluations: &Evaluations,
        mut cache: Option<&mut EvaluationCache>,
        apply: &mut impl FnMut(usize, Answer<'_>),
    ) {
        let mut first = 0;
        for (position, wdl) in evaluations.wdls().enumerate() {
            let (index, key) = self.position_leaves[position];
            let logits = &evaluations.logits()[first..][..self.questions.positions.move_counts()[position]];
            let state = evaluations.state(position);
            // The cache has no room for hidden states.
            if let Some(cache) = cache.as_mut().filter(|_| state.is_empty()) {
                cache.insert(key, wdl, logits);
            }
            apply(index, Answer { wdl, logits, state, proposed: &[] });
            first += logits.len();
        }
        self.questions.positions.clear();
        self.position_leaves.clear();
    }
}
