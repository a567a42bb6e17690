//! How a call's time and cores are shared between learning and the gate.

use std::time::{Duration, Instant};

use crate::settings::{Horizon, Settings, Span};
use crate::state::RunState;

/// No gate may take more than this share of the time that all gates get.
const MAX_GATE_SHARE: f64 = 1.0 / 8.0;
/// Even with no share of the work, the last gate may take this share of the time.
const MIN_GATE_SHARE: f64 = 0.005;
/// Gates come no more often than this many to a horizon, however cheap they are.
const MAX_GATES: f64 = 40.0;
/// The seconds that a gate may always take when the budget has no time limit.
const MIN_UNTIMED_GATE_SECONDS: f64 = 5.0;

pub(super) struct Budget {
    pub time: Option<Duration>,
    /// The run's iteration count at which to stop.
    pub last_iteration: u64,
    pub threads: usize,
    started: Instant,
    earlier_seconds: f64,
    earlier_core_seconds: f64,
    horizon: Horizon,
    gate_share: f64,
}

impl Budget {
    /// Starts the clock, and stretches the settings' horizon to cover this budget.
    pub fn new(
        mut time: Option<Duration>,
        iterations: Option<u64>,
        threads: usize,
        state: &RunState,
        settings: &mut Settings,
    ) -> Self {
        if time.is_none() && iterations.is_none() {
            time = Some(settings.default_time.0);
        }
        let done = state.counters.iterations;
        let earlier = Duration::from_secs_f64(state.seconds);
        let last_iteration = iterations.map_or(u64::MAX, |more| done.saturating_add(more));
        let horizon = &mut settings.training.horizon;
        if iterations != Some(0) && time != Some(Duration::ZERO) {
            let by_time = |time: Duration| {
                Horizon::Time(Span(time.saturating_add(Duration::from_secs(earlier.as_secs()))))
            };
            let end = time.map_or(Horizon::Iterations(last_iteration), by_time);
            *horizon = horizon.stretched(end, horizon.progress(done, earlier));
        }
        Self {
            time,
            last_iteration,
            threads: threads.max(1),
            started: Instant::now(),
            earlier_seconds: state.seconds,
            earlier_core_seconds: state.core_seconds,
            horizon: *horizon,
            gate_share: settings.gate.work_share,
        }
    }

    /// The run's total time.
    pub fn seconds(&self) -> f64 {
        self.earlier_seconds + self.started.elapsed().as_secs_f64()
    }

    pub fn core_seconds(&self) -> f64 {
        self.earlier_core_seconds + self.started.elapsed().as_secs_f64() * self.threads as f64
    }

    /// The seconds until the budget ends, which may be infinite.
    pub fn seconds_left(&self) -> f64 {
        self.time.map_or(f64::INFINITY, |time| time.as_secs_f64() - self.started.elapsed().as_secs_f64())
    }

    /// The share of the horizon that lies behind a run with this many iterations done.
    pub fn progress(&self, iterations: u64) -> f64 {
        self.horizon.progress(iterations, Duration::from_secs_f64(self.seconds()))
    }

    /// The cores that a gate takes while learning goes on.
    pub fn gate_threads(&self) -> usize {
        ((self.gate_share * self.threads as f64).ceil() as usize).max(1)
    }

    /// The seconds that a gate on this many cores may take.
    pub fn longest_gate(&self, threads: usize) -> f64 {
        let share =
            (self.gate_share * MAX_GATE_SHARE).max(MIN_GATE_SHARE) * self.threads as f64 / threads as f64;
        // A budget of iterations has no known length, so the run's time so far stands in for it.
        let by_time_so_far = || (share * self.seconds()).max(MIN_UNTIMED_GATE_SECONDS);
        self.time.map_or_else(by_time_so_far, |time| share * time.as_secs_f64())
    }

    /// Whether only the time kept for the last gate is left.
    pub fn is_time_for_last_gate(&self) -> bool {
        self.time.is_some() && self.seconds_left() <= self.longest_gate(self.threads)
    }

    /// Whether gates are behind their share, the last began long enough ago, and one more would end in time.
    pub fn has_room_for_gate(&self, gate_core_seconds: f64, progress_since_last: f64) -> bool {
        let in_time =
            self.time.is_none() || self.seconds_left() > 2.0 * self.longest_gate(self.gate_threads());
        gate_core_seconds < self.gate_share * self.core_seconds()
            && progress_since_last >= 1.0 / MAX_GATES
            && in_time
    }
}
