//! The commands `save` and `load`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, bail};
use vibria_rules::{Record, Rules, Side};
use vibria_storage::{RecordFile, read_records};

use super::GameSession;
use crate::commands::todays_record;

impl GameSession {
    pub(super) fn save(&mut self, path: &Path) -> io::Result<()> {
        let names = Side::BOTH.map(|side| if side == self.human { "?" } else { &self.engine_name });
        let mut record = self.record.clone();
        if record.tags.is_empty() {
            record.tags = todays_record(record.history.rules().start(), "vibria play", names).tags;
        }
        match RecordFile::open(path).and_then(|mut file| file.add(&record)) {
            Ok(()) => writeln!(self.output, "Saved as the last game of {}.", path.display()),
            Err(error) => writeln!(self.output, "{error}"),
        }
    }

    /// `argument` is a file's name, and perhaps a game's number.
    pub(super) fn load(&mut self, argument: &str) -> io::Result<()> {
        let mut path = Path::new(argument);
        let mut number = None;
        if !path.exists()
            && let Some((name, last_word)) = argument.rsplit_once(' ')
            && let Ok(parsed) = last_word.parse()
        {
            path = Path::new(name.trim());
            number = Some(parsed);
        }
        match load(self.record.history.rules(), path, number) {
            Ok(record) => self.record = record,
            Err(error) => return writeln!(self.output, "{error}"),
        }
        self.human = self.record.history.side_to_move();
        self.viewpoint = self.human;
        writeln!(self.output, "You play {}.", self.side_name(self.human))?;
        self.answer_and_draw()
    }
}

/// The game with this number, counted from 1, or else the file's last.
pub(super) fn load(rules: &'static Rules, path: &Path, number: Option<usize>) -> Result<Record> {
    let mut last = None;
    let mut count = 0;
    for record in read_records(rules, path)?.take(number.unwrap_or(usize::MAX)) {
        last = Some(record);
        count += 1;
    }
    match last {
        Some(record) if number.is_none_or(|number| number == count) => Ok(record?.1),
        _ => bail!("{}: it holds no game {}", path.display(), number.unwrap_or(1)),
    }
}
