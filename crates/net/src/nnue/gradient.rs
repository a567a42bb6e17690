//! An NNUE's gradient on the CPU, one position at a time. A test holds it to autograd's.
//!
//! libtorch would write out a row for each move of the batch, and pass over them a dozen times. Here a position's
//! rows never leave the cache, which is several times faster.

use multiversion::multiversion;
use vibria_mcts::softmax;

use crate::rows::{add_scaled, add_to_rows, dot, sum_rows};
use crate::{Batch, Losses, OptimiserSettings};

/// Every width of a move layer is a multiple of this.
const LANES: usize = 16;
/// Where each head's three rows begin.
const VALUE_ROW: usize = 0;
const QUIET_ROW: usize = 3;

/// For each of a net's tensors, in their order.
pub(super) type Gradients = [Vec<f32>; 7];

/// The tensors of a net, or their gradients.
struct Net<T> {
    position_embedding: T,
    position_bias: T,
    value_head: T,
    value_bias: T,
    context: T,
    move_embedding: T,
    policy_head: T,
}

impl<T> From<[T; 7]> for Net<T> {
    fn from(tensors: [T; 7]) -> Self {
        let [position_embedding, position_bias, value_head, value_bias, context, move_embedding, policy_head] =
            tensors;
        Self {
            position_embedding,
            position_bias,
            value_head,
            value_bias,
            context,
            move_embedding,
            policy_head,
        }
    }
}

/// The passes forward and back for one position after another.
struct Pass<'a> {
    weights: Net<&'a [f32]>,
    gradients: Net<&'a mut [f32]>,
    perspectives: usize,
    features_per_move: usize,
    hidden: Vec<f32>,
    hidden_gradient: Vec<f32>,
    /// For each block of the move layer, its activations for each move.
    move_hidden: Vec<[f32; LANES]>,
    /// For each move, its logit, then its probability, then the logit's gradient.
    logits: Vec<f32>,
}

/// Adds to `gradients` those of some of the batch's positions, and gives their part of its losses.
pub(super) fn add(
    weights: [&[f32]; 7],
    perspectives: usize,
    batch: &Batch,
    is_own: &dyn Fn(usize) -> bool,
    settings: &OptimiserSettings,
    gradients: &mut Gradients,
) -> Losses {
    let weights = Net::from(weights);
    let width = weights.position_bias.len();
    let mut pass = Pass {
        weights,
        gradients: gradients.each_mut().map(Vec::as_mut_slice).into(),
        perspectives,
        features_per_move: batch.inputs.encoding().input_shape().features_per_move,
        hidden: vec![0.0; width],
        hidden_gradient: vec![0.0; width],
        move_hidden: Vec::new(),
        logits: Vec::new(),
    };
    let value_weight = (batch.len() as f32).recip();
    let policy_weight = (batch.policy_count.max(1) as f32).recip();
    let mut losses = Losses::default();
    let mut policies = batch.targets.policy.as_slice();
    for (position, (features, move_features)) in batch.inputs.features().positions().enumerate() {
        let (policy, rest) = policies.split_at(move_features.len() / pass.features_per_move);
        policies = rest;
        if !is_own(position) {
            continue;
        }
        hidden_forward(&mut pass, features);
        let wdl = &batch.targets.wdl[position];
        pass.hidden_gradient.fill(0.0);
        losses.value += f64::from(value_weight * value_head(&mut pass, VALUE_ROW, wdl, value_weight));
        if batch.targets.is_quiet[position] {
            value_head(&mut pass, QUIET_ROW, wdl, value_weight * settings.quiet_value_weight as f32);
        }
        if !policy.is_empty() {
            policy_forward(&mut pass, move_features, policy.len());
            losses.policy += f64::from(policy_weight * divergence(&mut pass.logits, policy, policy_weight));
            policy_backward(&mut pass, move_features, settings.policy_gradient_share as f32);
        }
        hidden_backward(&mut pass, features, value_weight * settings.revival_weight as f32);
    }
    losses
}

