//! Endgame tables. They know a game only by its [`Chessmen`](vibria_rules::chessmen::Chessmen).

mod build;
mod entry;
mod layout;
mod material;
mod piece_moves;
mod pieces;
mod retrograde;
mod statistics;
mod store;
mod table;

use std::path::Path;

use vibria_rules::chessmen::Placement;
use vibria_rules::{Oracle, Outcome, Rules, Value};

pub use self::build::{BuildOptions, Stage, build_table};
pub use self::statistics::{SideStatistics, Statistics};
use self::store::TableStore;
use crate::TableError;

/// Every game with tables is drawn after this many plies with no capture or pawn move.
const FIFTY_MOVES: u32 = 100;

/// The tables of one game.
pub struct Tablebase(TableStore);

impl Tablebase {
    /// Reads and checks all the tables that `folder` holds for this game. There must be one.
    pub fn open(rules: &Rules, folder: &Path) -> Result<Self, TableError> {
        let mut store = TableStore::new(rules, folder)?;
        store.read_all()?;
        Ok(Self(store))
    }
}

impl Oracle for Tablebase {
    fn outcome(&self, placement: &Placement, reversible_plies: usize) -> Option<Outcome> {
        let mut outcome = self.0.entry(placement)?.outcome(self.0.chessmen.stalemate)?;
        let fits_the_clock = reversible_plies + outcome.plies as usize <= FIFTY_MOVES as usize;
        outcome.is_sure = outcome.value == Value::DRAW || fits_the_clock;
        Some(outcome)
    }
}
