use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use vibria_export::{samples_of_run, write_npz};
use vibria_model::InputKind;
use vibria_players::GameHandle;
use vibria_storage::run::RunFolder;
use vibria_storage::{Faults, FileKind, InFile, check_writable, has_extension, write_file, write_records};

use crate::arguments::whole_number;
use crate::failure::bad_usage;
use crate::{Program, terminal};

#[derive(Args)]
pub struct ExportGames {
    /// The run folder
    run: PathBuf,
    /// A new file: records, or NumPy's arrays if its name ends in .npz
    file: PathBuf,
    /// For .npz: only this many of the newest games
    #[arg(long, value_name = "N", value_parser = whole_number::<usize>(1..=usize::MAX))]
    last: Option<usize>,
}

impl ExportGames {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let run = RunFolder::new(&self.run);
        let game = program.game(&run.game()?)?;
        let (written, faults) = if has_extension(&self.file, "npz") {
            self.write_arrays(game)?
        } else if self.last.is_some() {
            return Err(bad_usage("--last is for a .npz file; records hold all the games"));
        } else {
            self.write_records(game, &run)?
        };
        if let Some(notice) = faults.notice() {
            writeln!(terminal::stderr(), "{notice}")?;
        }
        Ok(writeln!(terminal::stderr(), "Wrote {written} to {}.", self.file.display())?)
    }

    fn write_arrays(&self, game: GameHandle) -> Result<(String, Faults)> {
        check_writable(&self.file, FileKind::Arrays)?;
        let samples = samples_of_run(game, &self.run, game.encodings().newest(InputKind::Planes), self.last)?;
        write_file(&self.file, FileKind::Arrays, |output| {
            write_npz(&samples.arrays, output).in_file(&self.file)
        })?;
        Ok((format!("{} positions of {} games", samples.positions, samples.games), samples.faults))
    }

    fn write_records(&self, game: GameHandle, run: &RunFolder) -> Result<(String, Faults)> {
        let mut faults = Faults::default();
        let mut records = run.records(game.rules())?;
        let Some(first) = records.find_map(|record| faults.sift(record)) else {
            faults.first()?;
            anyhow::bail!("{}: this run has no stored games yet", self.run.display());
        };
        let others = records.filter_map(|record| faults.sift(record));
        let count = write_records(&self.file, [first].into_iter().chain(others))?;
        Ok((format!("{count} games"), faults))
    }
}
