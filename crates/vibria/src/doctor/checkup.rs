//! Whether a device computes what the CPU does, and which settings suit it.

use std::time::Duration;

use vibria_model::nnue::Nnue;
use vibria_model::resnet::Resnet;
use vibria_model::sparse::Sparse;
use vibria_model::{Inputs, Net, NetSize, NetSpec, Tensors, Weights};
use vibria_net::{Batch, Device, Learner, OptimiserSettings, Precision, set_threads, to_device};
use vibria_players::GameHandle;
use vibria_selfplay::settings::{Overrides, Settings};
use vibria_selfplay::{Agent, TrainError, untrained};

use crate::bench::forward::evaluation_rate;
use crate::bench::stages::{Samples, quick_games};

const STEPS: u64 = 8;
const POSITIONS: usize = 64;
const GPU_BATCH_SIZES: [usize; 4] = [256, 512, 1024, 2048];
const CPU_BATCH_SIZES: [usize; 4] = [8, 16, 32, 64];
const TIME_PER_TRIAL: Duration = Duration::from_millis(300);
/// A smaller batch means fresher games, so it is preferred until it is this much slower than the fastest.
const FAST_ENOUGH: f64 = 0.9;

/// What was found out about one device.
#[derive(Clone, Debug)]
pub(super) struct Checkup {
    /// Its results against the CPU's.
    pub comparisons: Vec<Comparison>,
    /// The resnet that was timed.
    pub timed: NetSpec,
    /// The smallest batch that is nearly as fast as any.
    pub batch_size: usize,
    /// The evaluations a second at that size.
    pub f32_rate: f64,
    pub bf16_rate: f64,
}

/// One computation, done on the device and in f32 on the CPU.
#[derive(Clone, Debug)]
pub(super) struct Comparison {
    /// What was computed.
    pub name: String,
    /// The largest difference in a probability, or in a loss as a share of the first step's.
    pub difference: f64,
    /// The most that rounding explains.
    pub tolerance: f64,
}

impl Comparison {
    fn new(name: String, precision: Precision, differences: impl Iterator<Item = f64>) -> Self {
        // GPUs round f32 convolutions to 10 bits.
        let tolerance = if precision == Precision::Bf16 { 0.05 } else { 0.01 };
        Self { name, difference: differences.max_by(f64::total_cmp).unwrap_or(f64::NAN), tolerance }
    }

    /// Whether the device agrees with the CPU.
    pub fn passes(&self) -> bool {
        self.difference <= self.tolerance
    }
}

/// Trains and evaluates small nets on a device and on the CPU, then times a resnet.
pub(super) fn check_device(game: GameHandle, device: Device) -> Result<Checkup, TrainError> {
    set_threads(1);
    let (mut settings, _) = Settings::for_new_run(game.name(), &Overrides::default(), device.is_gpu())?;
    let samples = Samples::new(game, &quick_games(game, &settings)?);

    let mut small = settings.clone();
    small.net.position_width = NetSize::default().position_width;
    small.net.move_width = NetSize::default().move_width;
    small.net.blocks = 2;
    small.net.channels = 16;
    small.net.architecture = &Sparse;
    let mut comparisons = compare(&untrained(game, &small).weights, &[Precision::F32], &samples, device)?;
    small.net.architecture = &Nnue;
    comparisons.extend(compare(&untrained(game, &small).weights, &[Precision::F32], &samples, device)?);
    small.net.architecture = &Resnet;
    let precisions = [Precision::F32, Precision::Bf16];
    comparisons.extend(compare(&untrained(game, &small).weights, &precisions, &samples, device)?);

    settings.net.architecture = &Resnet;
    let timed = untrained(game, &settings).weights;
    let rate = |precision, batch_size| {
        let agent = Agent::new(game, &timed, &device.into(), precision)?;
        evaluation_rate(&agent, &samples, batch_size, 1, TIME_PER_TRIAL)
    };
    let mut trials = Vec::new();
    for size in if device.is_gpu() { GPU_BATCH_SIZES } else { CPU_BATCH_SIZES } {
        match rate(Precision::Auto, size) {
            Err(TrainError::OutOfMemory { .. }) if !trials.is_empty() => break,
            found => trials.push((size, found?)),
        }
    }
    let fastest = trials.iter().map(|&(_, rate)| rate).fold(0.0, f64::max);
    let (batch_size, _) =
        *trials.iter().find(|&&(_, rate)| rate >= FAST_ENOUGH * fastest).unwrap_or(&trials[0]);
    Ok(Checkup {
        comparisons,
        timed: timed.spec(),
        batch_size,
        f32_rate: rate(Precision::F32, batch_size)?,
        bf16_rate: rate(Precision::Bf16, batch_size)?,
    })
}

