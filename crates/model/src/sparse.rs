//! The `sparse` architecture's tensors. With `act` a ReLU that leaves lane 0 alone:
//!
//! ```text
//! hidden   = act(Σ position_embedding[feature])
//! wdl      = softmax(value_head · hidden + value_bias)
//! logit(m) = policy_head · act(hidden · context + Σ move_embedding[feature of m])
//! ```
//!
//! Where features have twins, the row of each odd one is its twin's with the two halves exchanged.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::tensor::check_tensors;
use crate::{CheckpointError, Encode, InputShape, Tensor, Tensors};

/// The size of a sparse net's two hidden layers, or of a residual net's two heads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Widths {
    /// The layer that describes the position.
    pub position_width: usize,
    /// The layer that describes one move.
    pub move_width: usize,
}

impl Widths {
    /// Widths are multiples of this, which is a cache line of weights.
    pub const STEP: usize = 16;
    /// The widest a layer may be.
    pub const MOST: usize = 1024;

    /// Layers of these widths.
    pub fn new(position_width: usize, move_width: usize) -> Self {
        Self { position_width, move_width }
    }

    pub(crate) fn check<const N: usize>(widths: [usize; N]) -> Result<(), CheckpointError> {
        if widths.iter().all(|width| width % Self::STEP == 0 && (1..=Self::MOST).contains(width)) {
            return Ok(());
        }
        Err(CheckpointError::Mismatched(format!(
            "widths must be multiples of {} up to {}",
            Self::STEP,
            Self::MOST
        )))
    }
}

impl Default for Widths {
    fn default() -> Self {
        Self { position_width: 64, move_width: 16 }
    }
}

/// Everything that fixes the shapes of a sparse net's tensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SparseShape {
    /// Set by the game's encoding.
    pub input: InputShape,
    /// Set by the user.
    pub widths: Widths,
}

impl SparseShape {
    /// The shape of a net for the game `G`.
    pub fn new<G: Encode>(widths: Widths) -> Self {
        Self { input: G::INPUT, widths }
    }

    fn dimensions(self) -> [Vec<usize>; 6] {
        let Widths { position_width, move_width } = self.widths;
        [
            vec![self.input.position_features, position_width],
            vec![3, position_width],
            vec![3],
            vec![position_width, move_width],
            vec![self.input.move_features, move_width],
            vec![move_width],
        ]
    }
}

/// A sparse net's tensors, known to have the right shapes and sane values.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseWeights {
    shape: SparseShape,
    tensors: Tensors,
}

impl SparseWeights {
    /// The tensors' names, in the order of [`SparseWeights::in_order`].
    pub const NAMES: [&str; 6] =
        ["position_embedding", "value_head", "value_bias", "context", "move_embedding", "policy_head"];

    /// Checks that `tensors` are exactly those of a net of this shape.
    pub fn new(shape: SparseShape, tensors: Tensors) -> Result<Self, CheckpointError> {
        Widths::check([shape.widths.position_width, shape.widths.move_width])?;
        check_tensors(&tensors, Self::NAMES.map(String::from).into_iter().zip(shape.dimensions()).collect())?;
        Ok(Self { shape, tensors })
    }

    /// An untrained net.
    ///
    /// # Panics
    /// If a width is not a multiple of [`Widths::STEP`] up to [`Widths::MOST`].
    pub fn random(shape: SparseShape, random: &mut impl Rng) -> Self {
        const SPREADS: [f32; 6] = [0.005, 0.05, 0.0, 0.03, 0.03, 0.05];
        let dimensions = shape.dimensions();
        let mut values: [Vec<f32>; 6] = std::array::from_fn(|tensor| {
            let count = dimensions[tensor].iter().product();
            (0..count).map(|_| SPREADS[tensor] * random.random_range(-1.0..1.0)).collect()
        });
        // Lane 0 is linear. Wiring it to the outputs gives every feature a gradient from the first step.
        let [position_embedding, value_head, _, _, _, policy_head] = &mut values;
        let width = shape.widths.position_width;
        (value_head[0], value_head[2 * width], policy_head[0]) = (0.75, -0.75, 1.0);
        for twins in position_embedding.chunks_exact_mut(2 * width).filter(|_| shape.input.has_twins) {
            twins.copy_within(..width, width);
            twins[width..].rotate_left(width / 2);
        }

        let tensors = dimensions.into_iter().zip(values).map(|(shape, values)| Tensor::new(shape, values));
        Self::new(shape, Self::NAMES.map(String::from).into_iter().zip(tensors).collect())
            .expect("valid widths")
    }

    /// The net's shape.
    pub fn shape(&self) -> SparseShape {
        self.shape
    }

    /// The tensors by name.
    pub fn tensors(&self) -> &Tensors {
        &self.tensors
    }

    /// The tensors in the order of [`SparseWeights::NAMES`].
    pub fn in_order(&self) -> [&Tensor; 6] {
        Self::NAMES.map(|name| &self.tensors[name])
    }
}
