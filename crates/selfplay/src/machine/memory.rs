//! Sharing out the memory. Past a control group's limit no allocation fails: the process is simply killed.

use vibria_model::InputKind;
use vibria_net::Devices;
use vibria_players::GameHandle;

use super::feeding::cpu_batch_size;
use crate::error::TrainError;
use crate::settings::Settings;

const MEGABYTE: u64 = 1_000_000;
const FLOAT_BYTES: u64 = 4;
/// The weights, their gradient and moments, the best and newest nets, and a checkpoint on its way to disk.
const NET_COPIES: u64 = 12;
/// What a step keeps of each convolution for the backward pass, and what play holds of the whole tower.
const IMAGES_PER_CONVOLUTION: u64 = 3;
const IMAGES_IN_PLAY: u64 = 4;
/// A position in the replay buffer, and each move of its policy.
const POSITION_BYTES: u64 = 160;
const POLICY_MOVE_BYTES: u64 = 8;

/// The most that the parts which can shrink may take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MemoryPlan {
    pub replay_positions: u64,
    pub cache_megabytes: usize,
}

impl MemoryPlan {
    /// Fails if the parts that cannot shrink need more than the bytes `at_hand`.
    pub fn for_training(
        game: GameHandle,
        settings: &Settings,
        devices: &Devices,
        threads: usize,
        at_hand: u64,
    ) -> Result<Self, TrainError> {
        let needs = needs(game, settings, devices, threads);
        let total: u64 = needs.iter().map(|&(bytes, _)| bytes).sum();
        let Some(spare) = at_hand.checked_sub(total) else {
            let (_, setting) = needs.into_iter().max().expect("a net needs memory");
            return Err(TrainError::TooLarge {
                needed: total / MEGABYTE,
                at_hand: at_hand / MEGABYTE,
                setting,
            });
        };
        Ok(Self::of_spare(settings, spare))
    }

    /// Half for the replay buffer, a quarter for the caches, and the rest for the games in flight.
    pub fn of_spare(settings: &Settings, bytes: u64) -> Self {
        let position_bytes = POSITION_BYTES + POLICY_MOVE_BYTES * settings.replay.policy_moves as u64;
        Self {
            replay_positions: (bytes / 2 / position_bytes).max(1),
            cache_megabytes: (bytes / 4 / MEGABYTE) as usize,
        }
    }
}

/// Bytes, each with the setting that decides them.
fn needs(
    game: GameHandle,
    settings: &Settings,
    devices: &Devices,
    threads: usize,
) -> Vec<(u64, &'static str)> {
    let spec = settings.net.spec();
    let encoding = game.encodings().newest(spec.architecture.input_kind());
    let shapes = spec.architecture.shapes(spec.size, encoding).unwrap_or_default();
    let parameters: usize = shapes.values().map(|shape| shape.iter().product::<usize>()).sum();
    let net = parameters as u64 * FLOAT_BYTES * NET_COPIES;
    if encoding.kind() == InputKind::Features {
        return vec![(net, "net.position_width")];
    }
    let mut needs = vec![(net, "net.blocks or net.channels")];
    if !devices.first().is_gpu() {
        let image = (encoding.grid().cell_count() * spec.size.channels) as u64 * FLOAT_BYTES;
        let convolutions = 2 * spec.size.blocks + 1;
        let in_step = (settings.training.batch_size * convolutions) as u64 * IMAGES_PER_CONVOLUTION;
        let in_play = (cpu_batch_size(settings, encoding.grid()) * threads) as u64 * IMAGES_IN_PLAY;
        needs.push((in_step * image, "training.batch_size"));
        needs.push((in_play * image, "batching.batch_size"));
    }
    needs
}

#[cfg(test)]
mod tests {
    use vibria_net::Device;
    use vibria_players::built_in_game;

    use super::*;
    use crate::actor::tests::settings;

    #[test]
    fn what_can_shrink_does_and_what_cannot_is_named() {
        let plan = |assignments: &[&str]| {
            let game = built_in_game("cescacs").unwrap();
            MemoryPlan::for_training(
                game,
                &settings("cescacs", assignments),
                &Device::CPU.into(),
                2,
                500 * MEGABYTE,
            )
        };
        assert!((500_000..750_000).contains(&plan(&[]).unwrap().replay_positions));
        for (assignments, setting) in [
            (["net.channels=1024", "training.batch_size=1"], "net.blocks or net.channels"),
            (["net.channels=32", "training.batch_size=4096"], "training.batch_size"),
            (["batching.batch_size=8192", "training.batch_size=1"], "batching.batch_size"),
        ] {
            let error = plan(&["net.architecture=resnet", assignments[0], assignments[1]]).unwrap_err();
            assert!(error.to_string().ends_with(setting), "{error}");
        }
    }
}
