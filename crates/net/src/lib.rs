//! The nets in libtorch: their definition, losses and optimiser. It sees encoded batches, never a game.

mod adam;
mod architecture;
mod bags;
mod batch;
mod convert;
mod cuda;
mod device;
mod error;
mod execution;
mod learner;
mod libtorch;
mod loss;
mod muzero;
mod nnue;
mod parameters;
mod precision;
mod resnet;
mod rows;
mod settings;
mod sparse;
#[cfg(test)]
mod testing;

pub use architecture::to_device;
pub use batch::{Batch, Targets, UnrolledStep};
pub use device::{Device, Devices};
pub use error::NetError;
pub use execution::set_threads;
pub use learner::{Learner, Outputs};
pub use libtorch::{Libtorch, NoGpu};
pub use loss::Losses;
pub use precision::Precision;
pub use settings::OptimiserSettings;
