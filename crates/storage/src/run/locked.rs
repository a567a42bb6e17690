//! A run folder in the hands of its trainer, which alone may change it.

use std::fs::{self, File, Metadata, TryLockError};
use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use super::RunFolder;
use crate::write::{head, is_draft};
use crate::{FileError, FileKind, InFile, write_bytes};

const LOCK: &str = "lock";
const IN_USE: &str = "this run is in use by another 'vibria train'";
const CONFIG_HEADING: &str = "# Every setting of this run. The preset configs/cescacs.toml explains them.";
/// Whoever asks whether a run is training holds its lock for far less than this.
const GLANCE: Duration = Duration::from_millis(50);

/// A run folder that no other process is training in.
pub struct LockedRun {
    folder: RunFolder,
    /// The system releases it when the process ends, however that happens.
    lock: File,
    /// Why the lock is not held, on a file system that has none.
    lock_failure: Option<io::Error>,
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
        let refuse =
            |cause| Err(FileError::new(path, format!("{cause}; choose a new or empty folder with --run")));
        if self.config().exists() {
            if self.has_work()? || head(&self.config()).starts_with(CONFIG_HEADING.as_bytes()) {
                return Ok(true);
            }
            return refuse("it holds no run, and one would replace its config.toml, which --config can read");
        }
        if path.exists() {
            for entry in fs::read_dir(path).in_file(path)?.flatten() {
                if !is_incidental(&entry.file_name().to_string_lossy()) && !is_run_draft(&entry.path()) {
                    return refuse("it holds other files and no run");
                }
            }
        }
        Ok(false)
    }

    /// Fails if a trainer has it.
    pub fn check_idle(&self) -> Result<(), FileError> {
        if self.is_training() { Err(FileError::new(self.path(), IN_USE)) } else { Ok(()) }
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
        let run = Self::lock(path)?;
        if run.config().exists() {
            return Err(FileError::new(path, "another 'vibria train' has just made a run here"));
        }
        Ok(run)
    }

    fn lock(path: &Path) -> Result<Self, FileError> {
        let lock = File::options().create(true).append(true).open(path.join(LOCK)).in_file(path)?;
        let second_try = |_| {
            thread::sleep(GLANCE);
            lock.try_lock()
        };
        let lock_failure = match lock.try_lock().or_else(second_try) {
            Ok(()) => None,
            Err(TryLockError::WouldBlock) => return Err(FileError::new(path, IN_USE)),
            Err(TryLockError::Error(error)) => Some(error),
        };
        Ok(Self { folder: RunFolder::new(path), lock, lock_failure })
    }

    /// A warning for the user, if nothing keeps a second trainer out.
    pub fn lock_warning(&self) -> Option<String> {
        let error = self.lock_failure.as_ref()?;
        Some(format!(
            "{} cannot be locked ({error}), so take care to start no other trainer there.",
            self.path().display()
        ))
    }

    /// Writing on under the old name would split the run in two.
    fn check_in_place(&self) -> Result<(), FileError> {
        let held = self.lock.metadata().in_file(self.path())?;
        if fs::metadata(self.path().join(LOCK)).is_ok_and(|named| is_same_file(&held, &named)) {
            return Ok(());
        }
        let cause =
            "this run was moved, or its lock deleted, while it trained; it resumes from wherever it now is";
        Err(FileError::new(self.path(), cause))
    }

    /// Writes one of the run's files.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), FileError> {
        self.check_in_place()?;
        write_bytes(path, FileKind::Run, bytes).or_else(|error| self.check_in_place().and(Err(error)))
    }

    /// Stores the settings. If a user has written comments among the old ones, those are kept, and it says where.
    pub fn write_config(&self, settings: &str) -> Result<Option<String>, FileError> {
        let old = fs::read(self.config()).unwrap_or_default();
        let old = String::from_utf8_lossy(&old).replace(CONFIG_HEADING, "");
        let mut notice = None;
        if old.matches('#').count() > settings.matches('#').count() {
            notice = Some(self.keep_copy(&self.config())?);
        }
        self.write(&self.config(), format!("{CONFIG_HEADING}\n{settings}").as_bytes())?;
        Ok(notice)
    }

    /// Copies a file that is about to be replaced, and that the run could not make again, into `replaced/`. It says so.
    pub fn keep_copy(&self, path: &Path) -> Result<String, FileError> {
        let copy = self.free_name("replaced", path);
        self.write(&copy, &fs::read(path).in_file(path)?)?;
        Ok(format!("{} was not as the run left it. It is kept as {}.", path.display(), copy.display()))
    }

    fn free_name(&self, folder: &str, path: &Path) -> PathBuf {
        let name = path.file_name().unwrap_or_default().display();
        let mut names = (1..).map(|number| self.path().join(folder).join(format!("{name}.{number}")));
        names.find(|path| !path.exists()).expect("numbers do not run out")
    }

    /// Replaces `latest`, and keeps the old one as `previous`.
    pub fn replace_latest(&self, bytes: &[u8]) -> Result<(), FileError> {
        self.check_in_place()?;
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
        let free = self.free_name("damaged", &damaged.path);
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

/// What a fresh volume, a file manager or a job's own log puts in a folder that is otherwise empty.
fn is_incidental(name: &str) -> bool {
    name.starts_with('.')
        || [LOCK, "lost+found", "Thumbs.db", "desktop.ini"].contains(&name)
        || [".log", ".out", ".err"].iter().any(|ending| name.ends_with(ending))
}

/// Another command may be writing a file of its own into the folder.
fn is_run_draft(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_ours = match name.split('.').collect::<Vec<_>>()[..] {
        ["config", "toml", ..] | ["best" | "latest" | "previous", "safetensors", ..] => true,
        [number, "safetensors" | "games", ..] => number.parse::<u64>().is_ok(),
        _ => false,
    };
    is_ours && is_draft(path)
}

#[cfg(unix)]
fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

#[cfg(not(unix))]
fn is_same_file(_: &Metadata, _: &Metadata) -> bool {
    true
}
