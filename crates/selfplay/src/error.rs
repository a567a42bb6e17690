use vibria_model::EvaluationError;
use vibria_net::{Device, NetError};
use vibria_players::PlayerError;
use vibria_storage::FileError;

use crate::machine::Comparison;
use crate::relay::RelayError;
use crate::settings::SettingsError;

/// Why a run could not start, or had to stop.
#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    /// A setting is wrong.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// A file or folder cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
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
    /// The settings ask for more memory than the process can have.
    #[error("these settings need about {needed} MB of memory, and {at_hand} MB are at hand; lower {setting}")]
    TooLarge {
        /// In megabytes.
        needed: u64,
        /// In megabytes.
        at_hand: u64,
        /// The setting that asks for the most.
        setting: &'static str,
    },
    /// A GPU does not compute what the CPU does.
    #[error(
        "{device} gives wrong results: its {} differs from the CPU's by {:.1e}, and rounding explains only {}. Try \
         --set net.precision=f32, or --device cpu; --skip-check goes on regardless",
        failed.name, failed.difference, failed.tolerance
    )]
    WrongResults {
        /// Which.
        device: Device,
        /// The first computation that went wrong.
        failed: Comparison,
    },
    /// The net to start from cannot be used.
    #[error(transparent)]
    Init(#[from] PlayerError),
    /// The teacher's net cannot be used.
    #[error("cannot load the teacher: {0}")]
    Teacher(FileError),
    /// A worker thread failed.
    #[error("a worker failed: {0}. The run's last checkpoint is kept")]
    Worker(String),
}

impl TrainError {
    /// A net's failure while it was evaluating a search's leaves.
    pub fn in_selfplay(error: EvaluationError) -> Self {
        Self::device(error, "batching.batch_size")
    }

    fn device(error: EvaluationError, setting: &'static str) -> Self {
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
