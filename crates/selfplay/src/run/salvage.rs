//! Reading a run's files when some may be damaged. Nothing on disk changes until the repairs are made.

use std::fs;
use std::path::{Path, PathBuf};

use vibria_model::Checkpoint;
use vibria_players::GameHandle;
use vibria_storage::run::{LockedRun, Shard};
use vibria_storage::{FileError, InFile, read_checkpoint};

pub(super) struct Salvage {
    pub game: GameHandle,
    pub damaged: Vec<FileError>,
    /// Old and new paths, in an order in which none overwrites another.
    pub renames: Vec<(PathBuf, PathBuf)>,
}

impl Salvage {
    pub fn new(game: GameHandle) -> Self {
        Self { game, damaged: Vec::new(), renames: Vec::new() }
    }

    /// None if the file is missing or damaged. One of another game or a later version is still an error.
    pub fn checkpoint(&mut self, path: &Path) -> Result<Option<Checkpoint>, FileError> {
        let encodings = self.game.encodings();
        self.read(path, || read_checkpoint(path, &encodings))
    }

    /// The same for a shard.
    pub fn shard(&mut self, path: &Path) -> Result<Option<Shard>, FileError> {
        let name = self.game.name();
        self.read(path, || Shard::read(path, name))
    }

    fn read<T>(
        &mut self,
        path: &Path,
        read: impl FnOnce() -> Result<T, FileError>,
    ) -> Result<Option<T>, FileError> {
        if !path.exists() || self.damaged.iter().any(|known| known.path == path) {
            return Ok(None);
        }
        match read() {
            Err(error) if error.is_damaged => {
                self.damaged.push(error);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// Sets the damaged files aside, and gives a sentence about each.
    pub fn repair(&mut self, folder: &LockedRun) -> Result<Vec<String>, FileError> {
        let mut notices = Vec::new();
        for damaged in self.damaged.drain(..) {
            notices.push(folder.set_aside(&damaged)?);
        }
        for (old, new) in self.renames.drain(..) {
            fs::rename(&old, new).in_file(&old)?;
        }
        Ok(notices)
    }
}
