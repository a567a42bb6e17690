mod build;
mod openings;
mod show;

use anyhow::Result;
use clap::Subcommand;

use crate::Program;

#[derive(Subcommand)]
pub enum Book {
    /// Count the first moves of runs' games or of records
    Build(build::Build),
    /// List a position's moves, with their games and scores
    Show(show::Show),
    /// Write level, distinct openings, for eval --openings and gate.openings
    Openings(openings::Openings),
}

impl Book {
    pub(super) fn run(self, program: Program) -> Result<()> {
        match self {
            Self::Build(command) => command.run(program),
            Self::Show(command) => command.run(program),
            Self::Openings(command) => command.run(program),
        }
    }
}
