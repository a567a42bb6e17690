use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use vibria_model::{Checkpoint, CheckpointError, Encodings};

use crate::run::RunFolder;
use crate::{FileError, InFile};

/// A file's bytes, unless there are more than `max_bytes`.
pub fn read_within(path: &Path, max_bytes: u64) -> Result<Vec<u8>, FileError> {
    let too_long = || FileError::new(path, format!("it is longer than the limit of {} GiB", max_bytes >> 30));
    let file = File::open(path).in_file(path)?;
    let length = file.metadata().in_file(path)?.len();
    if length > max_bytes {
        return Err(too_long());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize).in_file(path)?;
    // A pipe has no length to look at.
    if file.take(max_bytes + 1).read_to_end(&mut bytes).in_file(path)? as u64 > max_bytes {
        return Err(too_long());
    }
    Ok(bytes)
}

/// The checkpoint that a user means by a path: that file, or the best net of that run folder.
pub fn net_file(path: &Path) -> PathBuf {
    if path.is_dir() { RunFolder::new(path).best() } else { path.into() }
}

/// The name of the game that a checkpoint or a run folder is of.
pub fn game_of_net(path: &Path) -> Result<String, FileError> {
    if path.is_dir() {
        return RunFolder::new(path).game();
    }
    Checkpoint::game_of(&read_within(path, Checkpoint::MAX_BYTES)?).in_file(path)
}

/// Reads a checkpoint of the game that has these encodings.
pub fn read_checkpoint(path: &Path, encodings: &Encodings) -> Result<Checkpoint, FileError> {
    Checkpoint::from_bytes(&read_within(path, Checkpoint::MAX_BYTES)?, encodings).map_err(|error| FileError {
        is_damaged: matches!(error, CheckpointError::Damaged(_)),
        ..FileError::new(path, error)
    })
}
