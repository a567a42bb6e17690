//! Boards, nets and games in forms that other programs read. `docs/exporting.md` describes them.

mod arrays;
mod bot;
mod onnx;
pub mod picture;
mod samples;

pub use arrays::{Array, Arrays, Numbers, arrays_of_inputs, write_npz};
pub use bot::{Bot, BotError};
pub use onnx::onnx_bytes;
pub use samples::{Samples, samples_of_run};
