use vibria_model::EvaluationError;

/// Why a net cannot be trained.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NetError {
    /// The text names no device.
    #[error("unknown device '{0}': use auto, cpu, cuda, cuda:N, or a list such as cuda:0,cuda:1")]
    UnknownDevice(String),
    /// The device is not there.
    #[error("device '{name}' is not available: {cause}")]
    MissingDevice {
        /// What was asked for.
        name: String,
        /// Why it cannot be had.
        cause: String,
    },
    /// The machine has a card, and training on the CPU instead would hide that.
    #[error(
        "this machine's NVIDIA GPU cannot be used: {0}. To do without it, choose the device cpu (--device cpu)"
    )]
    UnusableCard(String),
    /// The text names no precision.
    #[error("unknown precision '{0}': use auto, f32, bf16 or f16")]
    UnknownPrecision(String),
    /// The loss or the weights are no longer sane numbers.
    #[error("training diverged: {0}")]
    Diverged(String),
    /// The device could not do the work.
    #[error(transparent)]
    Device(#[from] EvaluationError),
    /// The stored optimiser does not belong to the net.
    #[error("the optimiser's tensor '{0}' is missing or has the wrong shape")]
    MismatchedOptimiser(String),
}
