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
    /// By the clock: how long they had a share of a GPU.
    pub gpu_learning: Duration,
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
        let waits_for_gpu = self.waiting > self.playing / 10;
        let waits_behind_learner = waits_for_gpu && self.gpu_learning > elapsed.mul_f64(0.75);
        if self.held_back > elapsed / 4 || self.learning > self.playing || waits_behind_learner {
            Bottleneck::Learning
        } else if waits_for_gpu || self.submitting > self.playing / 2 {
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
        self.gpu_learning += other.gpu_learning;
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
        self.total().speed(self.since.elapsed(), games_in_flight)
    }

    /// Learning's share of the core time that it and self-play have taken.
    pub fn learning_share(&self) -> f64 {
        let Work { learning, playing, .. } = self.total();
        learning.as_secs_f64() / (learning + playing).as_secs_f64().max(1e-6)
    }

    fn total(&self) -> Work {
        let mut total = Work::default();
        for &(_, work) in &self.recent {
            total += work;
        }
        total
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
            Work { waiting: seconds(4), gpu_learning: seconds(9), ..base },
        ];
        use Bottleneck::*;
        assert_eq!(
            found.map(|work| work.bottleneck(seconds(10))),
            [Search, Evaluation, Evaluation, Learning, Learning, Learning]
        );
    }
}
