//! What a run has stored, for others to read.

use std::path::{Path, PathBuf};

use vibria_model::{Encode, Provenance};
use vibria_rules::{Game, Record, Value, Wdl};

use crate::TrainError;
use crate::folder::{candidate_paths, read_checkpoint, read_shard, shard_paths};
use crate::shard::StoredGame;

/// A net that a run has kept.
#[derive(Clone, Debug)]
pub struct StoredCheckpoint {
    /// The iteration it was taken at.
    pub iteration: u64,
    /// Its file.
    pub path: PathBuf,
    /// How much training it has had.
    pub provenance: Provenance,
}

/// The untrained net and the gates' candidates that the run in `folder` has kept, oldest first.
pub fn stored_checkpoints<G: Encode>(folder: &Path) -> Result<Vec<StoredCheckpoint>, TrainError> {
    let paths = candidate_paths(folder)?;
    if paths.is_empty() {
        return Err(TrainError::file(folder, "it is not a run folder with checkpoints"));
    }
    let read = |(iteration, path): (u64, PathBuf)| {
        Ok(StoredCheckpoint { iteration, provenance: read_checkpoint::<G>(&path)?.provenance, path })
    };
    paths.into_iter().map(read).collect()
}

/// The games that the run in `folder` has kept, oldest first. They are read as they are asked for.
pub fn stored_records<G: Game>(
    folder: &Path,
) -> Result<impl Iterator<Item = Result<Record<G>, TrainError>>, TrainError> {
    let paths = shard_paths(folder)?;
    if paths.is_empty() {
        return Err(TrainError::file(folder, "this run has no stored games yet"));
    }
    // A run that is still going may prune a shard before its turn comes.
    Ok(paths.into_iter().filter(|path| path.exists()).flat_map(|path| match read_shard::<G>(&path) {
        Ok(shard) => shard
            .games
            .iter()
            .map(|game| record(game).map_err(|cause| TrainError::file(&path, cause)))
            .collect(),
        Err(error) => vec![Err(error)],
    }))
}

pub(crate) fn record<G: Game>(game: &StoredGame) -> Result<Record<G>, String> {
    let mut record = Record::new(game.history::<G>()?);
    let player = if game.by_teacher { "teacher" } else { "vibria" };
    for (name, value) in [
        ("Event", "Self-play"),
        ("Round", &game.id.to_string()),
        ("White", player),
        ("Black", player),
        ("Termination", &game.cause),
    ] {
        record.set_tag(name, value);
    }
    let value = Wdl::from(game.result).value;
    let mover = record.history.position().side_to_move();
    match game.cause.as_str() {
        StoredGame::RESIGNATION => record.set_result(Value(value.0.signum()).for_white(mover)),
        StoredGame::ENDGAME_TABLE => record.set_result(value.for_white(mover)),
        _ => {}
    }
    Ok(record)
}
