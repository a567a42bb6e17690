//! Running the binary, and looking at what it leaves.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use vibria_model::{Checkpoint, Encode, Encodings};

/// Only a hang could take this long.
const TIMEOUT: Duration = Duration::from_secs(300);

pub struct Sandbox(tempfile::TempDir);

/// A process that does not outlive its test.
pub struct Running(pub Child);

impl Running {
    pub fn signal(&self, name: &str) {
        let command = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With a copy of the frozen files of every format in `old`.
    pub fn with_stored_files() -> Self {
        let sandbox = Self::new();
        for format in ["formats-1/.", "formats-2/.", "formats-3/.", "formats-4/."] {
            let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data").join(format);
            let status = Command::new("cp").arg("-R").arg(stored).arg(sandbox.path("old")).status().unwrap();
            assert!(status.success());
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The arguments are split at spaces; `~` stands for a space within one.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vibria"));
        command.args(arguments.split_whitespace().map(|word| word.replace('~', " ")));
        command.current_dir(self.0.path()).env_clear().stdin(Stdio::piped()).stdout(Stdio::piped());
        command
    }

    pub fn start(&self, arguments: &str) -> Running {
        Running(self.command(arguments).stderr(Stdio::null()).spawn().unwrap())
    }

    pub fn output(&self, arguments: &str, input: &str) -> Output {
        let mut child = self.command(arguments).stderr(Stdio::piped()).spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let input = input.to_owned();
        std::thread::spawn(move || pipe.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    }

    /// The standard output of a command that must succeed.
    pub fn converse(&self, arguments: &str, input: &str) -> String {
        let output = self.output(arguments, input);
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn run(&self, arguments: &str) -> String {
        self.converse(arguments, "")
    }

    /// The standard error of a command that must fail, because no file can grow beyond `max_bytes`.
    pub fn failure_with_file_limit(&self, arguments: &str, max_bytes: u64) -> String {
        const BLOCK_BYTES: u64 = 512;
        let script = format!("trap '' XFSZ; ulimit -f {}; exec \"$0\" {arguments}", max_bytes / BLOCK_BYTES);
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_vibria")]).current_dir(self.0.path());
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }

    pub fn checkpoint<G: Encode>(&self, run: &str, name: &str) -> Checkpoint {
        let bytes = fs::read(self.path(run).join(format!("checkpoints/{name}.safetensors"))).unwrap();
        Checkpoint::from_bytes(&bytes, &Encodings::of::<G>()).unwrap()
    }

    /// The whole lines of one kind in a run's `metrics.jsonl`.
    pub fn metrics(&self, run: &str, kind: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.path(run).join("metrics.jsonl")).unwrap_or_default();
        let lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        lines
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
            .filter(|line| line["kind"] == kind)
            .collect()
    }

    /// The ids of a run's stored games, in order.
    pub fn game_ids(&self, run: &str) -> Vec<u64> {
        self.run(&format!("export-games {run} exported.pgn"));
        let text = fs::read_to_string(self.path("exported.pgn")).unwrap();
        fs::remove_file(self.path("exported.pgn")).unwrap();
        text.lines()
            .filter_map(|line| line.strip_prefix("[Round \"")?.strip_suffix("\"]")?.parse().ok())
            .collect()
    }

    pub fn wait_for_iteration(&self, run: &str, iteration: usize) {
        wait_until(|| self.metrics(run, "iteration").len() >= iteration);
    }

    /// Every file and folder, with its contents.
    pub fn contents(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn add(folder: &Path, found: &mut BTreeMap<PathBuf, Vec<u8>>) {
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                found.insert(path.clone(), fs::read(&path).unwrap_or_default());
                if path.is_dir() {
                    add(&path, found);
                }
            }
        }
        let mut found = BTreeMap::new();
        add(self.0.path(), &mut found);
        found
    }
}

pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < TIMEOUT, "it never happened");
        std::thread::sleep(Duration::from_micros(200));
    }
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
