//! The `nnue` architecture. With `act` a ReLU that leaves each perspective's lane 0 alone:
//!
//! ```text
//! hidden   = act(position_bias + Σ position_embedding[feature])
//! wdl      = softmax(value_head[..3] · hidden + value_bias[..3])
//! quiet    = softmax(value_head[3..] · hidden + value_bias[3..])
//! logit(m) = policy_head · act(hidden · context + Σ move_embedding[feature of m])
//! ```
//!
//! `quiet` is the chances if the side to move captures nothing, which is what alpha-beta stands pat on.
//!
//! Where features have twins there are two *perspectives*, each half as wide: the second
//! sums the rows of the features' twins, and so sees the board as the opponent does.

mod inference;
mod kernels;

use std::sync::Arc;

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use self::inference::QuantisedNet;
pub use self::inference::{MOVE_SCALE, POLICY_HEAD_SCALE, POSITION_SCALE};
use crate::{
    Architecture, CheckpointError, Encoding, InlineNet, InputKind, NetSize, Shapes, Tensor, Tensors, Weights,
};

/// The tensors, in the order of the formulas.
pub const TENSOR_NAMES: [&str; 7] = [
    "position_embedding",
    "position_bias",
    "value_head",
    "value_bias",
    "context",
    "move_embedding",
    "policy_head",
];
/// How far from 0 each of those starts.
const INITIAL_SPREADS: [f32; 7] = [0.02, 0.0, 0.05, 0.0, 0.03, 0.03, 0.05];
/// It puts every unit where the activation has a slope.
const INITIAL_BIAS: f32 = 0.3;
/// What the first linear lane starts by adding to the logit of a win, and taking from that of a loss.
const INITIAL_VALUE_SLOPE: f32 = 0.75;

/// An efficiently updatable net: sums of embeddings, kept in integers and evaluated inline on a core.
pub struct Nnue;

/// 2 if the encoding's features have twins, and otherwise 1.
pub fn perspectives(encoding: Encoding) -> usize {
    1 + usize::from(encoding.input_shape().has_twins)
}

impl Architecture for Nnue {
    fn name(&self) -> &'static str {
        "nnue"
    }

    fn input_kind(&self) -> InputKind {
        InputKind::Features
    }

    fn own_size(&self, size: NetSize) -> NetSize {
        NetSize { blocks: 0, channels: 0, ..size }
    }

    fn describe(&self, size: NetSize) -> String {
        format!("sparse NNUE (widths {} and {})", size.position_width, size.move_width)
    }

    fn shapes(&self, size: NetSize, encoding: Encoding) -> Result<Shapes, CheckpointError> {
        NetSize::check_widths(&[size.position_width, size.move_width])?;
        Ok(TENSOR_NAMES.map(String::from).into_iter().zip(shapes_in_order(size, encoding)).collect())
    }

    fn random(&self, size: NetSize, encoding: Encoding, random: &mut Xoshiro256PlusPlus) -> Tensors {
        let shapes = shapes_in_order(size, encoding);
        let mut values: [Vec<f32>; 7] = std::array::from_fn(|tensor| {
            let count = shapes[tensor].iter().product();
            (0..count).map(|_| INITIAL_SPREADS[tensor] * random.random_range(-1.0..1.0)).collect()
        });
        let [position_embedding, position_bias, value_head, _, _, _, policy_head] = &mut values;
        let width = size.position_width;
        let row_width = width / perspectives(encoding);
        position_bias.fill(INITIAL_BIAS);
        // Wiring the linear lanes to the outputs gives every feature a gradient from the first step.
        for lane_0 in position_embedding
            .iter_mut()
            .step_by(row_width)
            .chain(position_bias.iter_mut().step_by(row_width))
        {
            *lane_0 = 0.0;
        }
        for head in value_head.chunks_exact_mut(3 * width) {
            head[0] = INITIAL_VALUE_SLOPE;
            head[2 * width] = -INITIAL_VALUE_SLOPE;
        }
        policy_head[0] = 1.0;
        let tensors = shapes.into_iter().zip(values).map(|(shape, values)| Tensor::new(shape, values));
        TENSOR_NAMES.map(String::from).into_iter().zip(tensors).collect()
    }

    /// A net with no quiet value takes its value for one.
    fn migrate(&self, name: &str, stored: Tensor) -> Tensor {
        let mut shape = stored.shape().to_vec();
        if !name.contains("value_") || shape.first() != Some(&3) {
            return stored;
        }
        shape[0] = 6;
        Tensor::new(shape, stored.values().repeat(2))
    }

    fn inline_net(&self, weights: &Weights) -> Option<Arc<dyn InlineNet>> {
        Some(Arc::new(QuantisedNet::new(weights)))
    }
}

fn shapes_in_order(size: NetSize, encoding: Encoding) -> [Vec<usize>; 7] {
    let NetSize { position_width, move_width, .. } = size;
    let input = encoding.input_shape();
    [
        vec![input.position_features, position_width / perspectives(encoding)],
        vec![position_width],
        vec![6, position_width],
        vec![6],
        vec![position_width, move_width],
        vec![input.move_features, move_width],
        vec![move_width],
    ]
}
