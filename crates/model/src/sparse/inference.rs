//! Sparse nets evaluated inline. Each kernel is compiled for several instruction sets and picked at run time.

use std::array;
use std::sync::Arc;

use multiversion::multiversion;
use vibria_rules::Wdl;

use super::TENSOR_NAMES;
use crate::net::wdl_of_logits;
use crate::{Encoding, InlineEvaluator, InlineNet, NetSize, Tensor, Weights};

const LANES: usize = NetSize::WIDTH_STEP;

/// One cache line of numbers: one AVX-512 register, two of AVX2 or four of SSE.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct Block([f32; LANES]);

impl Block {
    const ZERO: Self = Self([0.0; LANES]);
    /// The activation's lower limits in a layer's first block, whose lane 0 is linear.
    const FIRST_FLOOR: Self = {
        let mut floor = Self::ZERO;
        floor.0[0] = f32::MIN;
        floor
    };

    #[inline(always)]
    fn combine(mut self, other: &Self, operation: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..LANES {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    fn plus(self, other: &Self) -> Self {
        self.combine(other, |a, b| a + b)
    }

    #[inline(always)]
    fn times(self, other: &Self) -> Self {
        self.combine(other, |a, b| a * b)
    }

    #[inline(always)]
    fn activated(self, block: usize) -> Self {
        let floor = if block == 0 { &Self::FIRST_FLOOR } else { &Self::ZERO };
        self.combine(floor, |x, floor| if x > floor { x } else { floor })
    }

    #[inline(always)]
    fn sum(&self) -> f32 {
        let halves: [f32; 8] = array::from_fn(|lane| self.0[lane] + self.0[lane + 8]);
        let quarters: [f32; 4] = array::from_fn(|lane| halves[lane] + halves[lane + 4]);
        (quarters[0] + quarters[2]) + (quarters[1] + quarters[3])
    }
}

/// A sparse net laid out for evaluating one position at a time. Threads can share it.
#[derive(Debug)]
pub(super) struct SparseNet {
    encoding: Encoding,
    position_embedding: Vec<Block>,
    value_head: Vec<Block>,
    value_bias: [f32; 3],
    context: Vec<Block>,
    move_embedding: Vec<Block>,
    policy_head: Vec<Block>,
    features_per_move: usize,
}

impl SparseNet {
    /// Copies the weights into aligned blocks.
    pub fn new(weights: &Weights) -> Self {
        let blocks = |tensor: &Tensor| tensor.values().as_chunks().0.iter().copied().map(Block).collect();
        let [position_embedding, value_head, value_bias, context, move_embedding, policy_head] =
            TENSOR_NAMES.map(|name| &weights.tensors()[name]);
        Self {
            encoding: weights.encoding(),
            position_embedding: blocks(position_embedding),
            value_head: blocks(value_head),
            value_bias: array::from_fn(|outcome| value_bias.values()[outcome]),
            context: blocks(context),
            move_embedding: blocks(move_embedding),
            policy_head: blocks(policy_head),
            features_per_move: weights.encoding().input_shape().features_per_move,
        }
    }
}

impl InlineNet for SparseNet {
    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn evaluator(self: Arc<Self>) -> Box<dyn InlineEvaluator> {
        Box::new(SparseEvaluator {
            hidden: vec![Block::ZERO; self.value_head.len() / 3],
            context: vec![Block::ZERO; self.policy_head.len()],
            products: Vec::new(),
            logits: Vec::new(),
            net: self,
        })
    }
}

/// The net, and its activations for the position last read.
struct SparseEvaluator {
    net: Arc<SparseNet>,
    hidden: Vec<Block>,
    context: Vec<Block>,
    products: Vec<Block>,
    logits: Vec<f32>,
}

impl InlineEvaluator for SparseEvaluator {
    fn read_position(&mut self, features: &[u16]) {
        hidden_layer(&self.net.position_embedding, features, &mut self.hidden);
    }

    fn wdl(&self) -> Wdl {
        wdl_of_logits(value_logits(&self.net, &self.hidden))
    }

    fn logits(&mut self, move_features: &[u16]) -> &[f32] {
        let move_count = move_features.len() / self.net.features_per_move;
        self.products.clear();
        self.products.resize(move_count, Block::ZERO);
        self.logits.resize(move_count, 0.0);
        project(&self.net.context, &self.hidden, &mut self.context);
        move_products(&self.net, move_features, &self.context, &mut self.products);
        sum_each(&self.products, &mut self.logits);
        &self.logits
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn hidden_layer(table: &[Block], features: &[u16], hidden: &mut [Block]) {
    // Four blocks at a time is what fits in the registers of every instruction set.
    let width = hidden.len();
    let (groups, rest) = hidden.as_chunks_mut::<4>();
    for (group, sums) in groups.iter_mut().enumerate() {
        *sums = sum_rows(table, features, width, 4 * group);
    }
    for (index, sum) in rest.iter_mut().enumerate() {
        [*sum] = sum_rows(table, features, width, width / 4 * 4 + index);
    }
    for (index, block) in hidden.iter_mut().enumerate() {
        *block = block.activated(index);
    }
}

/// Sums `N` blocks, from block `first`, of the table's rows that `features` name.
#[inline(always)]
fn sum_rows<const N: usize>(table: &[Block], features: &[u16], width: usize, first: usize) -> [Block; N] {
    let mut sums = [Block::ZERO; N];
    for &feature in features {
        let row = &table[usize::from(feature) * width + first..][..N];
        for index in 0..N {
            sums[index] = sums[index].plus(&row[index]);
        }
    }
    sums
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn value_logits(net: &SparseNet, hidden: &[Block]) -> [f32; 3] {
    let mut products = [Block::ZERO; 3];
    for (index, block) in hidden.iter().enumerate() {
        for (outcome, product) in products.iter_mut().enumerate() {
            *product = product.plus(&block.times(&net.value_head[outcome * hidden.len() + index]));
        }
    }
    let mut logits = [0.0; 3];
    sum_each(&products, &mut logits);
    array::from_fn(|outcome| logits[outcome] + net.value_bias[outcome])
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn project(matrix: &[Block], hidden: &[Block], context: &mut [Block]) {
    let width = context.len();
    for (column, output) in context.iter_mut().enumerate() {
        let mut sum = Block::ZERO;
        for (index, block) in hidden.iter().enumerate() {
            for (lane, &input) in block.0.iter().enumerate() {
                sum =
                    sum.plus(&Block([input; LANES]).times(&matrix[(index * LANES + lane) * width + column]));
            }
        }
        *output = sum;
    }
}

/// For each move, its hidden layer times the policy head, not yet summed across the lanes.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn move_products(net: &SparseNet, features: &[u16], context: &[Block], products: &mut [Block]) {
    for (index, (shared, head)) in context.iter().zip(&net.policy_head).enumerate() {
        for (features, product) in features.chunks_exact(net.features_per_move).zip(products.iter_mut()) {
            let [sum] = sum_rows(&net.move_embedding, features, context.len(), index);
            *product = product.plus(&sum.plus(shared).activated(index).times(head));
        }
    }
}

/// Kept apart from the loops that fill the blocks, which the compiler would otherwise narrow to match it.
#[inline(never)]
fn sum_each(blocks: &[Block], sums: &mut [f32]) {
    for (block, sum) in blocks.iter().zip(sums) {
        *sum = block.sum();
    }
}
