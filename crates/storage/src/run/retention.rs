//! Which of a run's old files are deleted. `docs/formats.md` states the policy.

use std::fs;

use super::LockedRun;
use crate::{FileError, InFile};

impl LockedRun {
    /// Deletes the oldest shards beyond `kept_bytes`, but none from `first_needed` on.
    pub fn prune_shards(&self, first_needed: u64, kept_bytes: u64) -> Result<(), FileError> {
        let mut total = 0;
        for (iteration, path) in self.shards()?.into_iter().rev() {
            total += fs::metadata(&path).in_file(&path)?.len();
            if total > kept_bytes && iteration < first_needed {
                fs::remove_file(&path).in_file(&path)?;
            }
        }
        Ok(())
    }

    /// Thins the numbered checkpoints to `kept`.
    pub fn prune_checkpoints(&self, best: u64, kept: usize) -> Result<(), FileError> {
        let mut candidates: Vec<_> = self.candidates()?.into_iter().collect();
        while candidates.len() > kept {
            let iteration = |index: usize| candidates[index].0;
            // The one whose neighbours are closest goes, but never the first, the last or the best.
            let inner = (1..candidates.len() - 1).filter(|&index| iteration(index) != best);
            let Some(index) = inner.min_by_key(|&index| iteration(index + 1) - iteration(index - 1)) else {
                break;
            };
            let (_, path) = candidates.remove(index);
            fs::remove_file(&path).in_file(&path)?;
        }
        Ok(())
    }
}
