//! The run that is served. It is only read, so it may be training.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use serde_json::json;
use vibria_desk::LoadedGame;
use vibria_model::{BatchEvaluator, ResnetWeights};
use vibria_players::{GameTask, Loader, Playable};
use vibria_selfplay::{LocalLoader, MetricsTail, RunReader, stored_game};

const RECENT_GAMES: usize = 12;

pub(super) struct Run {
    pub game: String,
    name: String,
    reader: RunReader,
    metrics: Mutex<MetricsTail>,
}

impl Run {
    pub fn open(folder: &Path) -> Result<Self> {
        let game =
            stored_game(folder).with_context(|| format!("{}: it is not a run folder", folder.display()))?;
        let name = folder.display().to_string();
        let reader = RunReader::new(folder)?;
        Ok(Self { game, name, reader, metrics: Mutex::default() })
    }

    /// The dashboard's figures, as JSON.
    pub fn progress(&self) -> Result<String> {
        let mut metrics = self.metrics.lock().unwrap_or_else(PoisonError::into_inner);
        self.reader.follow_metrics(&mut metrics)?;
        let progress = json!({
            "name": self.name,
            "checkpoints": self.reader.checkpoint_names()?,
            "idle_seconds": metrics.idle_time().map(|time| time.as_secs_f64()),
            "iterations": metrics.iterations().collect::<Vec<_>>(),
            "gates": metrics.gates(),
        });
        Ok(progress.to_string())
    }
}

/// Gives the newest self-play games, as JSON.
impl GameTask for &Run {
    type Output = Result<String>;

    fn run<G: Playable>(self) -> Result<String> {
        let games: Vec<_> =
            self.reader.newest_records::<G>(RECENT_GAMES)?.into_iter().map(LoadedGame::from).collect();
        Ok(serde_json::to_string(&games)?)
    }
}

/// Loads the shipped nets, and the run's checkpoints by name.
pub(super) struct RunLoader(pub Option<Arc<Run>>);

impl Loader for RunLoader {
    fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        self.0.as_ref().ok_or("no run is served")?.reader.checkpoint(name).map_err(|error| error.to_string())
    }

    fn shipped(&self, game: &str) -> Option<&'static [u8]> {
        LocalLoader.shipped(game)
    }

    fn place(
        &self,
        weights: &ResnetWeights,
        device: Option<&str>,
    ) -> Result<Arc<dyn BatchEvaluator>, String> {
        LocalLoader.place(weights, device)
    }
}
