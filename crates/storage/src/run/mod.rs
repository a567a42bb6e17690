//! A run's folder and the files in it.

mod folder;
mod games;
mod gate_metrics;
mod locked;
mod metrics;
mod metrics_file;
mod packing;
mod retention;
mod shard;
mod watch;

pub use self::folder::RunFolder;
pub use self::games::{PROBABILITY_ONE, StoredGame, StoredTurn, StoredWdl, spread_policy};
pub use self::gate_metrics::{GateMetrics, Rating, Standing, Verdict};
pub use self::locked::LockedRun;
pub use self::metrics::{BatchingSpeed, Bottleneck, IterationMetrics, MetricsLine, Speed};
pub use self::metrics_file::{MetricsLog, MetricsTail};
pub use self::shard::Shard;
pub use self::watch::RunWatcher;
