//! What a run finds out about its machine before it starts: whether a GPU computes correctly, how best to feed it,
//! and what fits in the memory. `doctor` and `bench` use the same trials.

mod agreement;
mod feeding;
mod memory;
mod samples;

pub(crate) use self::agreement::prove_gpus;
pub use self::agreement::{Comparison, compare_with_cpu};
pub use self::feeding::{Feeding, Resources, batched_rate};
pub(crate) use self::memory::MemoryPlan;
pub use self::samples::{Samples, quick_games};
