//! Files of game records.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use vibria_rules::{AnyHistory, Record, RecordStyle, Records, Rules};

use crate::write::head;
use crate::{FileError, FileKind, InFile, Lines, write_file};

/// The records of one game in some bytes, in any encoding that [`Lines`] reads.
pub fn records_in<'a>(rules: &'static Rules, source: impl Read + 'a) -> io::Result<Records<'a>> {
    Ok(Records::new(rules, Lines::new(source)?))
}

/// The records of a file, each with the line on which it ends. They are read as they are asked for.
/// A bad game gives an error in its place, and so does a file with none.
pub fn read_records(
    rules: &'static Rules,
    path: &Path,
) -> Result<impl Iterator<Item = Result<(usize, Record), FileError>>, FileError> {
    records_of_file(rules, path, File::open(path).in_file(path)?)
}

/// The same, of a file that is open.
pub(crate) fn records_of_file<'a>(
    rules: &'static Rules,
    path: &'a Path,
    file: impl Read + 'a,
) -> Result<impl Iterator<Item = Result<(usize, Record), FileError>> + 'a, FileError> {
    let mut records = records_in(rules, file).in_file(path)?;
    let mut is_first = true;
    Ok(std::iter::from_fn(move || {
        let was_first = std::mem::take(&mut is_first);
        match records.next() {
            Some(Ok(record)) => Some(Ok((records.line(), record))),
            Some(Err(error)) => Some(Err(FileError::at_line(path, error.line, error.cause))),
            None if was_first => Some(Err(FileError::new(path, "it holds no game or position"))),
            None => None,
        }
    }))
}

/// The first `max_count` games or positions of a file, none of which may be over.
pub fn read_openings(
    rules: &'static Rules,
    path: &Path,
    max_count: usize,
) -> Result<Vec<AnyHistory>, FileError> {
    let mut openings = Vec::new();
    for record in read_records(rules, path)?.take(max_count) {
        let (line, record) = record?;
        if let Some(ending) = record.history.ending() {
            return Err(FileError::at_line(
                path,
                line,
                format!("this opening is a finished game ({})", ending.cause),
            ));
        }
        openings.push(record.history);
    }
    Ok(openings)
}

/// Writes a new file of records, and says how many there were.
pub fn write_records(path: &Path, records: impl Iterator<Item = Record>) -> Result<u64, FileError> {
    let mut count = 0;
    write_file(path, FileKind::Records, |output| {
        for record in records {
            output.write_all(entry(path, &record, count == 0).as_bytes()).in_file(path)?;
            count += 1;
        }
        Ok::<(), FileError>(())
    })?;
    Ok(count)
}

/// A record as a file of this name holds it. One named `.fen` or `.epd` gets only the last position.
fn entry(path: &Path, record: &Record, is_first: bool) -> String {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if extension != "epd" && extension != "fen" {
        return if is_first { record.to_string() } else { format!("\n{record}") };
    }
    let position = record.history.to_string();
    let is_chess_epd = extension == "epd" && record.history.rules().record_style == RecordStyle::StandardPgn;
    match position.rsplitn(3, ' ').collect::<Vec<_>>()[..] {
        [move_number, clock, fields] if is_chess_epd => {
            format!("{fields} hmvc {clock}; fmvn {move_number};\n")
        }
        _ => format!("{position}\n"),
    }
}

/// A file that games are added to as they are played. Whatever it holds is kept.
pub struct RecordFile {
    path: PathBuf,
    file: File,
    is_empty: bool,
    lacks_line_end: bool,
}

impl RecordFile {
    /// Opens the file, or makes it.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        if let Some(misnomer) = FileKind::Records.misnomer(path) {
            return Err(FileError::new(path, misnomer));
        }
        let file = File::options().create(true).append(true).open(path).in_file(path)?;
        let is_empty = file.metadata().in_file(path)?.len() == 0;
        if !is_empty && head(path).contains(&0) {
            let cause = "it is UTF-16 or not text, so games cannot be added to it; choose a new file";
            return Err(FileError::new(path, cause));
        }
        let lacks_line_end = !is_empty && !ends_with_newline(path).in_file(path)?;
        Ok(Self { path: path.into(), file, is_empty, lacks_line_end })
    }

    /// Adds a record, whole or not at all.
    pub fn add(&mut self, record: &Record) -> Result<(), FileError> {
        let mut text = entry(&self.path, record, self.is_empty);
        if self.lacks_line_end {
            text.insert(0, '\n');
        }
        let old_length = self.file.metadata().in_file(&self.path)?.len();
        if let Err(error) = self.file.write_all(text.as_bytes()) {
            // Half a game would make every later one unreadable.
            let _ = self.file.set_len(old_length);
            return Err(FileError::new(&self.path, error));
        }
        self.is_empty = false;
        self.lacks_line_end = false;
        Ok(())
    }
}

fn ends_with_newline(path: &Path) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(last == *b"\n")
}
