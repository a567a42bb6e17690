//! An NNUE's step on the CPU, spread over the threads of the current rayon pool.
//!
//! Each thread finds the gradient of a share of the batch. Then each takes stretches of the weights, and does all that
//! is due to a stretch while it is in the cache: it adds up the shares, moves the weights and averages them.

use multiversion::multiversion;
use rayon::prelude::*;

use super::gradient::{self, Gradients};
use super::{Nnue, averaging_rate, step_of_tensor};
use crate::adam::{Step, update_in_one_pass};
use crate::convert::{numbers, numbers_mut};
use crate::rows::add_scaled;
use crate::{Batch, Losses};

const STRETCH: usize = 8192;

struct Stretch<'a> {
    weights: &'a mut [f32],
    averages: &'a mut [f32],
    means: &'a mut [f32],
    squares: &'a mut [f32],
    /// One for each share of the batch.
    gradients: Vec<&'a mut [f32]>,
    tensor: usize,
}

pub(super) fn take(net: &mut Nnue, batch: &Batch, step: Step<'_>) -> Losses {
    let losses = find_gradients(net, batch, step);
    let mut stretches = Vec::new();
    let mut shares: Vec<_> = net.gradient_shares.iter_mut().map(|share| share.iter_mut()).collect();
    let tensors = net.current.iter_mut().zip(&mut net.average).zip(&mut net.moments);
    for (tensor, ((weights, averages), moments)) in tensors.enumerate() {
        let mut gradients: Vec<_> =
            shares.iter_mut().flat_map(Iterator::next).map(|gradient| gradient.chunks_mut(STRETCH)).collect();
        let [means, squares] = moments.numbers_mut().map(|numbers| numbers.chunks_mut(STRETCH));
        let [weights, averages] = [weights, averages].map(|tensor| numbers_mut(tensor).chunks_mut(STRETCH));
        for ((weights, averages), (means, squares)) in weights.zip(averages).zip(means.zip(squares)) {
            let gradients = gradients.iter_mut().flat_map(Iterator::next).collect();
            stretches.push(Stretch { weights, averages, means, squares, gradients, tensor });
        }
    }
    stretches.into_par_iter().for_each(|stretch| update(stretch, step));
    losses
}

/// Leaves the gradient in the net's shares, which must be zero.
pub(super) fn find_gradients(net: &mut Nnue, batch: &Batch, step: Step<'_>) -> Losses {
    let count = rayon::current_num_threads();
    let weights = net.current.each_ref().map(numbers);
    let perspectives = net.perspectives;
    let zeros = || -> Gradients { weights.map(|tensor| vec![0.0; tensor.len()]) };
    net.gradient_shares.resize_with(count, zeros);
    let find = |(number, gradients)| {
        // The positions that have a policy come first and cost the most, so the shares are dealt like cards.
        let is_own = |position| position % count == number;
        gradient::add(weights, perspectives, batch, &is_own, step.settings, gradients)
    };
    let shares: Vec<Losses> = net.gradient_shares.par_iter_mut().enumerate().map(find).collect();
    Losses {
        value: shares.iter().map(|share| share.value).sum(),
        policy: shares.iter().map(|share| share.policy).sum(),
        ..Losses::default()
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2+fma"))]
fn update(stretch: Stretch, step: Step) {
    let Stretch { weights, averages, means, squares, mut gradients, tensor } = stretch;
    let Some((total, others)) = gradients.split_first_mut() else { return };
    for gradient in others {
        add_scaled(total, gradient, 1.0);
        gradient.fill(0.0);
    }
    update_in_one_pass(weights, total, means, squares, step_of_tensor(step, tensor));
    total.fill(0.0);
    let rate = averaging_rate(step) as f32;
    for (average, weight) in averages.iter_mut().zip(weights) {
        *average += rate * (*weight - *average);
    }
}
