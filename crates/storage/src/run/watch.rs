//! Reading a run while it trains, for those who must not see beyond its folder.

use std::fs::File;
use std::path::{Path, PathBuf};

use vibria_model::Checkpoint;
use vibria_rules::{Record, Rules};

use super::{MetricsTail, RunFolder, Shard};
use crate::{FileError, InFile, read_within};

/// A run folder that is only read. A link that leads out of it is not followed.
#[derive(Clone, Debug)]
pub struct RunWatcher(RunFolder);

impl RunWatcher {
    /// A watcher of the run in `folder`.
    pub fn new(folder: &Path) -> Result<Self, FileError> {
        Ok(Self(RunFolder::new(&folder.canonicalize().in_file(folder)?)))
    }

    /// Whether a trainer has it at this moment.
    pub fn is_training(&self) -> bool {
        self.0.is_training()
    }

    /// `best`, `latest`, then the numbered checkpoints, newest first.
    pub fn checkpoint_names(&self) -> Result<Vec<String>, FileError> {
        let mut names = vec!["best".into(), "latest".into()];
        for iteration in self.0.candidates()?.into_keys().rev() {
            names.push(format!("{iteration:06}"));
        }
        Ok(names)
    }

    /// The file of one of those checkpoints.
    pub fn checkpoint(&self, name: &str) -> Result<Vec<u8>, FileError> {
        if !self.checkpoint_names()?.iter().any(|known| known == name) {
            return Err(FileError::new(self.0.path(), "it has no checkpoint of that name"));
        }
        read_within(&self.within(&self.0.checkpoint(name))?, Checkpoint::MAX_BYTES)
    }

    /// Up to `count` games of the newest iteration that can be read.
    pub fn newest_records(&self, rules: &Rules, count: usize) -> Result<Vec<Record>, FileError> {
        for path in self.0.shards()?.values().rev() {
            match Shard::read(&self.within(path)?, rules.name) {
                Ok(shard) => {
                    return Ok(shard.games.iter().flat_map(|game| game.record(rules)).take(count).collect());
                }
                Err(error) if error.is_damaged => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Vec::new())
    }

    /// Adds to `tail` the lines that have been written since it was last given.
    pub fn follow_metrics(&self, tail: &mut MetricsTail) -> Result<(), FileError> {
        let path = self.0.metrics();
        if !path.exists() {
            return Ok(());
        }
        let file = File::open(self.within(&path)?).in_file(&path)?;
        tail.follow(file).in_file(&path)
    }

    fn within(&self, path: &Path) -> Result<PathBuf, FileError> {
        let real = path.canonicalize().in_file(path)?;
        if !real.starts_with(self.0.path()) {
            return Err(FileError::new(path, "it leads out of the run"));
        }
        Ok(real)
    }
}
