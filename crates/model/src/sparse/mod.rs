//! The `sparse` architecture. With `act` a ReLU that leaves lane 0 alone:
//!
//! ```text
//! hidden   = act(Σ position_embedding[feature])
//! wdl      = softmax(value_head · hidden + value_bias)
//! logit(m) = policy_head · act(hidden · context + Σ move_embedding[feature of m])
//! ```
//!
//! Where features have twins, the row of each odd one is its twin's with the two halves exchanged.

mod inference;

use std::sync::Arc;

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use self::inference::SparseNet;
use crate::{
    Architecture, CheckpointError, Encoding, InlineNet, InputKind, NetSize, Shapes, Tensor, Tensors, Weights,
};

/// The tensors, in the order of the formulas.
pub const TENSOR_NAMES: [&str; 6] =
    ["position_embedding", "value_head", "value_bias", "context", "move_embedding", "policy_head"];
/// How far from 0 each of those starts.
const INITIAL_SPREADS: [f32; 6] = [0.005, 0.05, 0.0, 0.03, 0.03, 0.05];
/// What the linear lane starts by adding to the logit of a win, and taking from that of a loss.
const INITIAL_VALUE_SLOPE: f32 = 0.75;

/// Sums of embeddings, like an NNUE's first layer, evaluated inline on a core.
pub struct Sparse;

impl Architecture for Sparse {
    fn name(&self) -> &'static str {
        "sparse"
    }

    fn input_kind(&self) -> InputKind {
        InputKind::Features
    }

    fn own_size(&self, size: NetSize) -> NetSize {
        NetSize { blocks: 0, channels: 0, ..size }
    }

    fn describe(&self, size: NetSize) -> String {
        format!("sparse net (widths {} and {})", size.position_width, size.move_width)
    }

    fn shapes(&self, size: NetSize, encoding: Encoding) -> Result<Shapes, CheckpointError> {
        NetSize::check_widths(&[size.position_width, size.move_width])?;
        Ok(TENSOR_NAMES.map(String::from).into_iter().zip(shapes_in_order(size, encoding)).collect())
    }

    fn random(&self, size: NetSize, encoding: Encoding, random: &mut Xoshiro256PlusPlus) -> Tensors {
        let shapes = shapes_in_order(size, encoding);
        let mut values: [Vec<f32>; 6] = std::array::from_fn(|tensor| {
            let count = shapes[tensor].iter().product();
            (0..count).map(|_| INITIAL_SPREADS[tensor] * random.random_range(-1.0..1.0)).collect()
        });
        let [position_embedding, value_head, _, _, _, policy_head] = &mut values;
        let width = size.position_width;
        // Lane 0 is linear. Wiring it to the outputs gives every feature a gradient from the first step.
        value_head[0] = INITIAL_VALUE_SLOPE;
        value_head[2 * width] = -INITIAL_VALUE_SLOPE;
        policy_head[0] = 1.0;
        if encoding.input_shape().has_twins {
            for twins in position_embedding.chunks_exact_mut(2 * width) {
                twins.copy_within(..width, width);
                twins[width..].rotate_left(width / 2);
            }
        }
        let tensors = shapes.into_iter().zip(values).map(|(shape, values)| Tensor::new(shape, values));
        TENSOR_NAMES.map(String::from).into_iter().zip(tensors).collect()
    }

    fn inline_net(&self, weights: &Weights) -> Option<Arc<dyn InlineNet>> {
        Some(Arc::new(SparseNet::new(weights)))
    }
}

fn shapes_in_order(size: NetSize, encoding: Encoding) -> [Vec<usize>; 6] {
    let NetSize { position_width, move_width, .. } = size;
    let input = encoding.input_shape();
    [
        vec![input.position_features, position_width],
        vec![3, position_width],
        vec![3],
        vec![position_width, move_width],
        vec![input.move_features, move_width],
        vec![move_width],
    ]
}
