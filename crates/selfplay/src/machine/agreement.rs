//! Whether a device computes what the CPU does in f32.

use vibria_mcts::softmax;
use vibria_model::{EvaluationError, Inputs, Net, Tensors, Weights};
use vibria_net::{
    Batch, Device, Devices, Learner, NetError, OptimiserSettings, Precision, set_threads, to_device,
};
use vibria_players::GameHandle;

use super::{Samples, quick_games};
use crate::error::TrainError;
use crate::settings::Settings;
use crate::snapshot::untrained;

const STEPS: u64 = 8;
const POSITIONS: usize = 32;
/// Small enough that rounding does not send two learners down different paths.
const LEARNING_RATE: f64 = 0.001;
/// These have every shape of kernel that a deeper tower has.
const BLOCKS: usize = 2;

/// One computation, done on a device and in f32 on the CPU.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// What was computed.
    pub name: String,
    /// The largest difference in a probability, or in a loss as a share of the first step's.
    pub difference: f64,
    /// The most that rounding explains.
    pub tolerance: f64,
}

impl Comparison {
    fn new(name: String, precision: Precision, differences: impl Iterator<Item = f64>) -> Self {
        // GPUs round f32 convolutions to 10 bits, which is all that f16 has.
        let tolerance = if precision == Precision::Bf16 { 0.05 } else { 0.01 };
        let difference = differences.map(f64::abs).max_by(f64::total_cmp).unwrap_or(f64::NAN);
        Self { name, difference, tolerance }
    }

    /// Whether the device agrees with the CPU.
    pub fn passes(&self) -> bool {
        self.difference <= self.tolerance
    }
}

/// Tries a short net of the run's own kind and width on each GPU.
pub(crate) fn prove_gpus(game: GameHandle, settings: &Settings, devices: &Devices) -> Result<(), TrainError> {
    let gpus: Vec<_> = devices.all().iter().copied().filter(|device| device.is_gpu()).collect();
    if gpus.is_empty() {
        return Ok(());
    }
    let samples = Samples::new(game, &quick_games(game, settings)?);
    let mut short = settings.clone();
    short.net.blocks = short.net.blocks.min(BLOCKS);
    let trials: Vec<_> = gpus.into_iter().map(|device| (device, settings.net.precision.on(device))).collect();
    let comparisons = compare_with_cpu(&untrained(game, &short).weights, &samples, &trials)?;
    for (&(device, _), pair) in trials.iter().zip(comparisons) {
        if let Some(failed) = pair.into_iter().find(|comparison| !comparison.passes()) {
            return Err(TrainError::WrongResults { device, failed });
        }
    }
    Ok(())
}

/// For each device and precision, how its steps of learning compare, and its outputs in play.
pub fn compare_with_cpu(
    untrained: &Weights,
    samples: &Samples,
    trials: &[(Device, Precision)],
) -> Result<Vec<[Comparison; 2]>, TrainError> {
    set_threads(1);
    let spacing = samples.count().div_ceil(POSITIONS);
    let batch = samples.batch(untrained.encoding(), (0..samples.count()).step_by(spacing));
    let mut reference = new_learner(untrained, Device::CPU, Precision::F32)?;
    let expected_losses = losses(&mut reference, &batch)?;
    let trained = reference.weights()?;
    let expected_outputs = learner_outputs(&mut reference, &batch)?;

    let mut comparisons = Vec::new();
    for &(device, precision) in trials {
        let name = |work: &str| format!("{} {work} in {precision}", untrained.spec().architecture.name());
        let found = losses(&mut new_learner(untrained, device, precision)?, &batch)?;
        let differences = found.iter().zip(&expected_losses).map(|(a, b)| (a - b) / expected_losses[0]);
        let learning = Comparison::new(name("learning"), precision, differences);

        let found = match to_device(&trained, device, precision).map_err(TrainError::in_selfplay)? {
            // An inline net never plays on the device, but its held-out losses are computed there.
            Net::Inline(_) => learner_outputs(&mut new_learner(&trained, device, precision)?, &batch)?,
            net => player_outputs(&net, batch.inputs())?,
        };
        let differences = found.iter().zip(&expected_outputs).map(|(a, b)| f64::from(a - b));
        comparisons.push([learning, Comparison::new(name("outputs"), precision, differences)]);
    }
    Ok(comparisons)
}

fn new_learner(weights: &Weights, device: Device, precision: Precision) -> Result<Learner, TrainError> {
    let settings =
        OptimiserSettings { learning_rate: LEARNING_RATE, warmup_steps: 0, ..OptimiserSettings::default() };
    Ok(Learner::new(weights, &Tensors::new(), settings, device, precision)?)
}

/// The loss of each of some steps on one batch. With so small a rate, one that is not a number is the device's fault.
fn losses(learner: &mut Learner, batch: &Batch) -> Result<Vec<f64>, TrainError> {
    for step in 1..=STEPS {
        learner.train(batch, step, 1.0)?;
    }
    match learner.take_losses() {
        Err(NetError::Diverged(_)) => Ok(vec![f64::NAN]),
        outcome => Ok(outcome?.iter().map(|losses| losses.value + losses.policy).collect()),
    }
}

/// Every position's chances, then every move's probability.
fn learner_outputs(learner: &mut Learner, batch: &Batch) -> Result<Vec<f32>, TrainError> {
    let outputs = learner.outputs(batch)?;
    Ok([outputs.wdl, outputs.policy].concat())
}

/// The same of a net that is ready to play.
fn player_outputs(net: &Net, inputs: &Inputs) -> Result<Vec<f32>, TrainError> {
    let evaluations = match net.evaluate(inputs) {
        Err(EvaluationError::NotFinite) => return Ok(vec![f32::NAN]),
        outcome => outcome.map_err(TrainError::in_selfplay)?,
    };
    let mut all: Vec<f32> = evaluations.wdls().flat_map(|wdl| wdl.probabilities()).collect();
    let mut first = all.len();
    all.extend(evaluations.logits());
    for &count in inputs.move_counts() {
        softmax(&mut all[first..first + count], 1.0);
        first += count;
    }
    Ok(all)
}
