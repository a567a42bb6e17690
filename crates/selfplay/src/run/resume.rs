//! Reading a run back from its folder, without changing it.

use vibria_arena::Rung;
use vibria_model::{Checkpoint, Encode, Provenance, SparseShape, SparseWeights};
use vibria_net::Device;

use super::queue::GameQueue;
use crate::TrainError;
use crate::folder::{RunFolder, read_checkpoint};
use crate::seeds::{self, Purpose};
use crate::settings::Settings;
use crate::shard::StoredGame;
use crate::state::RunState;
use crate::trainer::Trainer;

/// The net that a run starts from.
pub(crate) fn untrained<G: Encode>(settings: &Settings) -> Checkpoint {
    let mut random = seeds::random(settings.seed, Purpose::Weights, 0);
    let mut provenance = Provenance::default();
    provenance.settings = settings.to_toml();
    Checkpoint::new(SparseWeights::random(SparseShape::new::<G>(settings.net), &mut random), provenance)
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
            let (latest, mut state) = (untrained::<G>(settings), RunState::default());
            state.ladder.baseline_version = Rung::VERSION;
            return Ok(Self { best: latest.clone(), latest, state });
        };
        let path = folder.latest();
        let latest = read_checkpoint::<G>(&path)?;
        let (found, wanted) = (latest.weights.shape().widths, settings.net);
        if found != wanted {
            let [found, wanted] =
                [found, wanted].map(|widths| format!("{} and {}", widths.position_width, widths.move_width));
            return Err(TrainError::file(
                &path,
                format!("its net's widths are {found}, but config.toml says {wanted}"),
            ));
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
    ) -> Result<(Trainer<'a, G>, GameQueue), TrainError> {
        let counters = self.state.counters;
        let mut trainer = Trainer::new(settings, &self.latest, counters, device)
            .map_err(|error| TrainError::file(&folder.map(RunFolder::latest).unwrap_or_default(), error))?;
        let mut queue = GameQueue::new(counters.iterations, counters.games);
        let Some(folder) = folder else { return Ok((trainer, queue)) };

        // If the window has been enlarged, its older shards may be gone. It then starts smaller.
        let (mut recent, mut positions) = (Vec::new(), 0);
        for iteration in
            (1..=counters.iterations).rev().take_while(|&iteration| folder.shard(iteration).exists())
        {
            if positions >= settings.replay.capacity(counters.positions) {
                break;
            }
            let games = folder.read_shard::<G>(iteration)?;
            positions += games.iter().map(StoredGame::sample_count).sum::<u64>();
            recent.push((iteration, games));
        }
        for (iteration, games) in recent.into_iter().rev() {
            trainer.remember(&games).map_err(|cause| TrainError::file(&folder.shard(iteration), cause))?;
        }
        for iteration in (counters.iterations + 1..).take_while(|&iteration| folder.shard(iteration).exists())
        {
            queue.add_played(folder.read_shard::<G>(iteration)?);
        }
        Ok((trainer, queue))
    }
}
