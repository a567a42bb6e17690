//! Doing work on a device: on which thread, and what becomes of a failure.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use rayon::{ThreadPool, ThreadPoolBuilder};
use tch::Tensor;
use vibria_model::EvaluationError;

use crate::libtorch::advice;
use crate::{Device, Libtorch};

static GPU_THREADS: LazyLock<Vec<GpuThreads>> =
    LazyLock::new(|| (0..Libtorch::gpu_count().unwrap_or(0)).map(GpuThreads::start).collect());

/// What a pass through a net is for.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Playing,
    Learning,
}

type Continuation = Box<dyn FnOnce(Result<(), EvaluationError>) + Send>;

/// The lasting threads of one GPU. cuDNN keeps its plans for each thread, and a new one would make them all again.
///
/// Launching a pass takes a core about as long as a fast card takes to compute it. So play and learning have a
/// thread each, and a third waits for the results.
struct GpuThreads {
    playing: ThreadPool,
    learning: ThreadPool,
    /// It has no room, so play is never more than one pass ahead of the card, and batches gather meanwhile.
    waiting: SyncSender<Continuation>,
}

impl GpuThreads {
    fn start(card: usize) -> Self {
        let lasting = |role: &'static str| {
            let builder =
                ThreadPoolBuilder::new().num_threads(1).thread_name(move |_| format!("cuda:{card} {role}"));
            builder.start_handler(|_| set_threads(1)).build().expect("a thread can be started")
        };
        let (waiting, continuations) = mpsc::sync_channel::<Continuation>(0);
        thread::spawn(move || {
            set_threads(1);
            for then in continuations {
                then(Device(tch::Device::Cuda(card)).attempt(|| tch::Cuda::synchronize(card as i64)));
            }
        });
        Self { playing: lasting("plays"), learning: lasting("learns"), waiting }
    }
}

impl Device {
    /// Does some work on the calling thread. libtorch reports failure by a panic that carries a long C++ trace.
    pub(crate) fn attempt<T>(self, work: impl FnOnce() -> T) -> Result<T, EvaluationError> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            self.explain(text.unwrap_or("it panicked"))
        })
    }

    /// The same for a pass through a net, which for a GPU takes its turn on one of that GPU's threads.
    pub(crate) fn compute<T: Send>(
        self,
        role: Role,
        work: impl FnOnce() -> T + Send,
    ) -> Result<T, EvaluationError> {
        match (self.threads(), role) {
            (Some(threads), Role::Playing) => threads.playing.install(|| self.attempt(work)),
            (Some(threads), Role::Learning) => threads.learning.install(|| self.attempt(work)),
            (None, _) => self.attempt(work),
        }
    }

    /// Queues some play for a GPU's thread, and does not wait for it.
    pub(crate) fn launch(self, work: impl FnOnce() + Send + 'static) {
        match self.threads() {
            Some(threads) => threads.playing.spawn(work),
            None => work(),
        }
    }

    /// A tensor's copy on the CPU, which may be read only [when the device is done](Self::when_done).
    pub(crate) fn begin_download(self, tensor: &Tensor) -> Tensor {
        tensor.to_device_(tch::Device::Cpu, tensor.kind(), self.is_gpu(), false)
    }

    /// Calls back, for a GPU on another thread, once all that has been launched is done or has failed.
    pub(crate) fn when_done(self, then: impl FnOnce(Result<(), EvaluationError>) + Send + 'static) {
        match self.threads() {
            Some(threads) => threads.waiting.send(Box::new(then)).expect("the thread lasts"),
            None => then(Ok(())),
        }
    }

    fn threads(self) -> Option<&'static GpuThreads> {
        self.card().map(|card| &GPU_THREADS[card])
    }

    fn explain(self, report: &str) -> EvaluationError {
        const OUT_OF_MEMORY: [&str; 4] =
            ["out of memory", "allocate memory", "_ALLOC_FAILED", "ALLOCATION_FAILED"];
        let report = report.split_once("Torch(\"").map_or(report, |parts| parts.1);
        let first_line = report
            .lines()
            .flat_map(|line| line.split("\\n"))
            .find(|line| !line.is_empty())
            .unwrap_or_default();
        if OUT_OF_MEMORY.iter().any(|sign| first_line.contains(sign)) {
            return EvaluationError::OutOfMemory(self.to_string());
        }
        let cause = advice(first_line).unwrap_or_else(|| first_line.into());
        EvaluationError::Failed(format!("libtorch failed on {self}: {cause}"))
    }
}

/// Sets how many threads libtorch uses for the calling thread's work. Its default is every core.
pub fn set_threads(count: usize) {
    // Asking first makes libtorch do its per-thread set-up now, which would otherwise undo the setting.
    if tch::get_num_threads() != count as i32 {
        tch::set_num_threads(count as i32);
    }
}

/// Makes glibc reuse large blocks. By default each step maps its tensors afresh, and faults in every page.
#[allow(unsafe_code)]
pub(crate) fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes no pointers, and locks the allocator while it changes these limits.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 256 << 20);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_in_libtorch_comes_back_as_one_line() {
        let zeros = |count: i64| drop(Tensor::zeros([count], (tch::Kind::Float, tch::Device::Cpu)));
        assert_eq!(Device::CPU.attempt(|| zeros(1 << 55)), Err(EvaluationError::OutOfMemory("cpu".into())));
        let message = Device::CPU.attempt(|| zeros(-1)).unwrap_err().to_string();
        assert!(message.starts_with("libtorch failed on cpu: ") && message.len() < 150, "{message}");

        let gpu = Device(tch::Device::Cuda(1));
        assert_eq!(
            gpu.explain("Torch(\"CUDA out of memory. Tried to"),
            EvaluationError::OutOfMemory("cuda:1".into())
        );
        let message = gpu.explain("Torch(\"CUDA error: no kernel image is available").to_string();
        assert!(message.contains("no kernels for the card; delete .libtorch"), "{message}");
    }
}
