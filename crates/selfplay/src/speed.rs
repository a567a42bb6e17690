//! How fast self-play is going, and what holds it back.

use std::collections::VecDeque;
use std::ops::AddAssign;
use std::time::{Duration, Instant};

use vibria_storage::run::{BatchingSpeed, Bottleneck, Speed};

/// Speeds are means over this long.
const WINDOW: Duration = Duration::from_secs(10);

/// Work done, and the threads' time that it took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// Of every search.
    pub simulations: u64,
    /// The leaves that went to a batched net.
    pub evaluations: u64,
    /// Those that its cache answered instead.
    pub cache_hits: u64,
    /// The batches that the leaves went in.
    pub batches: u64,
    /// All of self-play, with the next two included.
    pub playing: Duration,
    /// Handing batches to the net. On the CPU that is computing them.
    pub submitting: Duration,
    /// Waiting for a GPU.
    pub waiting: Duration,
    /// Training jobs.
    pub learning: Duration,
    /// By the clock: how long self-play stood still because learning was behind.
    pub held_back: Duration,
}

impl Work {
    pub(crate) fn add_batch(&mut self, size: usize, waiting: Duration, submitting: Duration) {
        *self += Self {
            evaluations: size as u64,
            batches: (size > 0).into(),
            waiting,
            submitting,
            ..Self::default()
        };
    }

    /// The rates, if the work took `elapsed` by the clock.
    pub fn speed(&self, elapsed: Duration, games_in_flight: usize) -> Speed {
        let rate = |count: u64| count as f64 / elapsed.as_secs_f64().max(1e-6);
        let batching = if self.batches > 0 {
            Some(BatchingSpeed {
                evaluations_per_s: rate(self.evaluations),
                mean_batch_size: self.evaluations as f64 / self.batches as f64,
                cache_hit_share: self.cache_hits as f64 / (self.cache_hits + self.evaluations) as f64,
                games_in_flight,
            })
        } else {
            None
        };
        Speed { simulations_per_s: rate(self.simulations), batching, bottleneck: self.bottleneck(elapsed) }
    }

    fn bottleneck(&self, elapsed: Duration) -> Bottleneck {
        if self.held_back > elapsed / 4 || self.learning > self.playing {
            Bottleneck::Learning
        } else if self.waiting > self.playing / 10 || self.submitting > self.playing / 2 {
            Bottleneck::Evaluation
        } else {
            Bottleneck::Search
        }
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.simulations += other.simulations;
        self.evaluations += other.evaluations;
        self.cache_hits += other.cache_hits;
        self.batches += other.batches;
        self.playing += other.playing;
        self.submitting += other.submitting;
        self.waiting += other.waiting;
        self.learning += other.learning;
        self.held_back += other.held_back;
    }
}

/// Remembers the recent work of a run.
pub(crate) struct Meter {
    /// Each with when it ended.
    recent: VecDeque<(Instant, Work)>,
    since: Instant,
}

impl Meter {
    pub fn new() -> Self {
        Self { recent: VecDeque::new(), since: Instant::now() }
    }

    pub fn add(&mut self, work: Work) {
        self.recent.push_back((Instant::now(), work));
        while let Some(&(ended, _)) = self.recent.front().filter(|oldest| oldest.0.elapsed() > WINDOW) {
            self.since = ended;
            self.recent.pop_front();
        }
    }

    pub fn speed(&self, games_in_flight: usize) -> Speed {
        let mut total = Work::default();
        for &(_, work) in &self.recent {
            total += work;
        }
        total.speed(self.since.elapsed(), games_in_flight)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bottleneck_is_the_stage_that_the_others_wait_for() {
        let seconds = Duration::from_secs;
        let base =
            Work { playing: seconds(20), submitting: seconds(3), learning: seconds(5), ..Work::default() };
        let found = [
            base,
            Work { waiting: seconds(4), ..base },
            Work { submitting: seconds(18), ..base },
            Work { waiting: seconds(4), held_back: seconds(4), ..base },
            Work { learning: seconds(25), ..base },
        ];
        use Bottleneck::*;
        assert_eq!(
            found.map(|work| work.bottleneck(seconds(10))),
            [Search, Evaluation, Evaluation, Learning, Learning]
        );
    }
}
