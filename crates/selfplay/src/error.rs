use std::io;
use std::path::{Path, PathBuf};

use vibria_model::EvaluationError;
use vibria_net::NetError;
use vibria_relay::RelayError;

use crate::SettingsError;

/// Why a run could not start, or had to stop.
#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    /// A setting is wrong.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// A file or folder cannot be used.
    #[error("{}: {cause}", path.display())]
    File {
        /// Which.
        path: PathBuf,
        /// Why not.
        cause: String,
    },
    /// A checkpoint or a file of games is not as it was written.
    #[error("{}: {cause}", path.display())]
    Damaged {
        /// Which.
        path: PathBuf,
        /// How that shows.
        cause: String,
    },
    /// The NATS server cannot be used.
    #[error(transparent)]
    Relay(#[from] RelayError),
    /// The loss or the weights are no longer sane numbers.
    #[error(
        "training diverged: {0}. The run's last good checkpoint is kept; try a lower optimiser.learning_rate"
    )]
    Diverged(String),
    /// A device has no room for a batch.
    #[error(
        "device {device} ran out of memory. The run's last checkpoint is kept; go on with a lower {setting}"
    )]
    OutOfMemory {
        /// Which.
        device: String,
        /// The setting that sizes the batch.
        setting: &'static str,
    },
    /// The teacher's net cannot be used.
    #[error("cannot load the teacher: {0}")]
    Teacher(String),
    /// A worker thread failed.
    #[error("a worker failed: {0}. The run's last checkpoint is kept")]
    Worker(String),
}

impl TrainError {
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }

    pub(crate) fn device(error: EvaluationError, setting: &'static str) -> Self {
        match error {
            EvaluationError::OutOfMemory(device) => Self::OutOfMemory { device, setting },
            EvaluationError::NotFinite => Self::Diverged(error.to_string()),
            error => Self::Worker(error.to_string()),
        }
    }
}

impl From<NetError> for TrainError {
    fn from(error: NetError) -> Self {
        match error {
            NetError::Diverged(cause) => Self::Diverged(cause),
            NetError::Device(error) => Self::device(error, "training.batch_size"),
            error => Self::Worker(error.to_string()),
        }
    }
}

/// Names the file in the error of an operation on it.
pub(crate) fn at<T>(path: &Path, result: io::Result<T>) -> Result<T, TrainError> {
    result.map_err(|error| TrainError::file(path, error))
}
