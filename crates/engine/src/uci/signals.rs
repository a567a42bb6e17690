//! What the thread that reads commands tells one search, whether that is running or still waits its turn.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// How long a search with a limit may go on once it is hurried, so that commands can be piped in.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Signals {
    pub is_infinite: bool,
    pub ponders: bool,
    pub stop: AtomicBool,
    pub is_answered: AtomicBool,
    pub started: OnceLock<Instant>,
    pub ponder_hit: OnceLock<Instant>,
    /// When the input ended, or a later search was stopped.
    pub hurried: OnceLock<Instant>,
}

impl Signals {
    /// The time that has been its own, if any has.
    pub fn elapsed(&self) -> Option<Duration> {
        let started = self.started.get()?;
        Some(if self.ponders { started.max(self.ponder_hit.get()?) } else { started }.elapsed())
    }

    pub fn should_stop(&self) -> bool {
        let is_overdue =
            |hurried: &Instant| hurried.max(self.started.get().unwrap_or(hurried)).elapsed() >= GRACE;
        self.stop.load(Relaxed) || self.hurried.get().is_some_and(is_overdue)
    }

    /// Whether only another command can end it.
    pub fn must_withhold_move(&self) -> bool {
        self.is_infinite || self.ponders && self.ponder_hit.get().is_none()
    }
}
