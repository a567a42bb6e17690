//! Reading a run back from its folder, without changing it.

use std::path::PathBuf;

use vibria_arena::Rung;
use vibria_model::Checkpoint;
use vibria_net::{Device, NetError};
use vibria_players::GameHandle;
use vibria_storage::run::{LockedRun, RunFolder};
use vibria_storage::{FileError, InFile, for_sharing};

use super::queue::GameQueue;
use super::reanalyse::games_to_reanalyse;
use super::salvage::Salvage;
use crate::error::TrainError;
use crate::settings::Settings;
use crate::state::RunState;
use crate::trainer::Trainer;

/// A run as it was last saved.
pub(super) struct Saved {
    pub latest: Checkpoint,
    pub best: Checkpoint,
    /// The net whose gate still waits for games.
    pub candidate: Option<Checkpoint>,
    pub state: RunState,
    /// The file that `latest` came from.
    origin: PathBuf,
    salvage: Salvage,
}

impl Saved {
    /// A run that has not been saved yet.
    pub fn new(game: GameHandle, first_net: Checkpoint) -> Self {
        let salvage = Salvage::new(game);
        Self {
            best: first_net.clone(),
            latest: first_net,
            candidate: None,
            state: RunState::default(),
            origin: PathBuf::new(),
            salvage,
        }
    }

    pub fn read(game: GameHandle, folder: &RunFolder) -> Result<Self, FileError> {
        let mut salvage = Salvage::new(game);
        let (origin, latest) = last_good(folder, &mut salvage)?;
        let text = latest.run_state.as_deref().ok_or("it holds no state to resume from").in_file(&origin)?;
        let mut state: RunState = serde_json::from_str(text).in_file(&origin)?;

        let mut best = salvage.checkpoint(&folder.candidate(state.gates.best))?;
        if best.is_none() {
            best = salvage.checkpoint(&folder.best())?;
        }
        let mut candidate = None;
        if best.is_none() {
            state.gates.best = state.counters.iterations;
        } else if state.gates.is_open && state.gates.baseline_version == Rung::VERSION {
            candidate = salvage.checkpoint(&folder.candidate(state.gates.last_candidate))?;
        }
        state.gates.is_open = candidate.is_some();
        let Checkpoint { weights, provenance, .. } = best.unwrap_or_else(|| latest.clone());
        Ok(Self { latest, best: Checkpoint::new(weights, provenance), candidate, state, origin, salvage })
    }

    /// Fails if the settings are for another net.
    pub fn check_net(&self, settings: &Settings) -> Result<(), FileError> {
        let found = self.latest.weights.spec();
        let wanted = settings.net.spec();
        if found != wanted {
            return Err(FileError::new(
                &self.origin,
                format!("it is a {found}, but config.toml says a {wanted}"),
            ));
        }
        Ok(())
    }

    /// Writes `best`. Any other net that is there, and nowhere else in the run, is kept, and it says so.
    pub fn restore_best(&mut self, folder: &LockedRun) -> Result<Option<String>, FileError> {
        let mut notice = None;
        if let Some(found) = self.salvage.checkpoint(&folder.best())? {
            if found.weights == self.best.weights {
                return Ok(None);
            }
            // A gate may have promoted it just before a crash.
            let mut is_candidate = false;
            for path in folder.candidates()?.split_off(&self.state.gates.best).into_values() {
                is_candidate |=
                    self.salvage.checkpoint(&path)?.is_some_and(|other| other.weights == found.weights);
            }
            if !is_candidate {
                notice = Some(folder.keep_copy(&folder.best())?);
            }
        }
        // If the file was damaged, it has not been set aside yet.
        if self.salvage.damaged.iter().any(|damaged| damaged.path == folder.best()) {
            notice = Some(self.salvage.repair(folder)?.join("\n"));
        }
        folder.write(&folder.best(), &for_sharing(&self.best).to_bytes())?;
        Ok(notice)
    }

