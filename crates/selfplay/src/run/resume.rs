//! Reading a run back from its folder, without changing it.

use vibria_model::{Checkpoint, Encode, Provenance, Weights};
use vibria_net::{Device, NetError};

use super::lesson::games_to_refresh;
use super::queue::GameQueue;
use crate::TrainError;
use crate::folder::{RunFolder, read_checkpoint};
use crate::seeds::{self, Purpose};
use crate::settings::Settings;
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
}

impl Saved {
    /// The run in `folder`, or a new one if nothing has been saved there.
    pub fn read<G: Encode>(folder: Option<&RunFolder>, settings: &Settings) -> Result<Self, TrainError> {
        let Some(folder) = folder.filter(|folder| folder.latest().exists() || folder.metrics().exists())
        else {
            let latest = untrained::<G>(settings);
            return Ok(Self { best: latest.clone(), latest, state: RunState::default() });
        };
        let path = folder.latest();
        let latest = read_checkpoint::<G>(&path)?;
        let (found, wanted) = (latest.weights.architecture(), settings.net.architecture());
        if found != wanted {
            return Err(TrainError::file(&path, format!("it is a {found}, but config.toml says a {wanted}")));
        }
        let text = latest
            .run_state
            .as_deref()
            .ok_or_else(|| TrainError::file(&path, "it holds no state to resume from"))?;
        let state: RunState = serde_json::from_str(text).map_err(|error| TrainError::file(&path, error))?;
        Ok(Self { best: read_checkpoint::<G>(&folder.candidate(state.ladder.best))?, latest, state })
    }

    /// The trainer with its window refilled, and the games that were stored after the last save.
    pub fn restore<'a, G: Encode>(
        &self,
        folder: Option<&RunFolder>,
        settings: &'a Settings,
        device: Device,
        takes_turns: bool,
    ) -> Result<(Trainer<'a, G>, GameQueue<'a>), TrainError> {
        let counters = self.state.counters;
        let mut trainer = Trainer::new(settings, &self.latest, counters, device).map_err(|error| {
            match (error, folder) {
                (error @ NetError::MismatchedOptimiser(_), Some(folder)) => {
                    TrainError::file(&folder.latest(), error)
                }
                (error, _) => error.into(),
            }
        })?;
        let mut queue = GameQueue::new(settings, counters, takes_turns);
        let Some(folder) = folder else { return Ok((trainer, queue)) };

        // If the window has been enlarged, its older shards may be gone. It then starts smaller.
        let (mut recent, mut positions) = (Vec::new(), 0);
        for iteration in
            (1..=counters.iterations).rev().take_while(|&iteration| folder.shard(iteration).exists())
        {
            if positions >= settings.replay.capacity(counters.positions) {
                break;
            }
            let shard = folder.read_shard::<G>(iteration)?;
            positions += shard.sample_count();
            recent.push((iteration, shard));
        }
        for (iteration, shard) in recent.into_iter().rev() {
            trainer.remember(&shard).map_err(|cause| TrainError::file(&folder.shard(iteration), cause))?;
        }
        queue.add_refreshes(games_to_refresh(&trainer, folder, settings)?);
        for iteration in (counters.iterations + 1..).take_while(|&iteration| folder.shard(iteration).exists())
        {
            queue.add_played(folder.read_shard::<G>(iteration)?);
        }
        Ok((trainer, queue))
    }
}
