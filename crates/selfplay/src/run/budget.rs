//! How a call's time and cores are shared between learning and the gate.

use std::time::{Duration, Instant};

use crate::settings::{Horizon, Settings, Span};
use crate::state::RunState;

/// One turn of a gate may take this share of the time that all gates get.
const TURN_SHARE: f64 = 1.0 / 8.0;
/// With no time limit, a turn may always take this many seconds.
const MIN_UNTIMED_TURN_SECONDS: f64 = 0.5;
/// Gates open no more often than this many to a horizon, however cheap they are.
const MAX_GATES: f64 = 40.0;
/// The last gate gets what its games are expected to take, within these shares of the time.
const LAST_GATE_SHARES: (f64, f64) = (0.005, 0.06);
/// With no time limit, it may always take this many seconds.
const MIN_UNTIMED_LAST_GATE_SECONDS: f64 = 4.0;

/// A gate slows all else on its GPU by about this share, so it counts as this share of the cores.
const GPU_GATE_SHARE: f64 = 0.25;

pub(crate) struct Budget {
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
    pub fn gate_threads(&self, is_on_gpu: bool) -> usize {
        let share = if is_on_gpu { self.gate_share.max(GPU_GATE_SHARE) } else { self.gate_share };
        ((share * self.threads as f64).ceil() as usize).max(1)
    }

    /// The seconds that a turn of a gate may take, while learning goes on.
    pub fn gate_turn(&self, gate_threads: usize) -> f64 {
        let share = self.gate_share * TURN_SHARE * self.threads as f64 / gate_threads as f64;
        match self.time {
            Some(time) => share * time.as_secs_f64(),
            // A budget of iterations has no known length, so the run's time so far stands in for it.
            None => (share * self.seconds()).max(MIN_UNTIMED_TURN_SECONDS),
        }
    }

    /// The seconds that are kept for a last gate that would take `core_seconds`.
    pub fn last_gate(&self, core_seconds: f64) -> f64 {
        let (min_share, max_share) = LAST_GATE_SHARES;
        let Some(time) = self.time.map(|time| time.as_secs_f64()) else {
            return (max_share * self.seconds()).max(MIN_UNTIMED_LAST_GATE_SECONDS);
        };
        (core_seconds / self.threads as f64).clamp(min_share * time, max_share * time)
    }

    /// Whether gates are behind their share of the work.
    pub fn has_room_for_turn(&self, gate_core_seconds: f64) -> bool {
        gate_core_seconds < self.gate_share * self.core_seconds()
    }

    /// Whether the last gate opened long enough ago, and a new one would have a turn well before the end.
    pub fn can_open_gate(&self, progress_since_last: f64, gate_threads: usize) -> bool {
        progress_since_last >= 1.0 / MAX_GATES && self.seconds_left() > 2.0 * self.gate_turn(gate_threads)
    }
}
