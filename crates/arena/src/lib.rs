//! Measuring strength: matches on paired openings, their statistics, the alpha-beta ladder, and protocols.

mod adjudication;
mod clock;
mod codingame;
mod cross_table;
mod fit;
mod game;
mod gauntlet;
mod ladder;
mod loading;
mod openings;
mod rating;
mod score;
mod sprt;
mod uci;

pub use adjudication::Umpire;
pub use clock::think;
pub use codingame::serve_codingame;
pub use cross_table::CrossTable;
pub use game::GameResult;
pub use gauntlet::{Gauntlet, Pair};
pub use ladder::Rung;
pub use loading::{load_contender, read_openings, read_records};
pub use openings::level_openings;
pub use rating::{Entrant, Matchup, Rating, Ratings};
pub use score::{Elo, Scores, Tally};
pub use sprt::{Hypothesis, Sprt};
pub use uci::serve_uci;
