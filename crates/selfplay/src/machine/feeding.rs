//! How many threads play with an agent on this machine, and in what batches.

use std::sync::Arc;
use std::time::{Duration, Instant};

use vibria_model::{BatchedNet, EvaluationError, Grid};
use vibria_players::GameHandle;

use super::{Samples, quick_games};
use crate::actor::{Actor, Source, Task};
use crate::agent::Agent;
use crate::error::TrainError;
use crate::settings::{Count, Settings};
use crate::speed::Work;

const GPU_PASS_SIZES: [usize; 5] = [64, 128, 256, 512, 1024];
const TIME_PER_TRIAL: Duration = Duration::from_millis(200);
/// A smaller pass means fresher games, so it is preferred until it is this much slower than the fastest.
const FAST_ENOUGH: f64 = 0.9;
/// The trial is of openings, and later positions take longer to search.
const SPARE_SEARCH: f64 = 2.0;
/// The threads' batches add up to this many passes, and each thread has two batches in flight. That is one pass on
/// the card, one being launched, and the rest being searched for. More would only make the games older.
const PASSES_OF_BATCHES: usize = 2;
/// For the learner, the gate and the GPUs' own threads.
const CORES_KEPT: usize = 3;

/// A core gains nothing from a batch of more multiplications than this, and its first games would take hours.
const CPU_BATCH_MULTIPLICATIONS: usize = 1 << 30;
const CPU_BATCH_SIZES: (usize, usize) = (4, 64);

/// What self-play has to work with.
#[derive(Clone, Copy, Debug)]
pub struct Resources {
    /// The cores to keep busy.
    pub threads: usize,
    /// Whether a batched net's copies are on GPUs.
    pub has_gpus: bool,
    /// For the caches of evaluations, in all.
    pub cache_megabytes: usize,
}

impl Resources {
    /// These threads, with no limit on memory.
    pub fn new(threads: usize, has_gpus: bool) -> Self {
        Self { threads, has_gpus, cache_megabytes: usize::MAX }
    }
}

/// How the actors of one agent share the machine.
#[derive(Clone, Copy, Debug)]
pub struct Feeding {
    /// How many can usefully play.
    pub actors: usize,
    /// None unless the agent takes batches.
    pub batch_size: Option<usize>,
    /// For each actor.
    pub cache_megabytes: usize,
    /// Whether so many games are in flight that the first of them must be spread out, or they would all end at once.
    pub staggers: bool,
}

impl Feeding {
    /// For an agent that evaluates on the searching thread.
    pub fn inline(actors: usize) -> Self {
        Self { actors, batch_size: None, cache_megabytes: 0, staggers: false }
    }

    /// Settles what the settings leave to "auto". On a GPU that takes a second or two of trials.
    pub fn plan(
        game: GameHandle,
        settings: &Settings,
        agent: &Agent,
        resources: Resources,
    ) -> Result<Self, TrainError> {
        let Agent::Batched(copies) = agent else { return Ok(Self::inline(resources.threads)) };
        let (batch_size, actors) = if resources.has_gpus {
            let trials = Trials { game, settings, net: &copies[0] };
            let cores_each = (resources.threads.saturating_sub(CORES_KEPT) / copies.len()).max(1);
            let (batch_size, threads_each) = trials.batch_size_and_threads(cores_each)?;
            (batch_size, threads_each * copies.len())
        } else {
            (cpu_batch_size(settings, copies[0].encoding().grid()), resources.threads.max(copies.len()))
        };
        Ok(Self {
            actors,
            batch_size: Some(batch_size),
            cache_megabytes: settings.batching.cache_megabytes.min(resources.cache_megabytes / actors),
            staggers: resources.has_gpus,
        })
    }
}

/// It is worked out and not timed, so that a run on one core can be repeated.
pub(super) fn cpu_batch_size(settings: &Settings, grid: Grid) -> usize {
    if let Count::Fixed(size) = settings.batching.batch_size {
        return size;
    }
    let per_cell = 2 * settings.net.blocks * grid.kernel_size() * settings.net.channels.pow(2);
    let (min, max) = CPU_BATCH_SIZES;
    1 << (CPU_BATCH_MULTIPLICATIONS / (per_cell * grid.cell_count())).clamp(min, max).ilog2()
}

