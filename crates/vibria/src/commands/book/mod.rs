mod build;
mod openings;
mod show;

use anyhow::Result;
use clap::Subcommand;

use crate::games::Games;

#[derive(Subcommand)]
pub(crate) enum Book {
    /// Count the first moves of runs' games or of records
    Build(build::Build),
    /// List a position's moves, with their games and scores
    Show(show::Show),
    /// Write level, distinct openings, for eval --openings and gate.openings
    Openings(openings::Openings),
}

impl Book {
    pub fn run<Offered: Games>(self) -> Result<()> {
        match self {
            Self::Build(command) => Offered::run(Some(command.game.clone()), command),
            Self::Show(command) => Offered::run(Some(command.game.clone()), command),
            Self::Openings(command) => Offered::run(Some(command.game.clone()), command),
        }
    }
}
