//! Which of a run's old files are deleted. `docs/formats.md` states the policy.

use std::fs;
use std::path::Path;

use crate::TrainError;
use crate::error::at;
use crate::folder::{candidate_paths, numbered_shards};

/// Deletes the oldest shards beyond `kept_bytes`, but none from `first_needed` on.
pub(crate) fn prune_shards(run: &Path, first_needed: u64, kept_bytes: u64) -> Result<(), TrainError> {
    let mut total = 0;
    for (iteration, path) in numbered_shards(run)?.into_iter().rev() {
        total += at(&path, fs::metadata(&path))?.len();
        if total > kept_bytes && iteration < first_needed {
            at(&path, fs::remove_file(&path))?;
        }
    }
    Ok(())
}

/// Thins the numbered checkpoints to `kept`.
pub(crate) fn prune_checkpoints(run: &Path, best: u64, kept: usize) -> Result<(), TrainError> {
    let mut paths = candidate_paths(run)?;
    while paths.len() > kept
        && let Some(path) =
            least_missed(paths.keys().copied().collect(), best).and_then(|number| paths.remove(&number))
    {
        at(&path, fs::remove_file(&path))?;
    }
    Ok(())
}

/// The iteration whose neighbours are closest together. It is never the first, the last or the best.
fn least_missed(iterations: Vec<u64>, best: u64) -> Option<u64> {
    let triples = iterations.windows(3).filter(|triple| triple[1] != best);
    triples.min_by_key(|triple| triple[2] - triple[0]).map(|triple| triple[1])
}
