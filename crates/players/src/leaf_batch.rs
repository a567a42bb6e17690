use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use vibria_mcts::Gathered;
use vibria_model::{BatchedNet, EvaluationError, GridBatch, Pending};
use vibria_rules::Wdl;

use crate::{BatchedSearch, EvaluationCache};

/// Leaves on their way to a batched net and back. They are encoded by the thread that adds them.
#[derive(Default)]
pub struct LeafBatch {
    /// How many leaves the cache has answered instead.
    pub cache_hits: u64,
    inputs: GridBatch,
    keys: Vec<u64>,
    pending: Option<Pending>,
}

impl LeafBatch {
    /// The leaves added and not yet collected.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// Starts a simulation of `search`, and adds its leaf under this number. A leaf that the cache has is
    /// applied at once, and counts as terminal.
    pub fn gather(
        &mut self,
        search: &mut dyn BatchedSearch,
        leaf: usize,
        cache: &EvaluationCache,
    ) -> Gathered {
        let gathered = search.gather(leaf, &mut self.inputs);
        if gathered != Gathered::Leaf {
            return gathered;
        }
        let (planes, moves) = self.inputs.last();
        let key = FixedState::default().hash_one((planes, moves));
        let Some((wdl, logits)) = cache.get(key, moves.len()) else {
            self.keys.push(key);
            return Gathered::Leaf;
        };
        search.apply(leaf, wdl, logits);
        self.inputs.pop();
        self.cache_hits += 1;
        Gathered::Terminal
    }

    /// Hands the leaves to the net, however few they are.
    pub fn submit(&mut self, net: &dyn BatchedNet) -> Result<(), EvaluationError> {
        if !self.is_empty() {
            self.pending = Some(net.submit(&self.inputs)?);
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

    /// Gives `apply` each submitted leaf's index in the batch, value and logits, and empties the batch.
    pub fn collect(
        &mut self,
        mut cache: Option<&mut EvaluationCache>,
        mut apply: impl FnMut(usize, Wdl, &[f32]),
    ) -> Result<(), EvaluationError> {
        let Some(pending) = self.pending.take() else { return Ok(()) };
        let evaluations = pending()?;
        let mut first = 0;
        for (index, (wdl, &count)) in evaluations.wdls().zip(self.inputs.move_counts()).enumerate() {
            let logits = &evaluations.logits()[first..first + count];
            if let Some(cache) = &mut cache {
                cache.insert(self.keys[index], wdl, logits);
            }
            apply(index, wdl, logits);
            first += count;
        }
        self.inputs.clear();
        self.keys.clear();
        Ok(())
    }
}
