//! The bare net: no search, and no encoding.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use vibria_model::{BatchedNet, EvaluationError, GridBatch, InlineNet};
use vibria_selfplay::{Agent, TrainError, on_threads};

use super::rate;
use super::stages::Samples;

/// The positions that `threads` threads get evaluated each second.
pub(crate) fn evaluation_rate(
    agent: &Agent,
    samples: &Samples,
    batch_size: usize,
    threads: usize,
    time: Duration,
) -> Result<f64, TrainError> {
    let rates = on_threads(threads, |number| match agent {
        Agent::Inline(net) => Ok(inline_rate(net, samples, time)),
        Agent::Batched(copies) => {
            let net = &*copies[number % copies.len()];
            let batch = samples.batch(net.encoding(), (0..samples.len()).cycle().take(batch_size));
            batched_rate(net, batch.inputs().planes(), time).map_err(TrainError::in_selfplay)
        }
        Agent::AlphaBeta(_) => unreachable!("only nets are measured"),
    });
    rates.into_iter().sum()
}

fn batched_rate(net: &dyn BatchedNet, batch: &GridBatch, time: Duration) -> Result<f64, EvaluationError> {
    net.submit(batch)?()?;
    let started = Instant::now();
    let mut count = 0;
    while count == 0 || started.elapsed() < time {
        net.submit(batch)?()?;
        count += batch.len();
    }
    Ok(count as f64 / started.elapsed().as_secs_f64())
}

/// Value and policy both, though a search asks for most positions' value alone.
fn inline_rate(net: &Arc<dyn InlineNet>, samples: &Samples, time: Duration) -> f64 {
    let batch = samples.batch(net.encoding(), 0..samples.len());
    let mut evaluator = Arc::clone(net).evaluator();
    rate(time, || {
        for (position_features, move_features) in batch.inputs().features().positions() {
            evaluator.read_position(position_features);
            black_box(evaluator.wdl());
            black_box(evaluator.logits(move_features));
        }
        samples.len() as u64
    })
}