    /// The trainer as it was, but with an empty replay buffer.
    pub fn trainer<'a>(&self, settings: &'a Settings, device: Device) -> Result<Trainer<'a>, TrainError> {
        match Trainer::new(self.salvage.game, settings, &self.latest, self.state.counters, device) {
            Err(error @ NetError::MismatchedOptimiser(_)) => Err(FileError::new(&self.origin, error).into()),
            outcome => Ok(outcome?),
        }
    }

    /// Refills the replay buffer, and queues the games that were stored after the last save.
    pub fn restore_games(
        &mut self,
        folder: &RunFolder,
        settings: &Settings,
        trainer: &mut Trainer<'_>,
        queue: &mut GameQueue<'_>,
    ) -> Result<(), FileError> {
        let counters = self.state.counters;
        let shards = folder.shards()?;
        // If the buffer has been enlarged, its older shards may be gone. It then starts smaller.
        let oldest = shards.keys().next().map_or(u64::MAX, |&oldest| oldest.max(1));
        let mut recent = Vec::new();
        let mut positions = 0;
        for iteration in (oldest..=counters.iterations).rev() {
            if positions >= trainer.capacity() {
                break;
            }
            let shard = self.salvage.shard(&folder.shard(iteration))?.unwrap_or_default();
            positions += shard.sample_count();
            recent.push((iteration, shard));
        }
        for (iteration, shard) in recent.into_iter().rev() {
            trainer.remember(iteration, &shard).in_file(&folder.shard(iteration))?;
        }
        queue.add_to_reanalyse(games_to_reanalyse(trainer, folder, settings));

        // These are learned from again, so they are renumbered to fill the gap of any that is lost.
        let mut next = counters.iterations + 1;
        for (&iteration, path) in shards.range(next..) {
            let Some(shard) = self.salvage.shard(path)? else { continue };
            queue.add_played(shard);
            if iteration > next {
                self.salvage.renames.push((path.clone(), folder.shard(next)));
            }
            next += 1;
        }
        Ok(())
    }

    /// The ids of the `count` newest games on disk, oldest first.
    pub fn newest_ids(&mut self, folder: &RunFolder, count: u64) -> Result<Vec<u64>, FileError> {
        let mut ids = Vec::new();
        for (iteration, path) in folder.shards()?.into_iter().rev() {
            if ids.len() as u64 >= count && iteration <= self.state.counters.iterations {
                break;
            }
            if let Some(shard) = self.salvage.shard(&path)? {
                ids.extend(shard.games.iter().map(|game| game.id));
            }
        }
        ids.reverse();
        Ok(ids)
    }

    /// Makes the repairs that reading called for, and says what they were.
    pub fn repair(&mut self, folder: &LockedRun) -> Result<Vec<String>, FileError> {
        folder.remove_drafts();
        let mut notices = self.salvage.repair(folder)?;
        if self.origin.exists() && self.origin != folder.latest() {
            notices.push(format!("The run goes on from {}.", self.origin.display()));
        }
        Ok(notices)
    }
}

/// `latest`, or else `previous`, or else the newest of the gates' candidates, which lack only the optimiser.
fn last_good(folder: &RunFolder, salvage: &mut Salvage) -> Result<(PathBuf, Checkpoint), FileError> {
    if let Some(latest) = salvage.checkpoint(&folder.latest())? {
        return Ok((folder.latest(), latest));
    }
    let candidates = folder.candidates()?.into_values().rev();
    for path in [folder.previous()].into_iter().chain(candidates) {
        if let Some(found) = salvage.checkpoint(&path)?
            && found.run_state.is_some()
        {
            return Ok((path, found));
        }
    }
    let advice = "to learn on from a net, give it as --init net:PATH with a new folder for --run";
    let missing = FileError::new(
        &folder.latest(),
        format!("it is missing, and no other checkpoint can stand in; {advice}"),
    );
    Err(salvage.damaged.first().cloned().unwrap_or(missing))
}
