//! The runs that are served. They are only read, so they may be training.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::Result;
use serde_json::json;
use vibria_browser::LoadedGame;
use vibria_model::Checkpoint;
use vibria_players::GameHandle;
use vibria_storage::run::{GateMetrics, MetricsTail, RunFolder, RunWatcher};

use crate::site::RunDescription;
use crate::{Program, strength};

const RECENT_GAMES: usize = 12;

#[derive(Clone)]
pub(super) struct Runs(Vec<Arc<Run>>);

pub(super) struct Run {
    game: GameHandle,
    watcher: RunWatcher,
    name: String,
    metrics: Mutex<MetricsTail>,
    /// Whether its nets are sparse, once one has been read.
    has_hybrid: OnceLock<bool>,
}

impl Runs {
    pub fn open(program: Program, folders: &[PathBuf]) -> Result<Self> {
        let mut runs: Vec<Arc<Run>> = Vec::new();
        for folder in folders {
            let run = Run::open(program, folder)?;
            if runs.iter().all(|earlier| earlier.name != run.name) {
                runs.push(Arc::new(run));
            }
        }
        Ok(Self(runs))
    }

    pub fn get(&self, number: usize) -> Option<Arc<Run>> {
        self.0.get(number).cloned()
    }

    pub fn descriptions(&self) -> Vec<RunDescription> {
        self.0.iter().map(|run| RunDescription { name: run.name.clone(), game: run.game.name() }).collect()
    }

    /// The file of `RUN/CHECKPOINT`, or of the first run's `CHECKPOINT`. Both names are looked up, and never become a path.
    pub fn checkpoint(&self, net: &str) -> Result<Vec<u8>, String> {
        let (run, checkpoint) = match net.rsplit_once('/') {
            Some((name, checkpoint)) => (self.0.iter().find(|run| run.name == name), checkpoint),
            None => (self.0.first(), net),
        };
        let run = run.ok_or("the server has no checkpoint of that name")?;
        run.watcher.checkpoint(checkpoint).map_err(|error| error.to_string())
    }
}

impl Run {
    fn open(program: Program, folder: &Path) -> Result<Self> {
        // Stored games name their run, so `./runs/a/` must be the same as `runs/a`.
        let plain: PathBuf = folder.components().collect();
        let plain = plain.strip_prefix(".").ok().filter(|rest| *rest != Path::new("")).unwrap_or(&plain);
        Ok(Self {
            game: program.game(&RunFolder::new(folder).game()?)?,
            watcher: RunWatcher::new(folder)?,
            name: plain.display().to_string(),
            metrics: Mutex::default(),
            has_hybrid: OnceLock::new(),
        })
    }

    /// The dashboard's figures, as JSON.
    pub fn progress(&self) -> Result<String> {
        let mut metrics = self.metrics.lock().unwrap_or_else(PoisonError::into_inner);
        self.watcher.follow_metrics(&mut metrics)?;
        let progress = json!({
            "name": self.name,
            "is_training": self.watcher.is_training(),
            "has_hybrid": self.has_hybrid(),
            "checkpoints": self.watcher.checkpoint_names()?,
            "idle_seconds": metrics.idle_time().map(|time| time.as_secs_f64()),
            "iterations": metrics.iterations().collect::<Vec<_>>(),
            "gates": metrics.gates(),
            "standing": standing(metrics.gates_on_last_ladder().last()),
        });
        Ok(progress.to_string())
    }

    /// The newest self-play games, as JSON.
    pub fn recent_games(&self) -> Result<String> {
        let records = self.watcher.newest_records(self.game.rules(), RECENT_GAMES)?;
        let games: Vec<_> = records.into_iter().map(LoadedGame::from).collect();
        Ok(serde_json::to_string(&games)?)
    }

    fn has_hybrid(&self) -> bool {
        if let Some(&known) = self.has_hybrid.get() {
            return known;
        }
        let Ok(bytes) = self.watcher.checkpoint("best") else { return false };
        let Ok(best) = Checkpoint::from_bytes(&bytes, &self.game.encodings()) else { return false };
        *self.has_hybrid.get_or_init(|| best.weights.inline_net().is_some())
    }
}

/// What the last gate shows of the best net's strength, in sentences.
fn standing(gate: Option<&GateMetrics>) -> Vec<String> {
    if let Some(equal_time) = gate.and_then(|gate| gate.equal_time) {
        return strength::sentences(&equal_time);
    }
    match gate.and_then(|gate| gate.best) {
        Some(best) => vec![format!("The best net has {}.", strength::elo_and_rung(&best))],
        None => vec!["It is too early to tell how strong the net is: no gate has rated it yet.".into()],
    }
}
