//! The orchestrator: actors play games, a replay buffer holds them, the trainer learns, and the gate judges.
//!
//! [`train`] is the way in, and [`Worker`] plays for a run on another machine. Both report through events and never
//! write to a terminal. The stages are public too, so that each can be measured alone.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//!
//! use vibria_selfplay::{Event, TrainOptions, train};
//!
//! let folder = tempfile::tempdir()?;
//! let mut options = TrainOptions::new(vibria_players::built_in_game("tictactoe")?, folder.path());
//! options.iterations = Some(2);
//!
//! let mut games = Vec::new();
//! let summary = train(&options, &AtomicBool::new(false), &mut |event| {
//!     if let Event::Iteration(metrics) = event {
//!         games.push(metrics.new_games);
//!     }
//! })?;
//! assert_eq!(summary.games, games[0] + games[1]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod actor;
mod agent;
mod error;
mod events;
mod gate;
pub mod machine;
mod relay;
pub mod remote;
pub mod replay;
mod run;
mod seeds;
pub mod settings;
mod snapshot;
mod speed;
mod state;
mod threads;
mod trainer;

pub use agent::Agent;
pub use error::TrainError;
pub use events::{Event, Stage, Start};
pub use relay::{Address, Letter, RelayError};
pub use remote::{Worker, WorkerEvent, WorkerOptions};
pub use run::{InitialNet, Summary, TrainOptions, dry_run, train};
pub use snapshot::untrained;
pub use speed::Work;
pub use state::Counters;
pub use threads::on_threads;
pub use trainer::{Origin, Trainer};
