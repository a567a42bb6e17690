//! Whether a device computes what the CPU does, and which settings suit it.

use std::time::Duration;

use vibria_model::resnet::Resnet;
use vibria_model::{ARCHITECTURES, InputKind, NetSize, NetSpec};
use vibria_net::{Device, Precision};
use vibria_players::GameHandle;
use vibria_selfplay::machine::{
    Comparison, Feeding, Resources, Samples, batched_rate, compare_with_cpu, quick_games,
};
use vibria_selfplay::settings::{Overrides, Settings};
use vibria_selfplay::{Agent, TrainError, untrained};

const TIME_PER_TRIAL: Duration = Duration::from_millis(300);

/// What was found out about one device.
#[derive(Clone, Debug)]
pub(super) struct Checkup {
    /// Its results against the CPU's.
    pub comparisons: Vec<Comparison>,
    /// The resnet that was timed.
    pub timed: NetSpec,
    /// As a run would choose it.
    pub batch_size: usize,
    /// The evaluations a second at that size.
    pub rates: Vec<(Precision, f64)>,
}

/// Trains and evaluates small nets on a device and on the CPU, then times a resnet.
pub(super) fn check_device(game: GameHandle, device: Device) -> Result<Checkup, TrainError> {
    let (mut settings, _) = Settings::for_new_run(game.name(), &Overrides::default(), device.is_gpu())?;
    let samples = Samples::new(game, &quick_games(game, &settings)?);
    let sixteen_bits =
        if Precision::Auto.on(device) == Precision::F16 { Precision::F16 } else { Precision::Bf16 };
    let trials = [(device, Precision::F32), (device, sixteen_bits)];

    let mut small = settings.clone();
    small.net.position_width = NetSize::default().position_width;
    small.net.move_width = NetSize::default().move_width;
    small.net.blocks = 2;
    small.net.channels = 16;
    let mut comparisons = Vec::new();
    for &architecture in ARCHITECTURES {
        small.net.architecture = architecture;
        let trials = if architecture.input_kind() == InputKind::Planes { &trials[..] } else { &trials[..1] };
        comparisons.extend(compare_with_cpu(&untrained(game, &small).weights, &samples, trials)?.concat());
    }

    settings.net.architecture = &Resnet;
    let timed = untrained(game, &settings).weights;
    let agent = |precision| Agent::new(game, &timed, &device.into(), precision);
    let feeding =
        Feeding::plan(game, &settings, &agent(Precision::Auto)?, Resources::new(1, device.is_gpu()))?;
    let batch_size = feeding.batch_size.unwrap_or(1);
    let mut rates = Vec::new();
    for (_, precision) in trials {
        if let Agent::Batched(copies) = agent(precision)? {
            let rate = batched_rate(&*copies[0], &samples, batch_size, TIME_PER_TRIAL);
            rates.push((precision, rate.map_err(TrainError::in_selfplay)?));
        }
    }
    Ok(Checkup { comparisons, timed: timed.spec(), batch_size, rates })
}
