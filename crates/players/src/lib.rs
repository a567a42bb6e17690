//! Everything that can choose a move, the text that names it, and the [`Loader`] that makes one from the other.
//!
//! This is also where the hot code is compiled for each game. Other crates see only a [`GameHandle`].
//!
//! ```
//! use vibria_players::{Loader, PlayerSpec, SearchRequest, built_in_game};
//!
//! let game = built_in_game("connect4")?;
//! let spec: PlayerSpec = "net,nodes=100".parse()?;
//! let mut player = Loader::of_files(None).player(game, &spec)?.player(1);
//!
//! let history = game.rules().parse("121212")?;
//! let result = player.search(&history, &SearchRequest::new(spec.limits));
//! assert_eq!(history.line_in_coordinates(&result.pv), ["1"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alphabeta;
mod batched;
mod cache;
mod error;
mod eval;
mod evaluator;
mod factory;
mod games;
mod leaf_batch;
mod limits;
mod lines;
mod loader;
mod lookup;
mod mates;
mod model_search;
mod opinion;
#[cfg(unix)]
mod outside;
mod player;
mod random;
mod setting;
mod slipping;
mod spec;
mod strongest;
mod tree_player;
mod tree_search;
mod varied;

pub use cache::EvaluationCache;
pub use error::PlayerError;
pub use eval::Eval;
pub use factory::PlayerFactory;
pub use games::{AnyGame, BUILT_IN_GAMES, GameHandle, Playable, built_in_game, find_game, game_handle};
pub use leaf_batch::{Answer, LeafBatch, Questions};
pub use limits::{Clock, Limits, UCI_CLOCK_WORDS};
pub use loader::{Loader, NetPlacement, ToDevice};
pub use mates::{Goal, MateSearch};
pub use opinion::Opinion;
pub use player::{Forfeit, Player, SearchRequest, SearchResult};
pub use setting::parse_clock;
pub use spec::{OutsideEngine, PlayerKind, PlayerSpec};
pub use strongest::strongest_player;
pub use tree_search::{BatchedSearch, LeafEvaluator, TreeSearch};
