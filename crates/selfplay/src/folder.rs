//! The run folder: where each file lives, and how it is written.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use vibria_model::{Checkpoint, Encode};
use vibria_rules::Game;

use crate::error::at;
use crate::shard::Shard;
use crate::{Overrides, TrainError};

const CONFIG: &str = "config.toml";
pub(crate) const METRICS: &str = "metrics.jsonl";
const LOCK: &str = "lock";
/// Ends the name of a file that is still being written.
const UNFINISHED: &str = "partial";

/// The best checkpoint of the run in `folder`.
pub(crate) fn best_checkpoint(folder: &Path) -> PathBuf {
    named_checkpoint(folder, "best")
}

pub(crate) fn named_checkpoint(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("checkpoints/{name}.safetensors"))
}

/// The game of the run in `folder`, if there is one.
pub fn stored_game(folder: &Path) -> Option<String> {
    let mut stored = Overrides::default();
    stored.add_file(&folder.join(CONFIG)).ok()?;
    stored.game().map(String::from)
}

/// A run folder that no other process is training in.
pub(crate) struct RunFolder {
    path: PathBuf,
    /// The system releases it when the process ends, however that happens.
    _lock: File,
}

impl RunFolder {
    /// Takes the run in `path`. Gives none if there is no run yet and one could be made there.
    pub fn open(path: &Path) -> Result<Option<Self>, TrainError> {
        if path.join(CONFIG).exists() {
            return Self::lock(path).map(Some);
        }
        if path.exists() {
            let is_ours = |name: &Path| name == Path::new(LOCK) || name == unfinished(Path::new(CONFIG));
            if !at(path, fs::read_dir(path))?.flatten().all(|entry| is_ours(entry.file_name().as_ref())) {
                let cause = "it holds other files and no run; choose a new or empty folder with --run";
                return Err(TrainError::file(path, cause));
            }
        }
        Ok(None)
    }

    pub fn create(path: &Path) -> Result<Self, TrainError> {
        at(path, fs::create_dir_all(path))?;
        Self::lock(path)
    }

    fn lock(path: &Path) -> Result<Self, TrainError> {
        let lock = at(path, File::options().create(true).append(true).open(path.join(LOCK)))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.into(), _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                Err(TrainError::file(path, "this run is in use by another 'vibria train'"))
            }
            Err(TryLockError::Error(error)) => {
                Err(TrainError::file(path, format!("it cannot be locked: {error}")))
            }
        }
    }

    pub fn config(&self) -> PathBuf {
        self.path.join(CONFIG)
    }

    pub fn metrics(&self) -> PathBuf {
        self.path.join(METRICS)
    }

    pub fn tensorboard(&self) -> PathBuf {
        self.path.join("tensorboard")
    }

    pub fn best(&self) -> PathBuf {
        best_checkpoint(&self.path)
    }

    pub fn latest(&self) -> PathBuf {
        named_checkpoint(&self.path, "latest")
    }

    pub fn candidate(&self, iteration: u64) -> PathBuf {
        named_checkpoint(&self.path, &format!("{iteration:06}"))
    }

    pub fn shard(&self, iteration: u64) -> PathBuf {
        self.path.join(format!("games/{iteration:06}.games"))
    }

    /// Deletes the oldest shards beyond `kept_bytes`, counting back from `newest`, except the `needed` newest.
    pub fn prune_shards(&self, newest: u64, needed: u64, kept_bytes: u64) -> Result<(), TrainError> {
        let mut total = 0;
        for iteration in (1..=newest).rev() {
            let path = self.shard(iteration);
            let Ok(file) = fs::metadata(&path) else { break };
            total += file.len();
            if total > kept_bytes && newest - iteration >= needed {
                at(&path, fs::remove_file(&path))?;
            }
        }
        Ok(())
    }

    pub fn read_shard<G: Encode>(&self, iteration: u64) -> Result<Shard, TrainError> {
        read_shard::<G>(&self.shard(iteration))
    }
}

/// The shards that the run in `folder` has kept, oldest first.
pub(crate) fn shard_paths(folder: &Path) -> Result<Vec<PathBuf>, TrainError> {
    Ok(numbered_files(&folder.join("games"), "games")?.into_values().collect())
}

/// Its numbered checkpoints, by iteration.
pub(crate) fn candidate_paths(folder: &Path) -> Result<BTreeMap<u64, PathBuf>, TrainError> {
    numbered_files(&folder.join("checkpoints"), "safetensors")
}

fn numbered_files(folder: &Path, extension: &str) -> Result<BTreeMap<u64, PathBuf>, TrainError> {
    let entries = if folder.exists() { Some(at(folder, fs::read_dir(folder))?) } else { None };
    let paths = entries.into_iter().flatten().flatten().map(|entry| entry.path());
    let wanted = paths.filter(|path| path.extension().is_some_and(|found| found == extension));
    Ok(wanted.filter_map(|path| Some((path.file_stem()?.to_str()?.parse().ok()?, path))).collect())
}

pub(crate) fn read_shard<G: Game>(path: &Path) -> Result<Shard, TrainError> {
    let shard =
        Shard::from_bytes(&at(path, fs::read(path))?).map_err(|cause| TrainError::file(path, cause))?;
    if shard.game != G::NAME {
        return Err(TrainError::file(path, format!("it holds games of {}, not {}", shard.game, G::NAME)));
    }
    Ok(shard)
}

pub(crate) fn read_checkpoint<G: Encode>(path: &Path) -> Result<Checkpoint, TrainError> {
    Checkpoint::from_bytes::<G>(&at(path, fs::read(path))?).map_err(|error| TrainError::file(path, error))
}

/// Replaces a file, so that after a crash at any moment it is whole: either the old one or the new.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), TrainError> {
    let (folder, draft) = (path.parent().unwrap_or(Path::new(".")), unfinished(path));
    let write = || {
        fs::create_dir_all(folder)?;
        let mut file = File::create(&draft)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&draft, path)?;
        File::open(folder)?.sync_all()
    };
    at(path, write())
}

fn unfinished(path: &Path) -> PathBuf {
    path.with_extension(UNFINISHED)
}