/// The Kullback–Leibler divergence from `target`. The logits become its gradient, times `weight`.
fn divergence(logits: &mut [f32], target: &[f32], weight: f32) -> f32 {
    softmax(logits, 1.0);
    cross_entropy_step(logits, target, weight)
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2+fma"))]
fn cross_entropy_step(probabilities: &mut [f32], target: &[f32], weight: f32) -> f32 {
    let mut total = [0.0; LANES];
    let mut loss = [0.0; LANES];
    for (probabilities, target) in probabilities.chunks(LANES).zip(target.chunks(LANES)) {
        for (lane, (&probability, &wanted)) in probabilities.iter().zip(target).enumerate() {
            total[lane] += wanted;
            loss[lane] += wanted * (ln(wanted) - ln(probability));
        }
    }
    let total: f32 = total.iter().sum();
    for (probability, wanted) in probabilities.iter_mut().zip(target) {
        *probability = weight * (*probability * total - wanted);
    }
    loss.iter().sum()
}

/// The natural logarithm to within 2 × 10⁻⁵, in a form that vectorises. It is finite at 0.
#[inline(always)]
fn ln(number: f32) -> f32 {
    let bits = number.to_bits();
    let exponent = (bits >> 23) as i32 - 127;
    let mantissa = f32::from_bits(bits & 0x007f_ffff | 1f32.to_bits());
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let series = 2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0)));
    exponent as f32 * std::f32::consts::LN_2 + ratio * series
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2+fma"))]
fn hidden_forward(pass: &mut Pass, features: &[u16]) {
    let row_width = pass.hidden.len() / pass.perspectives;
    pass.hidden.copy_from_slice(pass.weights.position_bias);
    for (perspective, hidden) in pass.hidden.chunks_exact_mut(row_width).enumerate() {
        sum_rows(pass.weights.position_embedding, features, perspective, hidden);
        for unit in &mut hidden[1..] {
            *unit = unit.max(0.0);
        }
    }
}

/// `revival` is the gradient that pushes up a unit that is off.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2+fma"))]
fn hidden_backward(pass: &mut Pass, features: &[u16], revival: f32) {
    let row_width = pass.hidden.len() / pass.perspectives;
    for (gradients, hidden) in
        pass.hidden_gradient.chunks_exact_mut(row_width).zip(pass.hidden.chunks_exact(row_width))
    {
        for (gradient, &unit) in gradients[1..].iter_mut().zip(&hidden[1..]) {
            *gradient = if unit > 0.0 { *gradient } else { -revival };
        }
    }
    add_scaled(pass.gradients.position_bias, &pass.hidden_gradient, 1.0);
    for (perspective, gradient) in pass.hidden_gradient.chunks_exact(row_width).enumerate() {
        add_to_rows(pass.gradients.position_embedding, features, perspective, gradient);
    }
}

/// Gives a value head's loss, and adds to the hidden layer's gradient.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2+fma"))]
fn value_head(pass: &mut Pass, first_row: usize, target: &[f32; 3], weight: f32) -> f32 {
    let width = pass.hidden.len();
    let mut logits = [0.0; 3];
    for (row, logit) in (first_row..).zip(&mut logits) {
        *logit = dot(&pass.weights.value_head[row * width..][..width], &pass.hidden)
            + pass.weights.value_bias[row];
    }
    let loss = divergence(&mut logits, target, weight);
    for (row, of_logit) in (first_row..).zip(logits) {
        add_scaled(&mut pass.hidden_gradient, &pass.weights.value_head[row * width..][..width], of_logit);
        add_scaled(&mut pass.gradients.value_head[row * width..][..width], &pass.hidden, of_logit);
        pass.gradients.value_bias[row] += of_logit;
    }
    loss
}

