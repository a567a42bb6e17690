//! Files of game records.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, anyhow, bail};
use vibria_rules::{Game, History, Record, RecordStyle, Records};

/// The records of a file, each with the line on which it ends. They are read as they are asked for.
/// A file with none gives an error in their place.
pub(crate) fn read<G: Game>(path: &Path) -> Result<impl Iterator<Item = Result<(usize, Record<G>)>>> {
    let file = File::open(path).map_err(|error| at(path, error))?;
    let mut records = Records::new(file).map_err(|error| at(path, error.cause))?;
    let mut if_empty = Some(at(path, "it holds no game or position"));
    Ok(std::iter::from_fn(move || {
        let (next, if_empty) = (records.next(), if_empty.take());
        let Some(record) = next else { return if_empty.map(Err) };
        Some(
            record
                .map(|record| (records.line(), record))
                .map_err(|error| anyhow!("{}, {error}", path.display())),
        )
    }))
}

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
        let (output, position) = (&mut self.output, record.history.to_string());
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
    let (mut file, mut last) = (File::open(path)?, [0]);
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last).map(|()| last == *b"\n")
}
