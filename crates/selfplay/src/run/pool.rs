//! Worker threads that take jobs from one bounded channel and answer on another.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::Scope;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded};

use crate::error::TrainError;

type Job<'env, T> = Box<dyn FnOnce() -> Result<T, TrainError> + Send + 'env>;

/// Counts the cores that its jobs claim. At most one job a thread is ever out, so no send can block.
pub(super) struct Pool<'env, T> {
    jobs: Sender<(usize, Job<'env, T>)>,
    results: Receiver<(usize, Result<T, TrainError>)>,
    threads: usize,
    claimed: usize,
}

impl<'env, T: Send + 'env> Pool<'env, T> {
    /// The workers end when the pool is dropped and their jobs are done.
    pub fn new<'scope>(scope: &'scope Scope<'scope, '_>, threads: usize) -> Self
    where
        'env: 'scope,
    {
        let (jobs, job_queue) = bounded::<(usize, Job<'env, T>)>(threads);
        let (answers, results) = bounded(threads);
        for _ in 0..threads {
            let job_queue = job_queue.clone();
            let answers = answers.clone();
            scope.spawn(move || {
                for (cores, job) in job_queue {
                    if answers.send((cores, run(job))).is_err() {
                        break;
                    }
                }
            });
        }
        Self { jobs, results, threads, claimed: 0 }
    }

    pub fn free_cores(&self) -> usize {
        self.threads.saturating_sub(self.claimed)
    }

    pub fn is_idle(&self) -> bool {
        self.claimed == 0
    }

    /// Starts a job that will keep `cores` busy. At least one must be free.
    pub fn start(&mut self, cores: usize, job: impl FnOnce() -> Result<T, TrainError> + Send + 'env) {
        self.claimed += cores;
        assert!(self.jobs.send((cores, Box::new(job))).is_ok(), "workers outlive their pool");
    }

    /// The result of the next job to finish, if one does in time.
    pub fn wait(&mut self, timeout: Duration) -> Result<Option<T>, TrainError> {
        let Ok((cores, result)) = self.results.recv_timeout(timeout) else { return Ok(None) };
        self.claimed -= cores;
        result.map(Some)
    }
}

/// Turns a panic, which is how libtorch reports errors, into the first line of its message.
fn run<T>(job: Job<'_, T>) -> Result<T, TrainError> {
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let first_line = text.and_then(|text| text.lines().next()?.split("\\n").next());
        Err(TrainError::Worker(first_line.unwrap_or("it panicked").into()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_comes_back_as_one_line_and_frees_its_cores() {
        std::thread::scope(|scope| {
            let mut pool = Pool::<()>::new(scope, 2);
            pool.start(2, || panic!("out of memory\nframe #0"));
            assert_eq!(pool.free_cores(), 0);
            let error = pool.wait(Duration::from_secs(600)).unwrap_err();
            assert!(matches!(error, TrainError::Worker(line) if line == "out of memory"));
            assert!(pool.is_idle());
        });
    }
}
