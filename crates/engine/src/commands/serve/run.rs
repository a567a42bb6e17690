//! The run that is served. It is only read, so it may be training.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use serde_json::json;
use vibria_browser::LoadedGame;
use vibria_players::GameHandle;
use vibria_storage::run::{MetricsTail, RunFolder, RunWatcher};

use crate::{Program, strength};

const RECENT_GAMES: usize = 12;

pub(super) struct Run {
    pub game: GameHandle,
    pub watcher: RunWatcher,
    name: String,
    metrics: Mutex<MetricsTail>,
}

impl Run {
    pub fn open(program: Program, folder: &Path) -> Result<Self> {
        Ok(Self {
            game: program.game(&RunFolder::new(folder).game()?)?,
            watcher: RunWatcher::new(folder)?,
            name: folder.display().to_string(),
            metrics: Mutex::default(),
        })
    }

    /// The dashboard's figures, as JSON.
    pub fn progress(&self) -> Result<String> {
        let mut metrics = self.metrics.lock().unwrap_or_else(PoisonError::into_inner);
        self.watcher.follow_metrics(&mut metrics)?;
        let standing = metrics.gates_on_last_ladder().pop().and_then(|gate| gate.equal_time);
        let progress = json!({
            "name": self.name,
            "checkpoints": self.watcher.checkpoint_names()?,
            "idle_seconds": metrics.idle_time().map(|time| time.as_secs_f64()),
            "iterations": metrics.iterations().collect::<Vec<_>>(),
            "gates": metrics.gates(),
            "standing": standing.as_ref().map(strength::sentences).unwrap_or_default(),
        });
        Ok(progress.to_string())
    }

    /// The newest self-play games, as JSON.
    pub fn recent_games(&self) -> Result<String> {
        let records = self.watcher.newest_records(self.game.rules(), RECENT_GAMES)?;
        let games: Vec<_> = records.into_iter().map(LoadedGame::from).collect();
        Ok(serde_json::to_string(&games)?)
    }
}
