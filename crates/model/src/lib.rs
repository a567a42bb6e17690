//! Nets without libtorch: positions as inputs, the checkpoint file, and inference on the CPU.

mod batch;
mod checkpoint;
mod encoding;
mod inference;
mod planes;
mod ranks;
mod resnet;
mod sparse;
mod tensor;
mod weights;

pub use batch::{BatchEvaluator, EvaluationError, Evaluations, GridBatch, Pending};
pub use checkpoint::{Checkpoint, CheckpointError, Provenance};
pub use encoding::{Encode, InputShape};
pub use inference::{Activations, SparseNet};
pub use planes::{Grid, MoveAddress, Planes};
pub use resnet::{ResnetWeights, TowerSize};
pub use sparse::{SparseShape, SparseWeights, Widths};
pub use tensor::{Tensor, Tensors};
pub use weights::{Architecture, Weights};
