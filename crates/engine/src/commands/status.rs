//! The `status` command: where runs stand. It only reads them, so they may be training.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};
use vibria_arena::Rung;
use vibria_storage::run::{GateMetrics, MetricsTail, Rating, RunFolder, RunWatcher, Standing};
use vibria_storage::{FileKind, check_writable, read_checkpoint, write_bytes};

use crate::failure::bad_usage;
use crate::rating_plot::{self, Curve, Point};
use crate::terminal;
use crate::terminal::printable;
use crate::units::clock;
use crate::{Program, strength};

#[derive(Args)]
pub struct Status {
    /// The run folders
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// Draw the ratings of their gates against training time in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct RunStatus {
    run: String,
    game: &'static str,
    state: &'static str,
    iterations: u64,
    games: u64,
    core_seconds: f64,
    elo: Option<f64>,
    elo_error: Option<f64>,
    baseline_version: Option<u32>,
    best: Option<Rating>,
    equal_time: Option<Standing>,
    /// Those on the same ladder as the last.
    #[serde(skip)]
    gates: Vec<GateMetrics>,
}

impl Status {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let mut runs = Vec::new();
        for path in &self.runs {
            runs.push(RunStatus::read(program, path)?);
        }
        if let Some(path) = &self.svg {
            if let Some(other) = runs.iter().find(|run| run.game != runs[0].game) {
                let games = format!("{} and {}", runs[0].game, other.game);
                return Err(bad_usage(format!(
                    "--svg draws runs of one game, as {games} have scales of their own"
                )));
            }
            check_writable(path, FileKind::Picture)?;
            write_bytes(path, FileKind::Picture, plot(&runs).as_bytes())?;
        }
        let text = if self.json {
            json!({ "runs": runs }).to_string()
        } else {
            runs.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n")
        };
        Ok(writeln!(terminal::stdout(), "{text}")?)
    }
}

impl RunStatus {
    fn read(program: Program, path: &Path) -> Result<Self> {
        let folder = RunFolder::new(path);
        let game = program.game(&folder.game()?)?;
        let mut metrics = MetricsTail::default();
        RunWatcher::new(path)?.follow_metrics(&mut metrics)?;
        // The metrics are newer while a run trains. The saved state also has the last gate's time.
        let newest = metrics.iterations().last().cloned().unwrap_or_default();
        let saved =
            read_checkpoint(&folder.latest(), &game.encodings()).ok().and_then(|latest| latest.run_state);
        let saved: Value = serde_json::from_str(&saved.unwrap_or_default()).unwrap_or_default();
        let larger = |a: &Value, b: &Value| a.as_f64().unwrap_or(0.0).max(b.as_f64().unwrap_or(0.0));
        let core_seconds = larger(&newest["core_seconds"], &saved["core_seconds"]);
        let cores = core_seconds / larger(&newest["seconds"], &saved["seconds"]);

        let mut gates = metrics.gates_on_last_ladder();
        for gate in &mut gates {
            // Release 1's gates have no core time.
            gate.core_seconds.get_or_insert(gate.seconds * cores);
        }
        let last = gates.last();
        let best = last.and_then(|gate| gate.best);
        Ok(Self {
            run: path.display().to_string(),
            game: game.name(),
            state: if folder.is_training() { "training" } else { "stopped" },
            iterations: larger(&newest["iteration"], &saved["counters"]["iterations"]) as u64,
            games: larger(&newest["games"], &saved["counters"]["games"]) as u64,
            core_seconds,
            elo: best.map(|best| best.elo),
            elo_error: best.map(|best| best.elo_error),
            baseline_version: last.map(|gate| gate.baseline_version),
            best,
            equal_time: last.and_then(|gate| gate.equal_time),
            gates,
        })
    }

    fn is_on_older_ladder(&self) -> bool {
        self.baseline_version.is_some_and(|version| version != Rung::VERSION)
    }

    fn curve(&self) -> Curve {
        let mut points = Vec::new();
        if let Some(first) = self.gates.last().and_then(|gate| gate.first) {
            points.push(Point { core_seconds: 0.0, elo: first.elo, error: first.elo_error });
        }
        for gate in &self.gates {
            if let (Some(core_seconds), Some(rating)) = (gate.core_seconds, gate.candidate) {
                points.push(Point { core_seconds, elo: rating.elo, error: rating.elo_error });
            }
        }
        let remark = if self.is_on_older_ladder() { " (on an older ladder)" } else { "" };
        Curve { name: format!("{}{remark}", self.run), points }
    }
}

fn plot(runs: &[RunStatus]) -> String {
    let last_gates = runs.iter().filter(|run| !run.is_on_older_ladder()).filter_map(|run| run.gates.last());
    let rung_elos = last_gates.map(|gate| &gate.rung_elos[..]).max_by_key(|elos| elos.len());
    let curves: Vec<_> = runs.iter().map(RunStatus::curve).collect();
    let title = format!("{}: each gate's candidate against the alpha-beta ladder", runs[0].game);
    rating_plot::svg(&title, &curves, rung_elos.unwrap_or_default())
}

impl fmt::Display for RunStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { game, state, games, .. } = self;
        let run = printable(&self.run);
        write!(
            formatter,
            "{run}: {game}, {state}, {games} games in {} of core time",
            clock(self.core_seconds)
        )?;
        let Some(best) = &self.best else { return formatter.write_str("\n  No net has been rated yet.") };
        write!(formatter, "\n  Best: iteration {}, {}.", best.iteration, strength::elo_and_rung(best))?;
        if self.is_on_older_ladder() {
            formatter.write_str(
                "\n  That is on an older ladder. Resuming the run, even with --iterations 0, rates it anew.",
            )?;
        }
        for sentence in self.equal_time.iter().flat_map(strength::sentences) {
            write!(formatter, "\n  {sentence}")?;
        }
        Ok(())
    }
}
