//! The training loop: self-play, replay, learning and the gate, and the run folder that holds them.
//!
//! [`train`] is the way in. It reports through [`Event`]s and never writes to a terminal.

mod bench;
mod checkup;
mod engine;
mod error;
mod export;
mod folder;
#[doc(hidden)]
pub mod fuzzing;
mod gate;
mod metrics;
mod play;
mod remote;
mod replay;
mod retention;
mod run;
mod seeds;
mod settings;
mod shard;
mod shipped;
mod speed;
mod state;
mod tensorboard;
mod trainer;
mod watch;

pub use bench::{BenchOptions, IntakeRates, Rates, bench, bench_intake};
pub use checkup::{Checkup, Comparison, check_device};
pub use engine::LocalLoader;
pub use error::TrainError;
pub use export::{StoredCheckpoint, stored_checkpoints, stored_records};
pub use folder::stored_game;
pub use gate::Verdict;
pub use metrics::{Event, GateMetrics, IterationMetrics, RatingMetrics, Stage, Start};
pub use remote::{Worker, WorkerEvent, WorkerOptions};
pub use run::{Summary, TrainOptions, train};
pub use settings::{Overrides, Preset, SettingsError};
pub use speed::{BatchingSpeed, Bottleneck, Speed};
pub use vibria_net::{Device, Devices, Libtorch, NetError, Precision};
pub use vibria_relay::{Address, RelayError};
pub use watch::{MetricsTail, RunReader};
