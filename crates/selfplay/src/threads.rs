//! Starting, pausing and stopping threads.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

/// Asked now and then by long work, which gives up once it says yes.
pub(crate) type ShouldStop<'a> = &'a (dyn Fn() -> bool + Sync);

const STOP_CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// Runs `job` for each number below `count`, all at once. This thread does the first.
pub fn on_threads<T: Send>(count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let job = &job;
        let helpers: Vec<_> = (1..count).map(|number| scope.spawn(move || job(number))).collect();
        let mut results = vec![job(0)];
        for helper in helpers {
            results.push(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        results
    })
}

/// Sleeps, unless it is stopped. Says whether to go on.
pub(crate) fn sleep(time: Duration, should_stop: &dyn Fn() -> bool) -> bool {
    let started = Instant::now();
    while !should_stop() && started.elapsed() < time {
        thread::sleep(time.min(STOP_CHECK_INTERVAL));
    }
    !should_stop()
}

/// Sets a flag when dropped, so that no error or panic leaves other threads running.
pub(crate) struct StopOnDrop<'a>(pub &'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
