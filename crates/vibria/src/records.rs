//! Files of game records.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, anyhow, bail, ensure};
use vibria_rules::{Game, History, Record, RecordStyle};

fn at(path: &Path, cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("{}: {cause}", path.display())
}

/// A record of a game that is played today.
pub(crate) fn of_today<G: Game>(history: History<G>, event: &str, [white, black]: [&str; 2]) -> Record<G> {
    let mut record = Record::new(history);
    record.set_date(&humantime::format_rfc3339(SystemTime::now()).to_string()[..10]);
    for (name, value) in [("Event", event), ("White", white), ("Black", black)] {
        record.set_tag(name, value);
    }
    record
}

/// A file that games are added to. One named `.fen` or `.epd` gets only their last positions.
pub(crate) struct RecordFile {
    path: PathBuf,
    output: BufWriter<File>,
    is_empty: bool,
}

impl RecordFile {
    /// A file that holds nothing yet.
    pub fn create(path: &Path) -> Result<Self> {
        let holds_something = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        ensure!(!holds_something, at(path, "it already exists; choose a new file"));
        Self::open(path)
    }

    /// Whatever the file holds is kept.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::options().create(true).append(true).open(path).map_err(|error| at(path, error))?;
        let is_empty = file.metadata().map_err(|error| at(path, error))?.len() == 0;
        let mut start = Vec::new();
        if !is_empty {
            File::open(path)
                .and_then(|file| file.take(16).read_to_end(&mut start))
                .map_err(|error| at(path, error))?;
        }
        if start.contains(&0) {
            bail!(
                "{}: it is UTF-16 or not text, so games cannot be added to it; choose a new file",
                path.display()
            );
        }
        if !is_empty && !ends_with_newline(path).map_err(|error| at(path, error))? {
            writeln!(&file).map_err(|error| at(path, error))?;
        }
        Ok(Self { path: path.into(), output: BufWriter::new(file), is_empty })
    }

    pub fn add<G: Game>(&mut self, record: &Record<G>) -> Result<()> {
        self.write(record).map_err(|error| at(&self.path, error))
    }

    fn write<G: Game>(&mut self, record: &Record<G>) -> io::Result<()> {
        let extension =
            self.path.extension().map(|extension| extension.to_ascii_lowercase()).unwrap_or_default();
        let output = &mut self.output;
        let position = record.history.to_string();
        match position.rsplitn(3, ' ').collect::<Vec<_>>()[..] {
            [number, clock, fields] if extension == "epd" && G::RECORD_STYLE == RecordStyle::StandardPgn => {
                writeln!(output, "{fields} hmvc {clock}; fmvn {number};")?;
            }
            _ if extension == "epd" || extension == "fen" => writeln!(output, "{position}")?,
            _ => write!(output, "{}{record}", if self.is_empty { "" } else { "\n" })?,
        }
        self.is_empty = false;
        output.flush()
    }
}

fn ends_with_newline(path: &Path) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last).map(|()| last == *b"\n")
}
