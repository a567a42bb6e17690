//! The run folder: where each file lives, and how it is written.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use vibria_model::{Checkpoint, CheckpointError, Encode};
use vibria_rules::Game;
use vibria_storage::{EnvelopeError, read_within, unfinished};

use crate::error::at;
use crate::shard::Shard;
use crate::{Overrides, TrainError};

const CONFIG: &str = "config.toml";
pub(crate) const METRICS: &str = "metrics.jsonl";
const LOCK: &str = "lock";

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
    pub path: PathBuf,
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

    /// What `latest` was until the last save.
    pub fn previous(&self) -> PathBuf {
        named_checkpoint(&self.path, "previous")
    }

    pub fn candidate(&self, iteration: u64) -> PathBuf {
        named_checkpoint(&self.path, &format!("{iteration:06}"))
    }

    pub fn shard(&self, iteration: u64) -> PathBuf {
        self.path.join(format!("games/{iteration:06}.games"))
    }

    /// Replaces `latest`, and keeps the old one as `previous`.
    pub fn replace_latest(&self, bytes: &[u8]) -> Result<(), TrainError> {
        let latest = self.latest();
        let previous = self.previous();
        if latest.exists() {
            let _ = fs::remove_file(&previous);
            // Some file systems have no links.
            if fs::hard_link(&latest, &previous).is_err() {
                write_atomically(&previous, &at(&latest, fs::read(&latest))?)?;
            }
        }
        write_atomically(&latest, bytes)
    }

    /// Moves a file into `damaged/`, under a name that is free there, and says so.
    pub fn set_aside(&self, path: &Path, cause: &str) -> Result<String, TrainError> {
        let folder = self.path.join("damaged");
        let name = path.file_name().unwrap_or_default().display();
        let mut names = (1..).map(|number| folder.join(format!("{name}.{number}")));
        let free = names.find(|path| !path.exists()).expect("numbers do not run out");
        at(path, fs::create_dir_all(&folder).and_then(|()| fs::rename(path, &free)))?;
        Ok(format!("{}: {cause}. It is set aside as {}.", path.display(), free.display()))
    }

    /// Deletes what a killed process was in the middle of writing.
    pub fn remove_drafts(&self) {
        let entries =
            ["checkpoints", "games"].into_iter().flat_map(|name| self.path.join(name).read_dir()).flatten();
        for path in entries.flatten().map(|entry| entry.path()).filter(|path| *path == unfinished(path)) {
            let _ = fs::remove_file(path);
        }
    }
}

/// The shards that the run in `folder` has kept, oldest first.
pub(crate) fn shard_paths(folder: &Path) -> Result<Vec<PathBuf>, TrainError> {
    Ok(numbered_shards(folder)?.into_values().collect())
}

pub(crate) fn numbered_shards(folder: &Path) -> Result<BTreeMap<u64, PathBuf>, TrainError> {
    numbered_files(&folder.join("games"), "games")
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
        Shard::from_bytes(&at(path, read_within(path, Shard::MAX_BYTES))?).map_err(|error| match error {
            EnvelopeError::Damaged(_) => TrainError::Damaged { path: path.into(), cause: error.to_string() },
            _ => TrainError::file(path, error),
        })?;
    if shard.game != G::NAME {
        return Err(TrainError::file(path, format!("it holds games of {}, not {}", shard.game, G::NAME)));
    }
    Ok(shard)
}

pub(crate) fn read_checkpoint<G: Encode>(path: &Path) -> Result<Checkpoint, TrainError> {
    Checkpoint::from_bytes::<G>(&at(path, read_within(path, Checkpoint::MAX_BYTES))?).map_err(|error| {
        match error {
            CheckpointError::Damaged(_) => {
                TrainError::Damaged { path: path.into(), cause: error.to_string() }
            }
            _ => TrainError::file(path, error),
        }
    })
}

pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), TrainError> {
    at(path, vibria_storage::write_atomically(path, bytes))
}
