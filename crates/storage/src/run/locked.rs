//! A run folder in the hands of its trainer, which alone may change it.

use std::fs::{self, File, TryLockError};
use std::ops::Deref;
use std::path::Path;
use std::thread;
use std::time::Duration;

use super::RunFolder;
use crate::write::is_draft;
use crate::{FileError, FileKind, InFile, write_bytes};

const LOCK: &str = "lock";
/// Whoever asks whether a run is training holds its lock for far less than this.
const GLANCE: Duration = Duration::from_millis(50);

/// A run folder that no other process is training in.
pub struct LockedRun {
    folder: RunFolder,
    /// The system releases it when the process ends, however that happens.
    _lock: File,
}

impl Deref for LockedRun {
    type Target = RunFolder;

    fn deref(&self) -> &RunFolder {
        &self.folder
    }
}

impl RunFolder {
    /// Whether there is a run here. If not, it is an error unless one could be made here.
    pub fn holds_run(&self) -> Result<bool, FileError> {
        let path = self.path();
        if self.config().exists() {
            return Ok(true);
        }
        if path.exists() {
            for entry in fs::read_dir(path).in_file(path)?.flatten() {
                if entry.file_name() != LOCK && !is_run_draft(&entry.path()) {
                    let cause = "it holds other files and no run; choose a new or empty folder with --run";
                    return Err(FileError::new(path, cause));
                }
            }
        }
        Ok(false)
    }

    /// Whether a trainer has it at this moment.
    pub fn is_training(&self) -> bool {
        let Ok(lock) = File::open(self.path().join(LOCK)) else { return false };
        matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock))
    }
}

impl LockedRun {
    /// Takes the run in `path`. Gives none if there is no run yet and one could be made there.
    pub fn open(path: &Path) -> Result<Option<Self>, FileError> {
        if RunFolder::new(path).holds_run()? { Self::lock(path).map(Some) } else { Ok(None) }
    }

    /// Makes the folder for a new run.
    pub fn create(path: &Path) -> Result<Self, FileError> {
        fs::create_dir_all(path).in_file(path)?;
        Self::lock(path)
    }

    fn lock(path: &Path) -> Result<Self, FileError> {
        let lock = File::options().create(true).append(true).open(path.join(LOCK)).in_file(path)?;
        let second_try = |_| {
            thread::sleep(GLANCE);
            lock.try_lock()
        };
        match lock.try_lock().or_else(second_try) {
            Ok(()) => Ok(Self { folder: RunFolder::new(path), _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                Err(FileError::new(path, "this run is in use by another 'vibria train'"))
            }
            Err(TryLockError::Error(error)) => {
                Err(FileError::new(path, format!("it cannot be locked: {error}")))
            }
        }
    }

    /// Writes one of the run's files.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), FileError> {
        write_bytes(path, FileKind::Run, bytes)
    }

    /// Replaces `latest`, and keeps the old one as `previous`.
    pub fn replace_latest(&self, bytes: &[u8]) -> Result<(), FileError> {
        let latest = self.latest();
        let previous = self.previous();
        if latest.exists() {
            let _ = fs::remove_file(&previous);
            // Some file systems have no links.
            if fs::hard_link(&latest, &previous).is_err() {
                self.write(&previous, &fs::read(&latest).in_file(&latest)?)?;
            }
        }
        self.write(&latest, bytes)
    }

    /// Moves a damaged file into `damaged/`, under a name that is free there, and says so.
    pub fn set_aside(&self, damaged: &FileError) -> Result<String, FileError> {
        let folder = self.path().join("damaged");
        let name = damaged.path.file_name().unwrap_or_default().display();
        let mut names = (1..).map(|number| folder.join(format!("{name}.{number}")));
        let free = names.find(|path| !path.exists()).expect("numbers do not run out");
        fs::create_dir_all(&folder).in_file(&folder)?;
        fs::rename(&damaged.path, &free).in_file(&damaged.path)?;
        Ok(format!("{damaged}. It is set aside as {}.", free.display()))
    }

    /// Deletes what a killed trainer was in the middle of writing.
    pub fn remove_drafts(&self) {
        for folder in [self.path().into(), self.checkpoints(), self.games()] {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                if is_run_draft(&entry.path()) {
                    let _ = fs::remove_file(entry.path());
                }
            }
        }
    }
}

/// Another command may be writing a file of its own into the folder.
fn is_run_draft(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.split('.').next().unwrap_or_default();
    let is_ours = ["config", "best", "latest", "previous"].contains(&stem) || stem.parse::<u64>().is_ok();
    is_ours && is_draft(path)
}
