//! One tree grown with a batched net, many leaves at a time.

use std::sync::Arc;

use vibria_mcts::{AnySearch, Gathered};
use vibria_model::{BatchedNet, EvaluationError};

use crate::{BatchedSearch, EvaluationCache, LeafBatch, TreeSearch};

const CACHE_MEGABYTES: usize = 32;
/// Leaves chosen under virtual loss are worth less, so a batch is at most this share of the simulations before it.
const MAX_BATCH_SHARE: f32 = 1.0 / 3.0;
/// Simulations that need no evaluation do not fill the batch, and the caller must get its turn in a run of them.
const MAX_SIMULATIONS_PER_LEAF: usize = 4;

pub(crate) struct SingleTreeBatches {
    search: Box<dyn BatchedSearch>,
    net: Arc<dyn BatchedNet>,
    max_batch_size: usize,
    batch: LeafBatch,
    cache: EvaluationCache,
}

impl SingleTreeBatches {
    pub fn new(search: Box<dyn BatchedSearch>, net: Arc<dyn BatchedNet>, max_batch_size: usize) -> Self {
        Self {
            search,
            net,
            max_batch_size,
            batch: LeafBatch::default(),
            cache: EvaluationCache::new(CACHE_MEGABYTES),
        }
    }

    /// Says whether the search can go on.
    fn evaluate_batch(&mut self) -> Result<bool, EvaluationError> {
        let simulations = self.search.tree().simulations();
        let size = (1 + (MAX_BATCH_SHARE * simulations as f32) as usize).min(self.max_batch_size);
        for _ in 0..MAX_SIMULATIONS_PER_LEAF * size {
            if self.batch.len() == size {
                break;
            }
            match self.batch.gather(self.search.as_mut(), self.batch.len(), &self.cache) {
                Gathered::Leaf | Gathered::Terminal => {}
                Gathered::Collision => break,
                Gathered::Done => return Ok(false),
            }
        }
        self.batch.submit(&*self.net)?;
        self.batch.collect(Some(&mut self.cache), |leaf, answer| self.search.apply(leaf, answer))?;
        Ok(true)
    }
}

impl TreeSearch for SingleTreeBatches {
    fn tree(&mut self) -> &mut dyn AnySearch {
        self.search.tree()
    }

    fn uses_rules(&self) -> bool {
        self.net.dynamics().is_none()
    }

    fn step(&mut self) -> bool {
        // The net was tried when it was loaded, so a failure now is the device's, and a player cannot go on.
        self.evaluate_batch().unwrap_or_else(|error| panic!("{error}"))
    }
}
