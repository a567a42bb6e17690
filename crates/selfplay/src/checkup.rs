//! Whether a device computes what the CPU does, and which settings suit it.

use std::time::Duration;

use vibria_model::{Architecture, BatchEvaluator, Encode, GridBatch, Tensors, TowerSize, Weights, Widths};
use vibria_net::{
    Batch, BatchBuilder, Device, Learner, OptimiserSettings, Precision, ResnetEvaluator, set_threads,
};

use crate::bench::{examples, forward, quick_games};
use crate::engine::Engine;
use crate::replay::Example;
use crate::seeds::{self, Purpose};
use crate::settings::Settings;
use crate::{Overrides, TrainError};

const STEPS: u64 = 8;
const POSITIONS: usize = 64;
const TIME_PER_TRIAL: Duration = Duration::from_millis(300);
/// A smaller batch means fresher games, so it is preferred until it is this much slower than the fastest.
const FAST_ENOUGH: f64 = 0.9;

/// What was found out about one device.
#[derive(Clone, Debug)]
pub struct Checkup {
    /// Its results against the CPU's.
    pub comparisons: Vec<Comparison>,
    /// The resnet that was timed.
    pub timed: Architecture,
    /// The smallest batch that is nearly as fast as any.
    pub batch_size: usize,
    /// The evaluations a second at that size, in f32 and in bf16.
    pub rates: [f64; 2],
}

/// One computation, done on the device and in f32 on the CPU.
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
        // GPUs round f32 convolutions to 10 bits.
        let tolerance = if precision == Precision::Bf16 { 0.05 } else { 0.01 };
        Self { name, difference: differences.max_by(f64::total_cmp).unwrap_or(f64::NAN), tolerance }
    }

    /// Whether the device agrees with the CPU.
    pub fn passes(&self) -> bool {
        self.difference <= self.tolerance
    }
}

/// Trains and evaluates small nets for the game `G` on a device and on the CPU, then times a resnet.
pub fn check_device<G: Encode>(device: Device) -> Result<Checkup, TrainError> {
    set_threads(1);
    let mut overrides = Overrides::default();
    overrides.add_assignment("doctor", "net.architecture=resnet")?;
    let (settings, _) = Settings::for_new_run(G::NAME, &overrides, device.is_gpu())?;
    let all = examples::<G>(&quick_games::<G>(&settings));
    let spacing = all.len().div_ceil(POSITIONS);
    let examples: Vec<_> = all.into_iter().step_by(spacing).collect();

    let sparse = Architecture::Sparse(Widths::default());
    let resnet = Architecture::Resnet(TowerSize::new(2, 16, Widths::default()));
    let mut comparisons = compare(sparse, "sparse", &[(Precision::F32, "f32")], &examples, device)?;
    comparisons.extend(compare(
        resnet,
        "resnet",
        &[(Precision::F32, "f32"), (Precision::Bf16, "bf16")],
        &examples,
        device,
    )?);

    let timed = settings.net.architecture();
    let rate = |precision, size| {
        let engine = Engine::new::<G>(&untrained::<G>(timed), &device.into(), precision)?;
        forward::rate(&engine, &examples, size, 1, TIME_PER_TRIAL)
    };
    let mut trials = Vec::new();
    for size in if device.is_gpu() { [256, 512, 1024, 2048] } else { [8, 16, 32, 64] } {
        match rate(Precision::Auto, size) {
            Err(TrainError::OutOfMemory { .. }) if !trials.is_empty() => break,
            found => trials.push((size, found?)),
        }
    }
    let fastest = trials.iter().map(|trial| trial.1).fold(0.0, f64::max);
    let (batch_size, _) =
        trials.iter().find(|trial| trial.1 >= FAST_ENOUGH * fastest).copied().unwrap_or(trials[0]);
    let rates = [rate(Precision::F32, batch_size)?, rate(Precision::Bf16, batch_size)?];
    Ok(Checkup { comparisons, timed, batch_size, rates })
}

fn untrained<G: Encode>(architecture: Architecture) -> Weights {
    Weights::random::<G>(architecture, &mut seeds::random(1, Purpose::Weights, 0))
}

fn compare<G: Encode>(
    architecture: Architecture,
    net_name: &str,
    precisions: &[(Precision, &str)],
    examples: &[Example<G>],
    device: Device,
) -> Result<Vec<Comparison>, TrainError> {
    let mut builder = BatchBuilder::new(architecture);
    for example in examples.iter() {
        builder.push(&example.position, &example.moves, &example.target);
    }
    let batch = builder.build();
    let learner = |weights: &Weights, device, precision| {
        Learner::new(weights, &Tensors::new(), OptimiserSettings::default(), device, precision)
    };
    let mut reference = learner(&untrained::<G>(architecture), Device::CPU, Precision::F32)?;
    let expected_losses = losses(&mut reference, &batch)?;
    let trained = reference.weights()?;
    let outputs = reference.outputs(&batch)?;
    let expected = [outputs.wdl, outputs.policy].concat();

    let mut comparisons = Vec::new();
    for &(precision, precision_name) in precisions {
        let name = |work: &str| format!("{net_name} {work} in {precision_name}");
        let found = losses(&mut learner(&untrained::<G>(architecture), device, precision)?, &batch)?;
        let differences = found.iter().zip(&expected_losses).map(|(a, b)| (a - b).abs() / expected_losses[0]);
        comparisons.push(Comparison::new(name("learning"), precision, differences));

        let found = match &trained {
            Weights::Resnet(weights) => ResnetEvaluator::new(weights, device, precision)
                .and_then(|net| probabilities(&net, examples))
                .map_err(|error| TrainError::device(error, "batching.batch_size"))?,
            Weights::Sparse(_) => learner(&trained, device, precision)?
                .outputs(&batch)
                .map(|found| [found.wdl, found.policy].concat())?,
        };
        let differences = found.iter().zip(&expected).map(|(a, b)| f64::from(a - b).abs());
        comparisons.push(Comparison::new(name("outputs"), precision, differences));
    }
    Ok(comparisons)
}

/// The loss of each of some steps on one batch.
fn losses(learner: &mut Learner, batch: &Batch) -> Result<Vec<f64>, TrainError> {
    (1..=STEPS)
        .map(|step| Ok(learner.train(batch, step, 1.0).map(|losses| losses.value + losses.policy)?))
        .collect()
}

/// Every position's chances, then every move's probability.
fn probabilities<G: Encode>(
    net: &dyn BatchEvaluator,
    examples: &[Example<G>],
) -> Result<Vec<f32>, vibria_model::EvaluationError> {
    let mut inputs = GridBatch::default();
    for example in examples {
        inputs.push(&example.position, &example.moves);
    }
    let evaluations = net.submit(&inputs)?()?;
    let mut all: Vec<f32> = evaluations.chances().flat_map(|chances| chances.probabilities()).collect();
    let mut logits = evaluations.logits().iter();
    for &count in inputs.move_counts() {
        let weights: Vec<f64> = logits.by_ref().take(count).map(|&logit| f64::from(logit).exp()).collect();
        let total: f64 = weights.iter().sum();
        all.extend(weights.iter().map(|weight| (weight / total) as f32));
    }
    Ok(all)
}