fn compare(
    untrained: &Weights,
    precisions: &[Precision],
    samples: &Samples,
    device: Device,
) -> Result<Vec<Comparison>, TrainError> {
    let spacing = samples.len().div_ceil(POSITIONS);
    let batch = samples.batch(untrained.encoding(), (0..samples.len()).step_by(spacing));
    let learner = |weights: &Weights, device, precision| {
        Learner::new(
            weights,
            &Tensors::new(),
            OptimiserSettings { warmup_steps: 0, ..OptimiserSettings::default() },
            device,
            precision,
        )
    };
    let mut reference = learner(untrained, Device::CPU, Precision::F32)?;
    let expected_losses = losses(&mut reference, &batch)?;
    let trained = reference.weights()?;
    let outputs = reference.outputs(&batch)?;
    let expected = [outputs.wdl, outputs.policy].concat();

    let mut comparisons = Vec::new();
    for &precision in precisions {
        let precision_name = if precision == Precision::Bf16 { "bf16" } else { "f32" };
        let name =
            |work: &str| format!("{} {work} in {precision_name}", untrained.spec().architecture.name());
        let found = losses(&mut learner(untrained, device, precision)?, &batch)?;
        let differences = found.iter().zip(&expected_losses).map(|(a, b)| (a - b).abs() / expected_losses[0]);
        comparisons.push(Comparison::new(name("learning"), precision, differences));

        let found = match to_device(&trained, device, precision).map_err(TrainError::in_selfplay)? {
            // An inline net never plays on the device, but its held-out losses are computed there.
            Net::Inline(_) => {
                let outputs = learner(&trained, device, precision)?.outputs(&batch)?;
                [outputs.wdl, outputs.policy].concat()
            }
            net => probabilities(&net, batch.inputs())?,
        };
        let differences = found.iter().zip(&expected).map(|(a, b)| f64::from(a - b).abs());
        comparisons.push(Comparison::new(name("outputs"), precision, differences));
    }
    Ok(comparisons)
}

/// The loss of each of some steps on one batch.
fn losses(learner: &mut Learner, batch: &Batch) -> Result<Vec<f64>, TrainError> {
    let mut totals = Vec::new();
    for step in 1..=STEPS {
        let losses = learner.train(batch, step, 1.0)?;
        totals.push(losses.value + losses.policy);
    }
    Ok(totals)
}

/// Every position's chances, then every move's probability.
fn probabilities(net: &Net, inputs: &Inputs) -> Result<Vec<f32>, TrainError> {
    let evaluations = net.evaluate(inputs).map_err(TrainError::in_selfplay)?;
    let mut all: Vec<f32> = evaluations.wdls().flat_map(|wdl| wdl.probabilities()).collect();
    let mut logits = evaluations.logits().iter();
    for &count in inputs.move_counts() {
        let weights: Vec<f64> = logits.by_ref().take(count).map(|&logit| f64::from(logit).exp()).collect();
        let total: f64 = weights.iter().sum();
        all.extend(weights.iter().map(|weight| (weight / total) as f32));
    }
    Ok(all)
}
