//! An NNUE in play. Its two tables are rounded to 16-bit integers, so that taking a row off a sum undoes adding it.

use std::array;
use std::sync::Arc;

use vibria_rules::Wdl;

use super::kernels::{self, Floats, Integers, LANES, Products};
use super::{TENSOR_NAMES, perspectives};
use crate::net::wdl_of_logits;
use crate::{Encoding, FeatureChanges, InlineEvaluator, InlineNet, SLOT_COUNT, Weights};

/// What 1 is stored as in the position table. A sum can then reach ±32, which is several times what nets learn.
pub const POSITION_SCALE: f32 = 1024.0;
/// The same for the move table and the context.
pub const MOVE_SCALE: f32 = 512.0;
/// The same for the policy head.
pub const POLICY_HEAD_SCALE: f32 = 1024.0;

/// The weights in blocks, with each perspective padded to a whole number of them. Threads can share it.
pub(super) struct QuantisedNet {
    encoding: Encoding,
    pub perspectives: usize,
    /// The blocks of one perspective.
    pub row_blocks: usize,
    pub position_embedding: Vec<Integers>,
    pub position_bias: Vec<Floats>,
    value_head: ValueHead,
    quiet_head: ValueHead,
    /// For each block of the move layer, a row for each lane of the hidden layer.
    pub context: Vec<Floats>,
    pub move_embedding: Vec<Integers>,
    pub policy_head: Vec<Integers>,
    pub features_per_move: usize,
}

struct ValueHead {
    /// For each block of the hidden layer, its weights for a win, a draw and a loss.
    weights: Vec<[Floats; 3]>,
    bias: [f32; 3],
}

impl ValueHead {
    fn new(weights: &[f32], bias: &[f32], row_width: usize) -> Self {
        let rows: Vec<_> = weights.chunks(weights.len() / 3).map(|row| floats(row, row_width)).collect();
        Self {
            weights: (0..rows[0].len()).map(|block| array::from_fn(|outcome| rows[outcome][block])).collect(),
            bias: array::from_fn(|outcome| bias[outcome]),
        }
    }

    fn wdl(&self, hidden: &[Floats]) -> Wdl {
        let sums = kernels::value_sums(&self.weights, hidden);
        wdl_of_logits(array::from_fn(|outcome| sums[outcome] + self.bias[outcome]))
    }
}

impl QuantisedNet {
    pub fn new(weights: &Weights) -> Self {
        let [position_embedding, position_bias, value_head, value_bias, context, move_embedding, policy_head] =
            TENSOR_NAMES.map(|name| weights.tensors()[name].values());
        let encoding = weights.encoding();
        let width = weights.spec().size.position_width;
        let move_width = weights.spec().size.move_width;
        let row_width = width / perspectives(encoding);
        let row_blocks = row_width.div_ceil(LANES);

        let mut context_blocks = Vec::new();
        for block in 0..move_width / LANES {
            for perspective in context.chunks(row_width * move_width) {
                let rows = perspective.chunks(move_width).map(|row| Floats(row.as_chunks().0[block]));
                context_blocks.extend(rows.chain([Floats::ZERO; LANES]).take(row_blocks * LANES));
            }
        }
        Self {
            encoding,
            perspectives: perspectives(encoding),
            row_blocks,
            position_embedding: integers(position_embedding, row_width, POSITION_SCALE),
            position_bias: floats(position_bias, row_width),
            value_head: ValueHead::new(&value_head[..3 * width], &value_bias[..3], row_width),
            quiet_head: ValueHead::new(&value_head[3 * width..], &value_bias[3..], row_width),
            context: context_blocks,
            move_embedding: integers(move_embedding, move_width, MOVE_SCALE),
            policy_head: integers(policy_head, move_width, POLICY_HEAD_SCALE),
            features_per_move: encoding.input_shape().features_per_move,
        }
    }

    fn hidden_blocks(&self) -> usize {
        self.perspectives * self.row_blocks
    }
}

/// Rows of this width, each padded with zeros.
fn floats(values: &[f32], row_width: usize) -> Vec<Floats> {
    let mut blocks = Vec::new();
    for part in values.chunks(row_width).flat_map(|row| row.chunks(LANES)) {
        let mut block = Floats::ZERO;
        block.0[..part.len()].copy_from_slice(part);
        blocks.push(block);
    }
    blocks
}

fn integers(values: &[f32], row_width: usize, scale: f32) -> Vec<Integers> {
    kernels::quantise_all(&floats(values, row_width), scale)
}

impl InlineNet for QuantisedNet {
    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn is_incremental(&self) -> bool {
        true
    }

    fn evaluator(self: Arc<Self>) -> Box<dyn InlineEvaluator> {
        Box::new(Evaluator {
            accumulators: vec![Integers::ZERO; (SLOT_COUNT + 1) * self.hidden_blocks()],
            hidden: vec![Floats::ZERO; self.hidden_blocks()],
            context: vec![Integers::ZERO; self.policy_head.len()],
            products: Vec::new(),
            logits: Vec::new(),
            net: self,
        })
    }
}

struct Evaluator {
    net: Arc<QuantisedNet>,
    /// The sums of rows for each slot, and then an empty one.
    accumulators: Vec<Integers>,
    /// These are of the position last read.
    hidden: Vec<Floats>,
    context: Vec<Integers>,
    products: Vec<Products>,
    logits: Vec<f32>,
}

impl InlineEvaluator for Evaluator {
    fn read_position(&mut self, features: &[u16]) {
        self.read_changes(&FeatureChanges {
            from: None,
            to: 0,
            added: features,
            removed: &[],
            is_flipped: false,
        });
    }

    fn read_changes(&mut self, changes: &FeatureChanges<'_>) {
        let size = self.net.hidden_blocks();
        let from = changes.from.unwrap_or(SLOT_COUNT) * size;
        let to = changes.to * size;
        kernels::accumulate(&self.net, changes, &mut self.accumulators, from, to);
        kernels::activate(&self.net, &self.accumulators[to..to + size], changes.is_flipped, &mut self.hidden);
    }

    fn wdl(&self) -> Wdl {
        self.net.value_head.wdl(&self.hidden)
    }

    fn quiet_wdl(&self) -> Wdl {
        self.net.quiet_head.wdl(&self.hidden)
    }

    fn logits(&mut self, move_features: &[u16]) -> &[f32] {
        let move_count = move_features.len() / self.net.features_per_move;
        self.products.clear();
        self.products.resize(move_count, Products::ZERO);
        self.logits.resize(move_count, 0.0);
        kernels::project(&self.net, &self.hidden, &mut self.context);
        kernels::move_products(&self.net, move_features, &self.context, &mut self.products);
        kernels::sum_products(&self.products, (MOVE_SCALE * POLICY_HEAD_SCALE).recip(), &mut self.logits);
        &self.logits
    }
}