struct Trials<'a> {
    game: GameHandle,
    settings: &'a Settings,
    net: &'a Arc<dyn BatchedNet>,
}

impl Trials<'_> {
    fn batch_size_and_threads(&self, max_threads: usize) -> Result<(usize, usize), TrainError> {
        let batching = &self.settings.batching;
        if let (Count::Fixed(size), Count::Fixed(threads)) = (batching.batch_size, batching.threads_per_gpu) {
            return Ok((size, threads));
        }
        let (pass_size, net_rate) = self.best_pass_size()?;
        let threads = match batching.threads_per_gpu {
            Count::Fixed(threads) => threads,
            Count::Auto => {
                let needed = SPARE_SEARCH * net_rate / self.search_rate(pass_size)?;
                (needed.ceil() as usize).clamp(1, max_threads)
            }
        };
        let batch_size = match batching.batch_size {
            Count::Fixed(size) => size,
            Count::Auto => pass_size / threads.div_ceil(PASSES_OF_BATCHES),
        };
        Ok((batch_size.max(1), threads))
    }

    /// The smallest that is nearly as fast as any, and its evaluations a second.
    fn best_pass_size(&self) -> Result<(usize, f64), TrainError> {
        let samples = Samples::new(self.game, &quick_games(self.game, self.settings)?);
        let mut trials = Vec::new();
        for size in GPU_PASS_SIZES {
            match batched_rate(&**self.net, &samples, size, TIME_PER_TRIAL) {
                Err(EvaluationError::OutOfMemory(_)) if !trials.is_empty() => break,
                rate => trials.push((size, rate.map_err(TrainError::in_selfplay)?)),
            }
        }
        let fastest = trials.iter().map(|&(_, rate)| rate).fold(0.0, f64::max);
        Ok(*trials.iter().find(|&&(_, rate)| rate >= FAST_ENOUGH * fastest).unwrap_or(&trials[0]))
    }

    /// The positions a second that one search thread would supply if it never waited for the net.
    fn search_rate(&self, batch_size: usize) -> Result<f64, TrainError> {
        let feeding = Feeding { batch_size: Some(batch_size), ..Feeding::inline(1) };
        let agent = Agent::Batched(vec![Arc::clone(self.net)]);
        let mut actor = Actor::new(self.game, self.settings, feeding, Source::Student, 0);
        let mut take_turn = || {
            let tasks = (0..actor.tasks_wanted() as u64).map(|id| Task::Play(id, Source::Student));
            actor.work(tasks.collect(), &agent, &|| false)
        };
        // The first turn only sets the games up.
        take_turn()?;
        let mut work = Work::default();
        while work.playing < TIME_PER_TRIAL {
            work += take_turn()?.work;
        }
        Ok(work.evaluations as f64 / (work.playing - work.waiting).as_secs_f64())
    }
}

/// The positions that a bare net evaluates each second. As in self-play, a GPU always has a batch waiting.
pub fn batched_rate(
    net: &dyn BatchedNet,
    samples: &Samples,
    batch_size: usize,
    time: Duration,
) -> Result<f64, EvaluationError> {
    let batch = samples.batch(net.encoding(), (0..samples.count()).cycle().take(batch_size));
    let batch = batch.inputs().planes();
    net.submit(batch)?()?;
    let started = Instant::now();
    let mut pending = net.submit(batch)?;
    let mut count = batch_size;
    while started.elapsed() < time {
        let next = net.submit(batch)?;
        pending()?;
        pending = next;
        count += batch_size;
    }
    pending()?;
    Ok(count as f64 / started.elapsed().as_secs_f64())
}

#[cfg(test)]
mod tests {
    use vibria_model::InputKind;
    use vibria_players::built_in_game;

    use super::*;
    use crate::actor::tests::settings;

    #[test]
    fn a_core_gets_small_batches_of_a_large_net_unless_a_size_is_set() {
        let size = |game: &str, assignments: &[&str]| {
            let grid = built_in_game(game).unwrap().encodings().newest(InputKind::Planes).grid();
            cpu_batch_size(&settings(game, assignments), grid)
        };
        assert_eq!(size("connect4", &[]), 64);
        assert_eq!(size("cescacs", &["net.blocks=8", "net.channels=96"]), 4);
        assert_eq!(size("cescacs", &["net.blocks=8", "net.channels=96", "batching.batch_size=50"]), 50);
    }
}
