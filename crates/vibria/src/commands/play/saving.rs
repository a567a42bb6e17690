//! The commands `save` and `load`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use vibria_arena::read_records;
use vibria_rules::{Game, History, Record, Side};

use super::Sitting;
use crate::records::{self, RecordFile};

impl<G: Game> Sitting<G> {
    pub(super) fn save(&mut self, path: &Path) -> io::Result<()> {
        let names = Side::BOTH.map(|side| if side == self.human { "?" } else { &self.engine_name });
        let mut record = self.record.clone();
        if record.tags.is_empty() {
            record.tags = records::of_today(History::<G>::default(), "vibria play", names).tags;
        }
        match RecordFile::open(path).and_then(|mut file| file.add(&record)) {
            Ok(()) => writeln!(self.output, "Saved as the last game of {}.", path.display()),
            Err(error) => writeln!(self.output, "{error}"),
        }
    }

    /// `argument` is a file's name, and perhaps a game's number.
    pub(super) fn load(&mut self, argument: &str) -> io::Result<()> {
        let numbered = argument
            .rsplit_once(' ')
            .and_then(|(name, number)| Some((name.trim(), Some(number.parse().ok()?))));
        let (name, number) = numbered.filter(|_| !Path::new(argument).exists()).unwrap_or((argument, None));
        match load(Path::new(name), number) {
            Ok(record) => self.record = record,
            Err(error) => return writeln!(self.output, "{error}"),
        }
        self.human = self.record.history.position().side_to_move();
        self.viewpoint = self.human;
        writeln!(self.output, "You play {}.", G::SIDE_NAMES[self.human])?;
        self.answer_and_draw()
    }
}

/// The game with this number, counted from 1, or else the file's last.
pub(super) fn load<G: Game>(path: &Path, number: Option<usize>) -> Result<Record<G>> {
    let mut last = None;
    let mut count = 0;
    for record in read_records(path)?.take(number.unwrap_or(usize::MAX)) {
        last = Some(record?.1);
        count = count + 1;
    }
    let missing = || format!("{}: it holds no game {}", path.display(), number.unwrap_or(1));
    last.filter(|_| number.is_none_or(|number| number == count)).with_context(missing)
}
