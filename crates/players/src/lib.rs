//! Everything that can choose a move, and the text that names it.
//!
//! This crate reads no files and no clock: callers hand it bytes and a signal to stop.
//!
//! ```
//! use vibria_players::{Contender, PlayerSpec, Turn};
//! use vibria_rules::{Connect4, Game, History};
//!
//! let spec: PlayerSpec = "alphabeta,depth=4".parse()?;
//! let mut player = Contender::<Connect4>::load(&spec, &|_: &str| Err("no files".into()))?.player(1);
//! let thought = player.think(&History::parse("121212")?, Turn::new(spec.limits));
//! assert_eq!(thought.best().map(Connect4::move_text), Some("1".into()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batched;
mod cache;
mod classical;
mod contender;
mod error;
mod games;
mod guided;
mod hybrid;
mod leaf_batch;
mod loader;
mod net;
mod player;
mod random;
mod setting;
mod spec;
mod tree;

pub use cache::EvaluationCache;
pub use contender::Contender;
pub use error::PlayerError;
pub use games::{GameName, GameTask, Playable};
pub use guided::Guides;
pub use leaf_batch::LeafBatch;
pub use loader::{Loader, Net};
pub use net::NetEvaluator;
pub use player::{Assessment, Clock, Forfeit, Limits, Player, Thought, Turn};
pub use setting::parse_clock;
pub use spec::{OutsideEngine, PlayerKind, PlayerSpec};
