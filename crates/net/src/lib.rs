//! The nets in libtorch: their definition, losses and optimiser. It sees encoded batches, never a game.

mod adam;
mod bag;
mod batch;
mod convert;
mod device;
mod error;
mod learner;
mod settings;
mod sparse;
#[cfg(test)]
mod tests;

pub use batch::{Batch, BatchBuilder};
pub use device::{Device, set_threads};
pub use error::NetError;
pub use learner::{Learner, Losses, Outputs};
pub use settings::OptimiserSettings;
