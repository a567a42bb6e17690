//! Measuring strength: matches on paired openings, their statistics, and the alpha-beta ladder.
//!
//! ```
//! use vibria_arena::{Gauntlet, Rung};
//! use vibria_players::{Limits, PlayerFactory, built_in_game};
//!
//! let game = built_in_game("connect4")?;
//! let engine = PlayerFactory::alphabeta(game, Limits::nodes(1000));
//! let five_openings = Gauntlet::new(game, 5, 1, 1);
//! let tally = five_openings.tally(&engine, &Rung::BOTTOM.player(game), &|| false);
//! assert_eq!(tally.wins, 10);
//! # Ok::<(), vibria_players::PlayerError>(())
//! ```

mod adjudication;
mod clock;
mod cross_table;
mod distinct;
mod equal_time;
mod fit;
mod game;
mod gauntlet;
mod ladder;
mod openings;
mod piece_values;
mod rating;
mod rung;
mod scale;
mod score;
mod sprt;
mod tree_fit;

pub use adjudication::Adjudicator;
pub use clock::{MOVE_OVERHEAD, search_in_time, search_with_timer};
pub use cross_table::CrossTable;
pub use distinct::DistinctCount;
pub use equal_time::EqualTime;
pub use fit::inverse;
pub use game::{GameResult, fingerprint};
pub use gauntlet::{Gauntlet, Pair};
pub use ladder::{Entrant, Ladder};
pub use openings::{OPENING_PLIES, level_openings};
pub use piece_values::{MaterialFit, PieceValue};
pub use rating::Ratings;
pub use rung::Rung;
pub use scale::Scale;
pub use score::{Elo, MatchScore, ScoreWithError, Scores, Tally};
pub use sprt::{Hypothesis, Sprt};
