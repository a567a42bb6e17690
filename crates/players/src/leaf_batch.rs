use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use vibria_mcts::Leaf;
use vibria_model::{BatchEvaluator, EvaluationError, GridBatch, Pending, Planes};
use vibria_rules::Wdl;

use crate::EvaluationCache;

/// Leaves on their way to a residual net and back. They are encoded by the thread that adds them.
#[derive(Default)]
pub struct LeafBatch {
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

    /// Adds a leaf, unless the cache has its chances and logits; then it gives those.
    pub fn add<'c, G: Planes>(
        &mut self,
        leaf: &Leaf<G>,
        cache: &'c EvaluationCache,
    ) -> Option<(Wdl, &'c [f32])> {
        let key = FixedState::default().hash_one(self.inputs.push(leaf.position(), leaf.moves()));
        let known = cache.get(key, leaf.moves().len());
        match known {
            Some(_) => self.inputs.pop(),
            None => self.keys.push(key),
        }
        known
    }

    /// Hands the leaves to the net, however few they are.
    pub fn submit(&mut self, net: &dyn BatchEvaluator) -> Result<(), EvaluationError> {
        self.pending = (!self.is_empty()).then(|| net.submit(&self.inputs)).transpose()?;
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

    /// Gives `apply` each submitted leaf's place in the batch, chances and logits, and empties the batch.
    pub fn collect(
        &mut self,
        cache: &mut EvaluationCache,
        mut apply: impl FnMut(usize, Wdl, &[f32]),
    ) -> Result<(), EvaluationError> {
        let Some(pending) = self.pending.take() else { return Ok(()) };
        let evaluations = pending()?;
        let mut first = 0;
        for (index, (chances, &count)) in evaluations.chances().zip(self.inputs.move_counts()).enumerate() {
            let logits = &evaluations.logits()[first..first + count];
            cache.insert(self.keys[index], chances, logits);
            apply(index, chances, logits);
            first += count;
        }
        self.inputs.clear();
        self.keys.clear();
        Ok(())
    }
}
