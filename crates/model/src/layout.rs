//! The tensors of a dense net: their names, their shapes, and how each starts.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::{Shapes, Tensor, Tensors};

/// How a tensor starts.
#[derive(Clone, Copy)]
pub(crate) enum Init {
    Constant(f32),
    /// With a deviation of this gain over the root of the fan-in.
    Uniform(f32),
}

pub(crate) type Layout = Vec<(String, Vec<usize>, Init)>;

pub(crate) fn shapes_of(layout: Layout) -> Shapes {
    layout.into_iter().map(|(name, shape, _)| (name, shape)).collect()
}

pub(crate) fn random_tensors(layout: Layout, random: &mut Xoshiro256PlusPlus) -> Tensors {
    let mut tensors = Tensors::new();
    for (name, shape, init) in layout {
        let count: usize = shape.iter().product();
        let fan_in = if shape.len() > 1 { count / shape[0] } else { count };
        let values = match init {
            Init::Constant(value) => vec![value; count],
            Init::Uniform(gain) => {
                let bound = gain * (3.0 / fan_in as f32).sqrt();
                (0..count).map(|_| bound * random.random_range(-1.0..1.0)).collect()
            }
        };
        tensors.insert(name, Tensor::new(shape, values));
    }
    tensors
}
