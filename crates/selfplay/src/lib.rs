//! The training loop: self-play, replay, learning and the gate, and the run folder that holds them.
//!
//! [`train`] is the way in. It reports through [`Event`]s and never writes to a terminal.

mod bench;
mod error;
mod folder;
mod gate;
mod metrics;
mod play;
mod replay;
mod run;
mod seeds;
mod settings;
mod shard;
mod state;
mod tensorboard;
mod trainer;

pub use bench::{Rates, bench};
pub use error::TrainError;
pub use folder::{best_checkpoint, stored_game};
pub use gate::Verdict;
pub use metrics::{Event, GateMetrics, IterationMetrics, RatingMetrics, Stage, Start};
pub use run::{Summary, TrainOptions, train};
pub use settings::{Overrides, SettingsError};
pub use vibria_net::{Device, NetError};
