//! The bare net: no search, and no encoding.

use std::hint::black_box;
use std::time::{Duration, Instant};

use vibria_model::{Activations, BatchEvaluator, Encode, EvaluationError, GridBatch, SparseNet};

use super::on_threads;
use crate::TrainError;
use crate::engine::Engine;
use crate::replay::Example;

/// The positions that `threads` threads get evaluated each second.
pub(crate) fn rate<G: Encode>(
    engine: &Engine,
    examples: &[Example<G>],
    batch_size: usize,
    threads: usize,
    time: Duration,
) -> Result<f64, TrainError> {
    let rates = on_threads(threads, |number| match engine {
        Engine::Sparse(net) => Ok(inline_rate(net, examples, time)),
        Engine::Resnet(copies) => batched_rate(&*copies[number % copies.len()], examples, batch_size, time)
            .map_err(|error| TrainError::device(error, "batching.batch_size")),
        Engine::AlphaBeta(_) => unreachable!("only nets are measured"),
    })?;
    Ok(rates.iter().sum())
}

fn batched_rate<G: Encode>(
    net: &dyn BatchEvaluator,
    examples: &[Example<G>],
    size: usize,
    time: Duration,
) -> Result<f64, EvaluationError> {
    let mut batch = GridBatch::default();
    for example in examples.iter().cycle().take(size) {
        batch.push(&example.position, &example.moves);
    }
    net.submit(&batch)?()?;
    let started = Instant::now();
    let mut count = 0;
    while count == 0 || started.elapsed() < time {
        net.submit(&batch)?()?;
        count += size;
    }
    Ok(count as f64 / started.elapsed().as_secs_f64())
}

/// Value and policy both, though a search asks for most positions' value alone.
fn inline_rate<G: Encode>(net: &SparseNet, examples: &[Example<G>], time: Duration) -> f64 {
    let encode = |example: &Example<G>| {
        let mut features = (Vec::new(), Vec::new());
        example.position.encode(&example.moves, &mut features.0, &mut features.1);
        features
    };
    let encoded = examples.iter().map(encode).collect::<Vec<_>>();
    let mut activations = Activations::default();
    let started = Instant::now();
    let mut count = 0;
    while started.elapsed() < time {
        for (position, moves) in &encoded {
            net.read_position(position, &mut activations);
            black_box(net.chances(&activations));
            black_box(net.logits(moves, &mut activations));
        }
        count += encoded.len();
    }
    count as f64 / started.elapsed().as_secs_f64()
}
