//! Endgame tables. All but the entry points work on a game's [`Chessmen`], and so are compiled only once.

mod build;
mod entry;
mod gait;
mod layout;
mod material;
mod men;
mod retrograde;
mod shelf;
mod statistics;
mod table;

use std::marker::PhantomData;
use std::path::Path;

use vibria_rules::chessmen::Chessmen;
use vibria_rules::{Game, Oracle, Outcome, Value};

pub use self::build::{BuildOptions, Stage, build_table};
use self::shelf::Shelf;
pub use self::statistics::{SideStatistics, Statistics};
use crate::TableError;

/// Every game with tables is drawn after this many plies with no capture or pawn move.
const FIFTY_MOVES: u32 = 100;

/// The tables of one game.
pub struct Tablebase<G> {
    shelf: Shelf,
    game: PhantomData<fn(&G)>,
}

impl<G: Game> Tablebase<G> {
    /// Reads and checks all the tables that `folder` holds for this game. There must be one.
    pub fn open(folder: &Path) -> Result<Self, TableError> {
        let mut shelf = Shelf::new(G::NAME, chessmen::<G>()?, folder);
        shelf.read_all().map(|()| Self { shelf, game: PhantomData })
    }
}

impl<G: Game> Oracle<G> for Tablebase<G> {
    fn outcome(&self, position: &G) -> Option<Outcome> {
        let mut outcome = self.shelf.entry(&position.placement()?)?.outcome(self.shelf.chessmen.stalemate)?;
        outcome.is_sure = outcome.value == Value::DRAW
            || position.reversible_plies() + outcome.plies as usize <= FIFTY_MOVES as usize;
        Some(outcome)
    }
}

fn chessmen<G: Game>() -> Result<Chessmen, TableError> {
    let refusal = || format!("{} has no endgame tables; only the chess games have", G::NAME);
    G::chessmen().ok_or_else(|| TableError::NoSuchTable(refusal()))
}
