//! How a run's folder is kept small. `docs/formats.md` states the policy.

use std::fs;
use std::path::{Path, PathBuf};

use super::{LockedRun, Shard};
use crate::{FileError, InFile, read_within};

impl LockedRun {
    /// Drops the policies of the oldest shards beyond `kept_bytes`, but of none from `first_needed` on.
    pub fn drop_old_policies(&self, first_needed: u64, kept_bytes: u64) -> Result<(), FileError> {
        let mut due = Vec::new();
        for path in self.old_shards(first_needed, kept_bytes)? {
            if Shard::lacks_policies(&read_within(&path, Shard::MAX_BYTES)?) {
                break;
            }
            due.push(path);
        }
        // The oldest goes first, so that the search above can stop at one that is done.
        for path in due.iter().rev() {
            // A damaged shard is left for whoever reads it to report.
            if let Ok(bytes) = Shard::without_policies(&read_within(path, Shard::MAX_BYTES)?) {
                self.write(path, &bytes)?;
            }
        }
        Ok(())
    }

    /// Deletes those shards altogether.
    pub fn delete_old_shards(&self, first_needed: u64, kept_bytes: u64) -> Result<(), FileError> {
        for path in self.old_shards(first_needed, kept_bytes)? {
            fs::remove_file(&path).in_file(&path)?;
        }
        Ok(())
    }

    /// The newest first.
    fn old_shards(&self, first_needed: u64, kept_bytes: u64) -> Result<Vec<PathBuf>, FileError> {
        let mut total = 0;
        let mut old = Vec::new();
        for (iteration, path) in self.shards()?.into_iter().rev() {
            if total <= kept_bytes {
                total += fs::metadata(&path).in_file(&path)?.len();
            }
            if total > kept_bytes && iteration < first_needed {
                old.push(path);
            }
        }
        Ok(old)
    }

    /// Thins the numbered checkpoints to `kept`. `is_own` says whether the run wrote a file at that iteration.
    pub fn prune_checkpoints(
        &self,
        best: u64,
        kept: usize,
        is_own: &dyn Fn(u64, &Path) -> bool,
    ) -> Result<(), FileError> {
        let mut candidates: Vec<_> = self.candidates()?.into_iter().collect();
        while candidates.len() > kept {
            let iteration = |index: usize| candidates[index].0;
            // The one whose neighbours are closest goes, but never the first, the last or the best.
            let inner = (1..candidates.len() - 1).filter(|&index| iteration(index) != best);
            let Some(index) = inner.min_by_key(|&index| iteration(index + 1) - iteration(index - 1)) else {
                break;
            };
            let (iteration, path) = candidates.remove(index);
            if is_own(iteration, &path) {
                fs::remove_file(&path).in_file(&path)?;
            }
        }
        Ok(())
    }
}
