use std::collections::BTreeMap;

use crate::CheckpointError;

/// Weights beyond this have diverged. Below it, no sum or product of a sparse net can overflow.
const MAX_WEIGHT: f32 = 1e4;

/// Tensors by name.
pub type Tensors = BTreeMap<String, Tensor>;

/// The shape of each tensor, by name.
pub type Shapes = BTreeMap<String, Vec<usize>>;

/// Numbers in row-major order, with their shape.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    shape: Vec<usize>,
    values: Vec<f32>,
}

impl Tensor {
    /// A tensor of this shape.
    ///
    /// # Panics
    /// If the values do not fill it exactly.
    pub fn new(shape: Vec<usize>, values: Vec<f32>) -> Self {
        assert_eq!(shape.iter().product::<usize>(), values.len(), "the values must fill the shape");
        Self { shape, values }
    }

    /// The length of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The numbers, row by row.
    pub fn values(&self) -> &[f32] {
        &self.values
    }
}

/// Checks that `tensors` have exactly these names and shapes, and sane values.
pub(crate) fn check_tensors(tensors: &Tensors, shapes: Shapes) -> Result<(), CheckpointError> {
    let mismatch = |cause: String| Err(CheckpointError::Mismatched(cause));
    if let Some(name) = tensors.keys().find(|&name| !shapes.contains_key(name)) {
        return mismatch(format!("there is a surplus tensor '{name}'"));
    }
    for (name, expected) in shapes {
        let Some(tensor) = tensors.get(&name) else {
            return mismatch(format!("tensor '{name}' is missing"));
        };
        if tensor.shape != expected {
            return mismatch(format!("tensor '{name}' is {:?} and should be {expected:?}", tensor.shape));
        }
        let is_variance = name.ends_with(".variance");
        let sane = if is_variance { 0.0..=MAX_WEIGHT.powi(2) } else { -MAX_WEIGHT..=MAX_WEIGHT };
        if !tensor.values.iter().fold(true, |all, value| all & sane.contains(value)) {
            return Err(CheckpointError::Diverged(name));
        }
    }
    Ok(())
}
