//! Reading a run while it trains, for those who must not see beyond its folder.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use vibria_rules::{Game, Record};

use crate::TrainError;
use crate::error::at;
use crate::export::record;
use crate::folder::{METRICS, candidate_paths, named_checkpoint, read_shard, shard_paths};

/// More iterations than this are thinned to every second one.
const MAX_ITERATIONS: usize = 400;

/// A run folder that is only read. A link that leads out of it is not followed.
#[derive(Clone, Debug)]
pub struct RunReader(PathBuf);

/// The lines of `metrics.jsonl` that have been read so far.
#[derive(Debug, Default)]
pub struct MetricsTail {
    /// The last line, and where it starts. If it is no longer there, a resumed run has rewritten the file.
    last_line: (u64, String),
    /// How often the iterations have been thinned.
    halvings: u32,
    iterations: Vec<Value>,
    /// The newest iteration, if thinning leaves it out.
    newest: Option<Value>,
    gates: Vec<Value>,
    idle_time: Option<Duration>,
}

impl RunReader {
    /// A reader of the run in `folder`.
    pub fn new(folder: &Path) -> Result<Self, TrainError> {
        at(folder, folder.canonicalize()).map(Self)
    }

    /// `best`, `latest`, then the numbered checkpoints, newest first.
    pub fn checkpoint_names(&self) -> Result<Vec<String>, TrainError> {
        let numbered = candidate_paths(&self.0)?.into_keys().rev().map(|iteration| format!("{iteration:06}"));
        Ok(["best", "latest"].map(String::from).into_iter().chain(numbered).collect())
    }

    /// The file of one of those checkpoints.
    pub fn checkpoint(&self, name: &str) -> Result<Vec<u8>, TrainError> {
        if !self.checkpoint_names()?.iter().any(|known| known == name) {
            return Err(TrainError::file(&self.0, "it has no checkpoint of that name"));
        }
        let path = self.within(&named_checkpoint(&self.0, name))?;
        at(&path, vibria_storage::read_within(&path, vibria_model::Checkpoint::MAX_BYTES))
    }

    /// Up to `count` games of the newest iteration.
    pub fn newest_records<G: Game>(&self, count: usize) -> Result<Vec<Record<G>>, TrainError> {
        let Some(path) = shard_paths(&self.0)?.pop() else { return Ok(Vec::new()) };
        let games = read_shard::<G>(&self.within(&path)?)?.games;
        games
            .iter()
            .take(count)
            .map(|game| record(game).map_err(|cause| TrainError::file(&path, cause)))
            .collect()
    }

    /// Adds to `tail` the lines that have been written since it was last given.
    pub fn follow_metrics(&self, tail: &mut MetricsTail) -> Result<(), TrainError> {
        let path = self.0.join(METRICS);
        if path.exists() {
            at(&path, File::open(self.within(&path)?).and_then(|file| tail.follow(file)))
        } else {
            Ok(())
        }
    }

    fn within(&self, path: &Path) -> Result<PathBuf, TrainError> {
        let real = at(path, path.canonicalize())?;
        if real.starts_with(&self.0) {
            Ok(real)
        } else {
            Err(TrainError::file(path, "it leads out of the run"))
        }
    }
}

impl MetricsTail {
    /// The iterations' lines, evenly thinned, and always ending with the newest.
    pub fn iterations(&self) -> impl Iterator<Item = &Value> {
        self.iterations.iter().chain(&self.newest)
    }

    /// Every gate's line.
    pub fn gates(&self) -> &[Value] {
        &self.gates
    }

    /// How long ago the file was last written to.
    pub fn idle_time(&self) -> Option<Duration> {
        self.idle_time
    }

    fn follow(&mut self, file: File) -> std::io::Result<()> {
        let idle_time = file.metadata()?.modified()?.elapsed().unwrap_or_default();
        let mut lines = BufReader::new(file);
        let mut line = String::new();
        lines.seek(SeekFrom::Start(self.last_line.0))?;
        if self.last_line.1.is_empty() || lines.read_line(&mut line).is_err() || line != self.last_line.1 {
            *self = Self::default();
            lines.rewind()?;
        }
        self.idle_time = Some(idle_time);
        loop {
            let mut line = String::new();
            // A line with no end is still being written.
            if lines.read_line(&mut line).is_err() || !line.ends_with('\n') {
                return Ok(());
            }
            self.add(serde_json::from_str(&line).unwrap_or_default());
            self.last_line = (self.last_line.0 + self.last_line.1.len() as u64, line);
        }
    }

    fn add(&mut self, line: Value) {
        let is_kept = |line: &Value, halvings| {
            line["iteration"].as_u64().is_some_and(|number| number.trailing_zeros() >= halvings)
        };
        match line["kind"].as_str() {
            Some("gate") => self.gates.push(line),
            Some("iteration") if is_kept(&line, self.halvings) => {
                self.newest = None;
                self.iterations.push(line);
            }
            Some("iteration") => self.newest = Some(line),
            _ => {}
        }
        if self.iterations.len() > MAX_ITERATIONS {
            self.halvings += 1;
            self.newest = self.iterations.pop();
            self.iterations.retain(|line| is_kept(line, self.halvings));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_file_is_thinned_and_a_rewritten_one_is_read_afresh() {
        let folder = tempfile::tempdir().unwrap();
        let mut tail = MetricsTail::default();
        let mut read = |count: u64, mark: u8| {
            let line =
                |number| format!("{{\"kind\":\"iteration\",\"iteration\":{number},\"mark\":{mark}}}\n");
            std::fs::write(
                folder.path().join(METRICS),
                (1..=count).map(line).collect::<String>() + "{\"kind",
            )
            .unwrap();
            RunReader::new(folder.path()).unwrap().follow_metrics(&mut tail).unwrap();
            assert!(tail.iterations().all(|line| line["mark"] == mark));
            tail.iterations().map(|line| line["iteration"].as_u64().unwrap()).collect::<Vec<_>>()
        };
        assert_eq!(read(3, 0), [1, 2, 3]);
        assert_eq!(read(5, 0), [1, 2, 3, 4, 5]);
        assert_eq!(read(6, 1), [1, 2, 3, 4, 5, 6]);
        assert!(read(1001, 1).into_iter().eq((4..=1000).step_by(4).chain([1001])));
    }
}
