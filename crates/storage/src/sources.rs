//! The games of some runs and files of records, one after another.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use vibria_rules::{Record, Rules};

use crate::records::records_of_file;
use crate::run::{RunFolder, Shard};
use crate::{Faults, FileError, InFile};

enum Part {
    Shard(PathBuf),
    Records(PathBuf),
}

/// Where some games are kept. No more than one iteration of a run, or one game of a file, is in memory at a time.
pub struct Sources {
    rules: &'static Rules,
    /// Each with its length.
    parts: Vec<(Part, u64)>,
}

struct CountingReader<'a> {
    file: File,
    bytes: &'a Cell<u64>,
}

impl Read for CountingReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.bytes.set(self.bytes.get() + count as u64);
        Ok(count)
    }
}

impl Sources {
    /// Each path is a run folder or a file of records.
    pub fn open(rules: &'static Rules, paths: &[PathBuf]) -> Result<Self, FileError> {
        let length = |path: &Path| path.metadata().map(|metadata| metadata.len());
        let mut parts = Vec::new();
        for path in paths {
            if !path.is_dir() {
                parts.push((Part::Records(path.clone()), length(path).in_file(path)?));
                continue;
            }
            for shard in RunFolder::new(path).shards_of(rules)? {
                let bytes = length(&shard).unwrap_or(0);
                parts.push((Part::Shard(shard), bytes));
            }
        }
        Ok(Self { rules, parts })
    }

    /// The length of all their files.
    pub fn bytes(&self) -> u64 {
        self.parts.iter().map(|part| part.1).sum()
    }

    /// Gives `visit` each game, with the bytes read so far. Says what could not be read.
    pub fn for_each(&self, visit: &mut dyn FnMut(Record, u64)) -> Result<Faults, FileError> {
        let mut faults = Faults::default();
        let bytes = Cell::new(0);
        for (part, length) in &self.parts {
            match part {
                Part::Records(path) => {
                    let file = CountingReader { file: File::open(path).in_file(path)?, bytes: &bytes };
                    for (_, record) in
                        records_of_file(self.rules, path, file)?.filter_map(|read| faults.sift(read))
                    {
                        visit(record, bytes.get());
                    }
                }
                // A run that is still going may prune a shard before its turn comes.
                Part::Shard(path) if !path.exists() => {}
                Part::Shard(path) => {
                    bytes.set(bytes.get() + length);
                    let Some(shard) = faults.sift(Shard::read(path, self.rules.name)) else { continue };
                    for game in &shard.games {
                        if let Some(record) = faults.sift(game.record(self.rules).in_file(path)) {
                            visit(record, bytes.get());
                        }
                    }
                }
            }
        }
        Ok(faults)
    }
}
