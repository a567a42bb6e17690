//! Reading a run's files when some may be damaged. Nothing on disk changes until the repairs are made.

use std::path::{Path, PathBuf};

use vibria_model::{Checkpoint, Encode};
use vibria_rules::Game;

use crate::TrainError;
use crate::folder::{RunFolder, read_checkpoint, read_shard};
use crate::shard::Shard;

#[derive(Default)]
pub(super) struct Salvage {
    damaged: Vec<(PathBuf, String)>,
    /// Old and new paths, in an order in which none overwrites another.
    pub renames: Vec<(PathBuf, PathBuf)>,
}

impl Salvage {
    /// None if the file is missing or damaged. One of another game or a later version is still an error.
    pub fn checkpoint<G: Encode>(&mut self, path: &Path) -> Result<Option<Checkpoint>, TrainError> {
        self.read(path, read_checkpoint::<G>)
    }

    /// The same for a shard.
    pub fn shard<G: Game>(&mut self, path: &Path) -> Result<Option<Shard>, TrainError> {
        self.read(path, read_shard::<G>)
    }

    fn read<T>(
        &mut self,
        path: &Path,
        read: fn(&Path) -> Result<T, TrainError>,
    ) -> Result<Option<T>, TrainError> {
        if !path.exists() || self.damaged.iter().any(|known| known.0 == path) {
            return Ok(None);
        }
        match read(path) {
            Err(TrainError::Damaged { path, cause }) => {
                self.damaged.push((path, cause));
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// The error for a run of which too little is left.
    pub fn first_fault(&self) -> Option<TrainError> {
        self.damaged.first().cloned().map(|(path, cause)| TrainError::Damaged { path, cause })
    }

    /// Sets the damaged files aside, and gives a sentence about each.
    pub fn repair(self, folder: &RunFolder) -> Result<Vec<String>, TrainError> {
        let notices = self
            .damaged
            .iter()
            .map(|(path, cause)| folder.set_aside(path, cause))
            .collect::<Result<_, _>>()?;
        for (old, new) in self.renames.iter() {
            crate::error::at(old, std::fs::rename(old, new))?;
        }
        Ok(notices)
    }
}
