//! Hexagonal chess: one implementation, told by a table which variant it is playing.
//!
//! Every variant lives on the 169 hexes of the largest board. A smaller board is the middle of it, so all
//! share one geometry.

mod algebraic;
mod attacks;
mod castling;
mod cell;
mod cell_set;
mod cescacs;
mod chessmen;
mod ctl;
mod fen;
mod game;
mod geometry;
mod grand;
mod legal;
mod lines;
mod moves;
mod pawns;
mod pdtl;
mod piece;
mod position;
mod rows;
mod small;
mod special;
mod validate;
mod variant;

pub use cell::Cell;
pub use cell_set::CellSet;
pub use cescacs::{Cescacs, CescacsRules};
pub use grand::{GrandCescacs, GrandCescacsRules};
pub use moves::Move;
pub use piece::{Kind, Piece};
pub use position::Position;
pub use small::{Glinski, GlinskiRules, McCooey, McCooeyRules, MiniHexchess, MiniHexchessRules};
pub use variant::Variant;
