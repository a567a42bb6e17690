use std::sync::Arc;

use vibria_mcts::{Gathered, Leaf, Search};
use vibria_model::{BatchEvaluator, EvaluationError, Planes};

use crate::tree::Grower;
use crate::{EvaluationCache, LeafBatch};

const CACHE_MEGABYTES: usize = 32;
/// Leaves chosen blind are worth less, so a batch is at most this share of the simulations before it.
const MAX_BLIND_SHARE: f32 = 1.0 / 3.0;

/// Grows one tree with a residual net, a batch of leaves at a time.
pub(crate) struct BatchedGrower<G: Planes> {
    net: Arc<dyn BatchEvaluator>,
    leaves: Vec<Leaf<G>>,
    batch: LeafBatch,
    cache: EvaluationCache,
}

impl<G: Planes> BatchedGrower<G> {
    pub fn new(net: Arc<dyn BatchEvaluator>, batch_size: usize) -> Self {
        let leaves = vec![Leaf::default(); batch_size];
        let cache = EvaluationCache::new(CACHE_MEGABYTES);
        Self { net, leaves, batch: LeafBatch::default(), cache }
    }

    /// Evaluates one batch, and says whether the search can go on.
    fn step(&mut self, search: &mut Search<G>) -> Result<bool, EvaluationError> {
        let size = (1 + (MAX_BLIND_SHARE * search.simulations() as f32) as usize).min(self.leaves.len());
        // Simulations that need no evaluation are counted too, so that the caller can stop a run of them.
        for _ in 0..4 * size {
            let Some(leaf) = self.leaves[..size].get_mut(self.batch.len()) else { break };
            match search.gather(leaf) {
                Gathered::Leaf => {
                    if let Some((chances, logits)) = self.batch.add(leaf, &self.cache) {
                        search.apply(leaf, chances, logits);
                    }
                }
                Gathered::Known => {}
                Gathered::Blocked => break,
                Gathered::Done => return Ok(false),
            }
        }
        self.batch.submit(&*self.net)?;
        self.batch.collect(&mut self.cache, |index, chances, logits| {
            search.apply(&self.leaves[index], chances, logits)
        })?;
        Ok(true)
    }
}

impl<G: Planes> Grower<G> for BatchedGrower<G> {
    const SIMULATIONS_BETWEEN_POLLS: u32 = 0;

    fn grow(&mut self, search: &mut Search<G>, mut should_stop: impl FnMut(&Search<G>) -> bool) {
        // The net was tried when it was loaded, so a failure now is the device's, and a player cannot go on.
        while self.step(search).unwrap_or_else(|error| panic!("{error}")) && !should_stop(search) {}
    }
}
