//! What vibria's own file formats share. It serves the other crates, and is no stable API.

mod envelope;
mod files;

pub use envelope::{Envelope, EnvelopeError, text};
pub use files::{read_within, unfinished, write_atomically};
