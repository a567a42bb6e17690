//! A run on many machines. The trainer's [`Hub`] publishes weights and takes in games; [`Worker`]s play them.

mod gating;
mod hub;
mod intake;
mod link;
pub(crate) mod message;
mod worker;

use std::thread;
use std::time::{Duration, Instant};

pub(crate) use self::gating::GateHelpers;
pub(crate) use self::hub::{Host, Hub};
pub(crate) use self::intake::check_message;
pub(crate) use self::link::Link;
pub use self::worker::{Worker, WorkerEvent, WorkerOptions};

/// The wait before asking a server again.
const RETRY: Duration = Duration::from_secs(1);

/// Sleeps, unless it is stopped. Says whether to go on.
fn rest(time: Duration, should_stop: &dyn Fn() -> bool) -> bool {
    let started = Instant::now();
    while !should_stop() && started.elapsed() < time {
        thread::sleep(time.min(Duration::from_millis(50)));
    }
    !should_stop()
}
