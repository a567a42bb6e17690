//! Where each file of a run lives, and reading it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use vibria_rules::text::is_same_name;
use vibria_rules::{Record, Rules};

use super::Shard;
use crate::{FileError, InFile, settings_file};

/// The folder of a run. Nothing here changes it, so the run may be training.
#[derive(Clone, Debug)]
pub struct RunFolder(PathBuf);

impl RunFolder {
    /// The run at `path`, whether or not there is one yet.
    pub fn new(path: &Path) -> Self {
        Self(path.into())
    }

    /// The folder itself.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The run's settings.
    pub fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    /// A line for each iteration and each gate.
    pub fn metrics(&self) -> PathBuf {
        self.0.join("metrics.jsonl")
    }

    /// The folder of TensorBoard's event files.
    pub fn tensorboard(&self) -> PathBuf {
        self.0.join("tensorboard")
    }

    /// The folder of checkpoints.
    pub(super) fn checkpoints(&self) -> PathBuf {
        self.0.join("checkpoints")
    }

    /// The checkpoint with this name.
    pub(super) fn checkpoint(&self, name: &str) -> PathBuf {
        self.checkpoints().join(format!("{name}.safetensors"))
    }

    /// The net that `net:RUN` plays.
    pub fn best(&self) -> PathBuf {
        self.checkpoint("best")
    }

    /// The newest net, with all that resuming needs.
    pub fn latest(&self) -> PathBuf {
        self.checkpoint("latest")
    }

    /// What `latest` was until the last save.
    pub fn previous(&self) -> PathBuf {
        self.checkpoint("previous")
    }

    /// The net that a gate took at an iteration.
    pub fn candidate(&self, iteration: u64) -> PathBuf {
        self.checkpoint(&format!("{iteration:06}"))
    }

    /// The folder of stored games.
    pub(super) fn games(&self) -> PathBuf {
        self.0.join("games")
    }

    /// The games of an iteration.
    pub fn shard(&self, iteration: u64) -> PathBuf {
        self.games().join(format!("{iteration:06}.games"))
    }

    /// The numbered checkpoints that it has kept, by iteration.
    pub fn candidates(&self) -> Result<BTreeMap<u64, PathBuf>, FileError> {
        numbered_files(&self.checkpoints(), "safetensors")
    }

    /// The shards that it has kept, by iteration.
    pub fn shards(&self) -> Result<BTreeMap<u64, PathBuf>, FileError> {
        numbered_files(&self.games(), "games")
    }

    /// Whether it holds any net or game, which a new run would write over.
    pub fn has_work(&self) -> Result<bool, FileError> {
        let has_file =
            [self.best(), self.latest(), self.previous(), self.metrics()].iter().any(|path| path.exists());
        Ok(has_file || !self.candidates()?.is_empty() || !self.shards()?.is_empty())
    }

    /// The name of the run's game.
    pub fn game(&self) -> Result<String, FileError> {
        let stored = File::open(self.config()).ok().and_then(settings_file::game_in);
        stored.ok_or_else(|| FileError::new(&self.0, "it is not a run folder"))
    }

    /// Its shards, oldest first, if it is a run of this game and has any.
    pub fn shards_of(&self, rules: &Rules) -> Result<Vec<PathBuf>, FileError> {
        let game = self.game()?;
        if !is_same_name(&game, rules.name) && !is_same_name(&game, rules.title) {
            return Err(FileError::new(&self.0, format!("it is a run of {game}, not {}", rules.name)));
        }
        let shards: Vec<_> = self.shards()?.into_values().collect();
        if shards.is_empty() {
            return Err(FileError::new(&self.0, "this run has no stored games yet"));
        }
        Ok(shards)
    }

    /// The games that it has kept, oldest first. They are read as they are asked for.
    pub fn records(
        &self,
        rules: &'static Rules,
    ) -> Result<impl Iterator<Item = Result<Record, FileError>> + use<>, FileError> {
        // A run that is still going may prune a shard before its turn comes.
        let remaining = self.shards_of(rules)?.into_iter().filter(|path| path.exists());
        Ok(remaining.flat_map(move |path| match Shard::read(&path, rules.name) {
            Ok(shard) => shard.games.iter().map(|game| game.record(rules).in_file(&path)).collect(),
            Err(error) => vec![Err(error)],
        }))
    }
}

fn numbered_files(folder: &Path, extension: &str) -> Result<BTreeMap<u64, PathBuf>, FileError> {
    let mut files = BTreeMap::new();
    if !folder.exists() {
        return Ok(files);
    }
    for entry in fs::read_dir(folder).in_file(folder)?.flatten() {
        let path = entry.path();
        if let Some(number) = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok())
            && entry.file_name() == *format!("{number:06}.{extension}")
        {
            files.insert(number, path);
        }
    }
    Ok(files)
}
