//! Every file of vibria: run folders, stored games, metrics and records. `docs/formats.md` describes them.
//!
//! [`write_file`] is the one way to write a file, and holds the one rule for what may be replaced.

mod envelope;
mod error;
mod faults;
mod lines;
mod read;
mod records;
pub mod run;
pub mod settings_file;
mod sharing;
mod sources;
mod write;

pub use envelope::{Envelope, EnvelopeError, text};
pub use error::{FileError, InFile};
pub use faults::Faults;
pub use lines::Lines;
pub use read::{game_of_net, net_file, read_checkpoint, read_within};
pub use records::{RecordFile, read_openings, read_records, records_in, write_records};
pub use sharing::{for_sharing, without_folders};
pub use sources::Sources;
pub use write::{FileKind, PICTURE_START, check_writable, has_extension, write_bytes, write_file};
