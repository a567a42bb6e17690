//! The nets in libtorch: their definition, losses and optimiser. It sees encoded batches, never a game.

mod adam;
mod batch;
mod convert;
mod device;
mod error;
mod learner;
mod loss;
mod precision;
mod resnet;
mod settings;
mod sparse;
#[cfg(test)]
mod testing;

pub use batch::{Batch, BatchBuilder, Target};
pub use device::{Device, Devices, Libtorch, set_threads};
pub use error::NetError;
pub use learner::{Learner, Outputs};
pub use loss::Losses;
pub use precision::Precision;
pub use resnet::ResnetEvaluator;
pub use settings::OptimiserSettings;