/// The lowest value of each lane in a block of the move layer.
#[inline(always)]
fn floors(block: usize) -> [f32; LANES] {
    let mut floors = [0.0; LANES];
    if block == 0 {
        floors[0] = f32::MIN;
    }
    floors
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2+fma"))]
fn policy_forward(pass: &mut Pass, features: &[u16], move_count: usize) {
    let (heads, _) = pass.weights.policy_head.as_chunks::<LANES>();
    let (context, _) = pass.weights.context.as_chunks::<LANES>();
    let (embedding, _) = pass.weights.move_embedding.as_chunks::<LANES>();
    pass.move_hidden.resize(heads.len() * move_count, [0.0; LANES]);
    pass.logits.clear();
    pass.logits.resize(move_count, 0.0);
    for (block, move_hidden) in pass.move_hidden.chunks_exact_mut(move_count).enumerate() {
        let mut shared = [0.0; LANES];
        for (unit, &activation) in pass.hidden.iter().enumerate() {
            add_scaled(&mut shared, &context[unit * heads.len() + block], activation);
        }
        let floors = floors(block);
        for (features, activations) in
            features.chunks_exact(pass.features_per_move).zip(move_hidden.iter_mut())
        {
            let mut sums = shared;
            for &feature in features {
                add_scaled(&mut sums, &embedding[usize::from(feature) * heads.len() + block], 1.0);
            }
            for lane in 0..LANES {
                activations[lane] = if sums[lane] > floors[lane] { sums[lane] } else { floors[lane] };
            }
        }
        add_dots(move_hidden, &heads[block], &mut pass.logits);
    }
}

/// Kept apart from the loop that fills the blocks, which the compiler would otherwise narrow to match it.
#[inline(never)]
fn add_dots(blocks: &[[f32; LANES]], head: &[f32; LANES], logits: &mut [f32]) {
    for (block, logit) in blocks.iter().zip(logits) {
        *logit += dot(block, head);
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2+fma"))]
fn policy_backward(pass: &mut Pass, features: &[u16], policy_share: f32) {
    let (heads, _) = pass.weights.policy_head.as_chunks::<LANES>();
    let (context, _) = pass.weights.context.as_chunks::<LANES>();
    let (of_heads, _) = pass.gradients.policy_head.as_chunks_mut::<LANES>();
    let (of_context, _) = pass.gradients.context.as_chunks_mut::<LANES>();
    let (of_embedding, _) = pass.gradients.move_embedding.as_chunks_mut::<LANES>();
    for (block, move_hidden) in pass.move_hidden.chunks_exact(pass.logits.len()).enumerate() {
        let floors = floors(block);
        let head = heads[block];
        let mut of_head = [0.0; LANES];
        let mut of_shared = [0.0; LANES];
        let moves = features.chunks_exact(pass.features_per_move).zip(move_hidden).zip(&pass.logits);
        for ((features, activations), &of_logit) in moves {
            let mut of_sums = [0.0; LANES];
            for lane in 0..LANES {
                of_sums[lane] = if activations[lane] > floors[lane] { of_logit * head[lane] } else { 0.0 };
            }
            add_scaled(&mut of_head, activations, of_logit);
            add_scaled(&mut of_shared, &of_sums, 1.0);
            for &feature in features {
                add_scaled(&mut of_embedding[usize::from(feature) * heads.len() + block], &of_sums, 1.0);
            }
        }
        add_scaled(&mut of_heads[block], &of_head, 1.0);
        for (unit, &activation) in pass.hidden.iter().enumerate() {
            add_scaled(&mut of_context[unit * heads.len() + block], &of_shared, activation);
        }
        for of_lane in &mut of_shared {
            *of_lane *= policy_share;
        }
        add_context_dots(&context[block..], heads.len(), &of_shared, &mut pass.hidden_gradient);
    }
}

/// As [`add_dots`], for every `stride`-th block.
#[inline(never)]
fn add_context_dots(blocks: &[[f32; LANES]], stride: usize, gradient: &[f32; LANES], sums: &mut [f32]) {
    for (block, sum) in blocks.iter().step_by(stride).zip(sums) {
        *sum += dot(block, gradient);
    }
}
