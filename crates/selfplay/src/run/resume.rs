//! Reading a run back from its folder, without changing it.

use std::path::PathBuf;

use vibria_model::{Checkpoint, Encode, Provenance, Weights};
use vibria_net::{Device, NetError};

use super::lesson::games_to_refresh;
use super::queue::GameQueue;
use super::salvage::Salvage;
use crate::TrainError;
use crate::folder::{RunFolder, candidate_paths, numbered_shards};
use crate::seeds::{self, Purpose};
use crate::settings::Settings;
use crate::shard::Shard;
use crate::state::RunState;
use crate::trainer::Trainer;

/// The net that a run starts from.
pub(crate) fn untrained<G: Encode>(settings: &Settings) -> Checkpoint {
    let mut random = seeds::random(settings.seed, Purpose::Weights, 0);
    Checkpoint::new(
        Weights::random::<G>(settings.net.architecture(), &mut random),
        first_provenance(settings),
    )
}

/// What every checkpoint of a run says of its origin.
pub(super) fn first_provenance(settings: &Settings) -> Provenance {
    let mut provenance = Provenance::default();
    provenance.settings = settings.to_toml();
    provenance.teacher = settings.teacher.player.spec().map(ToString::to_string);
    provenance
}

/// A run as it was last saved.
pub(super) struct Saved {
    pub latest: Checkpoint,
    pub best: Checkpoint,
    pub state: RunState,
    /// The file that `latest` came from.
    origin: PathBuf,
    pub salvage: Salvage,
}

impl Saved {
    /// The run in `folder`, or a new one if nothing has been saved there.
    pub fn read<G: Encode>(folder: Option<&RunFolder>, settings: &Settings) -> Result<Self, TrainError> {
        let mut salvage = Salvage::default();
        let Some(folder) = folder.filter(|folder| folder.latest().exists() || folder.metrics().exists())
        else {
            let latest = untrained::<G>(settings);
            let state = RunState::default();
            let origin = PathBuf::new();
            return Ok(Self { best: latest.clone(), latest, state, origin, salvage });
        };
        let (path, latest) = last_good::<G>(folder, &mut salvage)?;
        let found = latest.weights.architecture();
        let wanted = settings.net.architecture();
        if found != wanted {
            return Err(TrainError::file(&path, format!("it is a {found}, but config.toml says a {wanted}")));
        }
        let text = latest
            .run_state
            .as_deref()
            .ok_or_else(|| TrainError::file(&path, "it holds no state to resume from"))?;
        let mut state: RunState =
            serde_json::from_str(text).map_err(|error| TrainError::file(&path, error))?;
        let mut best = salvage.checkpoint::<G>(&folder.candidate(state.ladder.best))?;
        if best.is_none() {
            best = salvage.checkpoint::<G>(&folder.best())?;
        }
        let best = best.unwrap_or_else(|| {
            state.ladder.best = state.counters.iterations;
            latest.clone()
        });
        Ok(Self {
            best: Checkpoint::new(best.weights, best.provenance),
            latest,
            state,
            origin: path,
            salvage,
        })
    }

    /// The ids of the `count` newest games on disk, oldest first.
    pub fn newest_ids<G: Encode>(&mut self, folder: &RunFolder, count: u64) -> Result<Vec<u64>, TrainError> {
        let mut ids = Vec::new();
        for (iteration, path) in numbered_shards(&folder.path)?.into_iter().rev() {
            if ids.len() as u64 >= count && iteration <= self.state.counters.iterations {
                break;
            }
            ids.extend(
                self.salvage.shard::<G>(&path)?.iter().flat_map(|shard| &shard.games).map(|game| game.id),
            );
        }
        ids.reverse();
        Ok(ids)
    }

    /// The trainer with its window refilled, and the games that were stored after the last save.
    pub fn restore<'a, G: Encode>(
        &mut self,
        folder: Option<&RunFolder>,
        settings: &'a Settings,
        device: Device,
        takes_turns: bool,
    ) -> Result<(Trainer<'a, G>, GameQueue<'a>), TrainError> {
        let counters = self.state.counters;
        let mut trainer =
            Trainer::new(settings, &self.latest, counters, device).map_err(|error| match error {
                NetError::MismatchedOptimiser(_) => TrainError::file(&self.origin, error),
                error => error.into(),
            })?;
        let mut queue = GameQueue::new(settings, counters, takes_turns);
        let Some(folder) = folder else { return Ok((trainer, queue)) };

        // If the window has been enlarged, its older shards may be gone. It then starts smaller.
        let shards = numbered_shards(&folder.path)?;
        let mut recent = Vec::new();
        let mut positions = 0;
        let oldest = shards.keys().next().map_or(u64::MAX, |&oldest| oldest.max(1));
        for iteration in (oldest..=counters.iterations).rev() {
            if positions >= settings.replay.capacity(counters.positions) {
                break;
            }
            let shard: Shard = self.salvage.shard::<G>(&folder.shard(iteration))?.unwrap_or_default();
            positions += shard.sample_count();
            recent.push((iteration, shard));
        }
        for (iteration, shard) in recent.into_iter().rev() {
            trainer
                .remember(iteration, &shard)
                .map_err(|cause| TrainError::file(&folder.shard(iteration), cause))?;
        }
        queue.add_refreshes(games_to_refresh(&trainer, folder, settings));
        // These are learned from again, so they close ranks over any that is lost.
        let mut next = counters.iterations + 1;
        for (&iteration, path) in shards.range(next..) {
            let Some(shard) = self.salvage.shard::<G>(path)? else { continue };
            queue.add_played(shard);
            if iteration > next {
                self.salvage.renames.push((path.clone(), folder.shard(next)));
            }
            next += 1;
        }
        Ok((trainer, queue))
    }

    /// Makes the repairs that reading called for, and says what they were.
    pub fn repair(&mut self, folder: &RunFolder) -> Result<Vec<String>, TrainError> {
        folder.remove_drafts();
        let mut notices = std::mem::take(&mut self.salvage).repair(folder)?;
        if self.origin.exists() && self.origin != folder.latest() {
            notices.push(format!("The run goes on from {}.", self.origin.display()));
        }
        Ok(notices)
    }
}

/// `latest`, or else `previous`, or else the newest of the gates' candidates, which lack only the optimiser.
fn last_good<G: Encode>(
    folder: &RunFolder,
    salvage: &mut Salvage,
) -> Result<(PathBuf, Checkpoint), TrainError> {
    let candidates = candidate_paths(&folder.path)?.into_values().rev();
    for (place, path) in [folder.latest(), folder.previous()].into_iter().chain(candidates).enumerate() {
        if let Some(found) =
            salvage.checkpoint::<G>(&path)?.filter(|found| place == 0 || found.run_state.is_some())
        {
            return Ok((path, found));
        }
    }
    let missing =
        || TrainError::file(&folder.latest(), "it is missing, and no other checkpoint can stand in");
    Err(salvage.first_fault().unwrap_or_else(missing))
}
