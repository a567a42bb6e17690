//! Nets without libtorch: encodings, architectures, the checkpoint file, and inference on the CPU.
//!
//! ```
//! use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
//! use vibria_model::{Encodings, Inputs, Net, NetSize, NetSpec, Weights, architecture_named};
//! use vibria_rules::{Connect4, Game};
//!
//! let spec = NetSpec::new(architecture_named("sparse").unwrap(), NetSize::default());
//! let encoding = Encodings::of::<Connect4>().newest(spec.architecture.input_kind());
//! let weights = Weights::random(spec, encoding, &mut Xoshiro256PlusPlus::seed_from_u64(1));
//!
//! let mut inputs = Inputs::new(encoding);
//! let position = Connect4::start();
//! inputs.push(&position, &position.legal_moves());
//! let outputs = Net::Inline(weights.inline_net().unwrap()).evaluate(&inputs)?;
//! assert_eq!(outputs.logits().len(), 7);
//! # Ok::<(), vibria_model::EvaluationError>(())
//! ```

mod architecture;
mod checkpoint;
mod dynamics;
mod encoding;
mod incremental;
mod inputs;
mod layout;
pub mod muzero;
mod net;
pub mod nnue;
mod planes;
mod positions;
mod ranks;
pub mod resnet;
pub mod sparse;
mod tensor;
mod versions;
mod weights;

pub use architecture::{ARCHITECTURES, Architecture, NetSize, NetSpec, architecture_named};
pub use checkpoint::{Checkpoint, CheckpointError, Provenance};
pub use dynamics::{Dynamics, Imagined, Steps};
pub use encoding::{Encode, InputShape};
pub use incremental::{FeatureChanges, IncrementalEncoder, SLOT_COUNT};
pub use inputs::{FeatureBatch, GridBatch, Inputs};
pub use net::{BatchedNet, EvaluationError, Evaluations, InlineEvaluator, InlineNet, Net, Pending};
pub use planes::{Grid, MoveAddress, Planes};
pub use positions::{GamePositions, Snapshots};
pub use tensor::{Shapes, Tensor, Tensors};
pub use versions::{Encoding, Encodings, FeatureEncoder, InputKind, PlaneEncoder};
pub use weights::Weights;
