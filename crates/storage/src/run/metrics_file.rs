//! Writing `metrics.jsonl`, and following it from another process.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::{GateMetrics, LockedRun, MetricsLine};
use crate::{FileError, InFile};

/// More iterations than this are thinned to every second one.
const MAX_ITERATIONS: usize = 400;

/// The trainer's end of the file.
pub struct MetricsLog {
    path: PathBuf,
    file: File,
    length: u64,
}

impl MetricsLog {
    /// Opens the file to add to, cut back to the whole lines among its first `length` bytes.
    pub fn open(run: &LockedRun, mut length: u64) -> Result<Self, FileError> {
        let path = run.metrics();
        let file = File::options().create(true).append(true).open(&path).in_file(&path)?;
        if file.metadata().in_file(&path)?.len() < length {
            let last_end = fs::read(&path).in_file(&path)?.iter().rposition(|&byte| byte == b'\n');
            length = last_end.map_or(0, |end| end as u64 + 1);
        }
        file.set_len(length).in_file(&path)?;
        Ok(Self { path, file, length })
    }

    /// The bytes that it holds.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// Adds a line.
    pub fn add(&mut self, line: MetricsLine<'_>) -> Result<(), FileError> {
        let text = serde_json::to_string(&line).expect("plain records serialise") + "\n";
        self.file.write_all(text.as_bytes()).in_file(&self.path)?;
        self.length += text.len() as u64;
        Ok(())
    }

    /// Waits until its lines are on the disk.
    pub fn sync(&self) -> Result<(), FileError> {
        self.file.sync_all().in_file(&self.path)
    }
}

/// The lines of `metrics.jsonl` that have been read so far.
#[derive(Debug, Default)]
pub struct MetricsTail {
    /// The last line, and where it starts. If it is no longer there, a resumed run has rewritten the file.
    last_line: (u64, Vec<u8>),
    /// How often the iterations have been thinned.
    halvings: u32,
    iterations: Vec<Value>,
    /// The newest iteration, if thinning leaves it out.
    newest: Option<Value>,
    gates: Vec<Value>,
    idle_time: Option<Duration>,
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

    /// The gates whose ratings compare with those of the last one.
    pub fn gates_on_last_ladder(&self) -> Vec<GateMetrics> {
        let mut gates: Vec<_> = self.gates.iter().flat_map(GateMetrics::deserialize).collect();
        let version = gates.last().map(|last| last.baseline_version);
        gates.retain(|gate| Some(gate.baseline_version) == version);
        gates
    }

    /// How long ago the file was last written to.
    pub fn idle_time(&self) -> Option<Duration> {
        self.idle_time
    }

    pub(super) fn follow(&mut self, file: File) -> io::Result<()> {
        let idle_time = file.metadata()?.modified()?.elapsed().unwrap_or_default();
        let mut lines = BufReader::new(file);
        let mut line = Vec::new();
        lines.seek(SeekFrom::Start(self.last_line.0))?;
        if self.last_line.1.is_empty()
            || lines.read_until(b'\n', &mut line).is_err()
            || line != self.last_line.1
        {
            *self = Self::default();
            lines.rewind()?;
        }
        self.idle_time = Some(idle_time);
        loop {
            let mut line = Vec::new();
            // A line with no end is still being written.
            if lines.read_until(b'\n', &mut line).is_err() || !line.ends_with(b"\n") {
                return Ok(());
            }
            self.add(serde_json::from_slice(&line).unwrap_or_default());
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
                folder.path().join("metrics.jsonl"),
                (1..=count).map(line).collect::<String>() + "{\"kind",
            )
            .unwrap();
            crate::run::RunWatcher::new(folder.path()).unwrap().follow_metrics(&mut tail).unwrap();
            assert!(tail.iterations().all(|line| line["mark"] == mark));
            tail.iterations().map(|line| line["iteration"].as_u64().unwrap()).collect::<Vec<_>>()
        };
        assert_eq!(read(3, 0), [1, 2, 3]);
        assert_eq!(read(5, 0), [1, 2, 3, 4, 5]);
        assert_eq!(read(6, 1), [1, 2, 3, 4, 5, 6]);
        assert!(read(1001, 1).into_iter().eq((4..=1000).step_by(4).chain([1001])));
    }
}
