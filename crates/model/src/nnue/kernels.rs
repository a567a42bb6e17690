//! The inner loops of an NNUE in play. Each is compiled for several instruction sets and picked at run time.
//!
//! They are plain loops over blocks of a fixed size, which the compiler turns into vector instructions.

use multiversion::multiversion;

use super::inference::{MOVE_SCALE, POSITION_SCALE, QuantisedNet};
use crate::FeatureChanges;

pub(super) const LANES: usize = 16;

/// One AVX2 register.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Integers([i16; LANES]);

/// The products of a block's lanes, added in pairs.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Products([i32; LANES / 2]);

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Floats(pub [f32; LANES]);

impl Integers {
    pub const ZERO: Self = Self([0; LANES]);

    #[inline(always)]
    fn combine(&mut self, other: &Self, operation: impl Fn(i16, i16) -> i16) {
        for lane in 0..LANES {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
    }
}

impl Products {
    pub const ZERO: Self = Self([0; LANES / 2]);
}

impl Floats {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    fn add_product(&mut self, a: &Self, b: &Self) {
        for lane in 0..LANES {
            self.0[lane] += a.0[lane] * b.0[lane];
        }
    }

    /// To the nearest integer in range. Adding 1.5 × 2²³ leaves that in a float's low bits, and needs no branch.
    #[inline(always)]
    fn quantised(&self, scale: f32) -> Integers {
        const ROUNDER: f32 = 12_582_912.0;
        let mut block = Integers::ZERO;
        for lane in 0..LANES {
            let limit = f32::from(i16::MAX);
            block.0[lane] = ((self.0[lane] * scale).clamp(-limit, limit) + ROUNDER).to_bits() as i16;
        }
        block
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn quantise_all(blocks: &[Floats], scale: f32) -> Vec<Integers> {
    blocks.iter().map(|block| block.quantised(scale)).collect()
}

/// Puts the accumulator that starts at block `from`, with the changes made, at block `to`.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn accumulate(
    net: &QuantisedNet,
    changes: &FeatureChanges,
    accumulators: &mut [Integers],
    from: usize,
    to: usize,
) {
    // Eight blocks at a time is what fits in the registers.
    let mut first = 0;
    while first < net.row_blocks {
        let [from, to] = [from + first, to + first];
        first += match (net.perspectives, net.row_blocks - first) {
            (2, 4..) => accumulate_part::<2, 4>(net, changes, first, accumulators, from, to),
            (2, 2..) => accumulate_part::<2, 2>(net, changes, first, accumulators, from, to),
            (2, _) => accumulate_part::<2, 1>(net, changes, first, accumulators, from, to),
            (_, 8..) => accumulate_part::<1, 8>(net, changes, first, accumulators, from, to),
            (_, 4..) => accumulate_part::<1, 4>(net, changes, first, accumulators, from, to),
            (_, _) => accumulate_part::<1, 1>(net, changes, first, accumulators, from, to),
        };
    }
}

/// Does `BLOCKS` blocks of each perspective, from block `first` of the rows, and gives that number.
#[inline(always)]
fn accumulate_part<const PERSPECTIVES: usize, const BLOCKS: usize>(
    net: &QuantisedNet,
    changes: &FeatureChanges<'_>,
    first: usize,
    accumulators: &mut [Integers],
    from: usize,
    to: usize,
) -> usize {
    let row = |feature: u16, perspective: usize| {
        &net.position_embedding[(usize::from(feature) ^ perspective) * net.row_blocks + first..][..BLOCKS]
    };
    let mut sums = [[Integers::ZERO; BLOCKS]; PERSPECTIVES];
    for (perspective, sums) in sums.iter_mut().enumerate() {
        sums.copy_from_slice(&accumulators[from + perspective * net.row_blocks..][..BLOCKS]);
    }
    for &feature in changes.added {
        for (perspective, sums) in sums.iter_mut().enumerate() {
            for (sum, block) in sums.iter_mut().zip(row(feature, perspective)) {
                sum.combine(block, i16::wrapping_add);
            }
        }
    }
    for &feature in changes.removed {
        for (perspective, sums) in sums.iter_mut().enumerate() {
            for (sum, block) in sums.iter_mut().zip(row(feature, perspective)) {
                sum.combine(block, i16::wrapping_sub);
            }
        }
    }
    for (perspective, sums) in sums.iter().enumerate() {
        accumulators[to + perspective * net.row_blocks..][..BLOCKS].copy_from_slice(sums);
    }
    BLOCKS
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
pub(super) fn activate(
    net: &QuantisedNet,
    accumulator: &[Integers],
    is_flipped: bool,
    hidden: &mut [Floats],
) {
    let blocks = hidden.chunks_exact_mut(net.row_blocks).zip(net.position_bias.chunks_exact(net.row_blocks));
    for (perspective, (hidden, biases)) in blocks.enumerate() {
        let sums = &accumulator[(perspective ^ usize::from(is_flipped)) * net.row_blocks..][..net.row_blocks];
        for (index, (output, (sums, bias))) in hidden.iter_mut().zip(sums.iter().zip(biases)).enumerate() {
            activate_block(sums, bias, &FLOORS[index.min(1)], output);
        }
    }
}

/// The lowest value of each lane, in a perspective's first block and in the others.
static FLOORS: [Floats; 2] = {
    let mut floors = [Floats::ZERO; 2];
    floors[0].0[0] = f32::MIN;
    floors
};

#[inline(always)]
fn activate_block(sums: &Integers, bias: &Floats, floors: &Floats, output: &mut Floats) {
    for lane in 0..LANES {
        let input = f32::from(sums.0[lane]) * POSITION_SCALE.recip() + bias.0[lane];
        output.0[lane] = if input > floors.0[lane] { input } else { floors.0[lane] };
    }
}

/// The logits of a win, a draw and a loss, before their biases.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn value_sums(head: &[[Floats; 3]], hidden: &[Floats]) -> [f32; 3] {
    let mut products = [Floats::ZERO; 3];
    for (block, weights) in hidden.iter().zip(head) {
        for outcome in 0..3 {
            products[outcome].add_product(block, &weights[outcome]);
        }
    }
    sum_lanes(&products)
}

/// Kept apart from the loop that fills the blocks, which the compiler would otherwise narrow to match it.
#[inline(never)]
fn sum_lanes(blocks: &[Floats; 3]) -> [f32; 3] {
    let mut sums = [0.0; 3];
    for (sum, Floats(lanes)) in sums.iter_mut().zip(blocks) {
        let mut quarters = [0.0; 4];
        for lane in 0..4 {
            quarters[lane] = (lanes[lane] + lanes[lane + 4]) + (lanes[lane + 8] + lanes[lane + 12]);
        }
        *sum = (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
    }
    sums
}

/// What the position adds to the hidden layer of each of its moves.
#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
pub(super) fn project(net: &QuantisedNet, hidden: &[Floats], context: &mut [Integers]) {
    let (rows, _) = net.context.as_chunks::<LANES>();
    for (output, rows) in context.iter_mut().zip(rows.chunks(hidden.len())) {
        // Four sums, so that no addition waits for the one before.
        let mut sums = [Floats::ZERO; 4];
        for (inputs, rows) in hidden.iter().zip(rows) {
            for lane in 0..LANES {
                sums[lane % 4].add_product(&Floats([inputs.0[lane]; LANES]), &rows[lane]);
            }
        }
        let mut total = Floats::ZERO;
        for lane in 0..LANES {
            total.0[lane] = (sums[0].0[lane] + sums[1].0[lane]) + (sums[2].0[lane] + sums[3].0[lane]);
        }
        *output = total.quantised(MOVE_SCALE);
    }
}

/// For each move, its hidden layer times the policy head, not yet summed across the lanes.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn move_products(
    net: &QuantisedNet,
    features: &[u16],
    context: &[Integers],
    products: &mut [Products],
) {
    let mut first = 0;
    while first < context.len() {
        first += match context.len() - first {
            1 => add_move_products::<1>(net, features, context, first, products),
            _ => add_move_products::<2>(net, features, context, first, products),
        };
    }
}

/// Does `BLOCKS` blocks of the move layer, from block `first`, and gives that number.
#[inline(always)]
fn add_move_products<const BLOCKS: usize>(
    net: &QuantisedNet,
    features: &[u16],
    context: &[Integers],
    first: usize,
    products: &mut [Products],
) -> usize {
    let mut floors = [Integers::ZERO; BLOCKS];
    if first == 0 {
        floors[0].0[0] = i16::MIN;
    }
    let mut shared = [Integers::ZERO; BLOCKS];
    shared.copy_from_slice(&context[first..][..BLOCKS]);
    let head = &net.policy_head[first..][..BLOCKS];
    for (features, products) in features.chunks_exact(net.features_per_move).zip(products) {
        let mut sums = shared;
        for &feature in features {
            let row = &net.move_embedding[usize::from(feature) * context.len() + first..][..BLOCKS];
            for block in 0..BLOCKS {
                sums[block].combine(&row[block], i16::saturating_add);
            }
        }
        for block in 0..BLOCKS {
            sums[block].combine(&floors[block], i16::max);
            add_pairs(&sums[block], &head[block], products);
        }
    }
    BLOCKS
}

/// On x86 this is `pmaddwd`.
#[inline(always)]
fn add_pairs(a: &Integers, b: &Integers, products: &mut Products) {
    let mut wide = [0; LANES];
    for (lane, product) in wide.iter_mut().enumerate() {
        *product = i32::from(a.0[lane]) * i32::from(b.0[lane]);
    }
    for pair in 0..LANES / 2 {
        products.0[pair] = products.0[pair].wrapping_add(wide[2 * pair].wrapping_add(wide[2 * pair + 1]));
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn sum_products(products: &[Products], scale: f32, logits: &mut [f32]) {
    for (Products(pairs), logit) in products.iter().zip(logits) {
        *logit = pairs.iter().fold(0i32, |sum, &pair| sum.wrapping_add(pair)) as f32 * scale;
    }
}
