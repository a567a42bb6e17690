use std::io;
use std::path::{Path, PathBuf};

use vibria_net::NetError;

use crate::SettingsError;

/// Why a run could not start, or had to stop.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    /// A setting is wrong.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// A file or folder cannot be used.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// Which.
        path: PathBuf,
        /// Why not.
        cause: String,
    },
    /// The loss or the weights are no longer sane numbers.
    #[error("{0}. The run's last good checkpoint is kept; try a lower optimiser.learning_rate")]
    Diverged(#[from] NetError),
    /// A worker thread failed.
    #[error("a worker failed: {0}. The run's last checkpoint is kept")]
    Worker(String),
}

impl TrainError {
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }
}

/// Names the file in the error of an operation on it.
pub(crate) fn at<T>(path: &Path, result: io::Result<T>) -> Result<T, TrainError> {
    result.map_err(|error| TrainError::file(path, error))
}
