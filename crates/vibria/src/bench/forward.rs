//! The bare net: no search, and no encoding.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use vibria_model::InlineNet;
use vibria_selfplay::machine::{Samples, batched_rate};
use vibria_selfplay::{Agent, TrainError, on_threads};

use super::rate;

/// The positions that `threads` threads get evaluated each second.
pub(super) fn evaluation_rate(
    agent: &Agent,
    samples: &Samples,
    batch_size: usize,
    threads: usize,
    time: Duration,
) -> Result<f64, TrainError> {
    let rates = on_threads(threads, |number| match agent {
        Agent::Inline(net) => Ok(inline_rate(net, samples, time)),
        Agent::Batched(copies) => batched_rate(&*copies[number % copies.len()], samples, batch_size, time)
            .map_err(TrainError::in_selfplay),
        Agent::AlphaBeta(_) => unreachable!("only nets are measured"),
    });
    rates.into_iter().sum()
}

/// Value and policy both, though a search asks for most positions' value alone.
fn inline_rate(net: &Arc<dyn InlineNet>, samples: &Samples, time: Duration) -> f64 {
    let batch = samples.batch(net.encoding(), 0..samples.count());
    let mut evaluator = Arc::clone(net).evaluator();
    rate(time, || {
        for (position_features, move_features) in batch.inputs().features().positions() {
            evaluator.read_position(position_features);
            black_box(evaluator.wdl());
            black_box(evaluator.logits(move_features));
        }
        samples.count() as u64
    })
}
