//! Nets without libtorch: positions as inputs, the checkpoint file, and inference on the CPU.

mod checkpoint;
mod encoding;
mod inference;
mod sparse;
mod tensor;

pub use checkpoint::{Checkpoint, CheckpointError, Provenance};
pub use encoding::{Encode, InputShape};
pub use inference::{Activations, SparseNet};
pub use sparse::{SparseShape, SparseWeights, Widths};
pub use tensor::{Tensor, Tensors};
