//! A run on many machines. The trainer's hub publishes weights and takes in games; [`Worker`]s play them.

mod courier;
mod gating;
mod hub;
mod intake;
mod link;
pub mod message;
mod worker;

pub(crate) use self::gating::GateHelpers;
pub(crate) use self::hub::{Host, Hub};
pub use self::intake::check_message;
pub use self::link::Link;
pub use self::worker::{Worker, WorkerEvent, WorkerOptions};
