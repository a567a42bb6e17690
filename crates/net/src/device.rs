use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::str::FromStr;

use vibria_model::EvaluationError;

use crate::NetError;

/// Where libtorch computes. One can only be had if it is really there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device(pub(crate) tch::Device);

impl Device {
    /// The processor.
    pub const CPU: Self = Self(tch::Device::Cpu);

    /// Whether it works while the cores do something else.
    pub fn is_gpu(self) -> bool {
        self.0.is_cuda()
    }

    /// Does some work on this device. libtorch reports failure by a panic that carries a long C++ trace.
    pub(crate) fn attempt<T>(self, work: impl FnOnce() -> T) -> Result<T, EvaluationError> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            self.explain(text.unwrap_or("it panicked"))
        })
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
            EvaluationError::OutOfMemory(self.to_string())
        } else {
            EvaluationError::Failed(format!("libtorch failed on {self}: {first_line}"))
        }
    }
}

impl FromStr for Device {
    type Err = NetError;

    /// Reads `auto`, `cpu`, `cuda` or `cuda:N`. Only `auto` ever falls back to the CPU.
    fn from_str(name: &str) -> Result<Self, NetError> {
        let index = match name {
            "auto" => return Ok(Self(tch::Device::cuda_if_available())),
            "cpu" => return Ok(Self::CPU),
            "cuda" => Some(0),
            _ => name.strip_prefix("cuda:").and_then(|index| index.parse().ok()),
        };
        let index: usize = index.ok_or_else(|| NetError::UnknownDevice(name.into()))?;
        let cause = match Libtorch::gpu_count() {
            Ok(count) if index < count => return Ok(Self(tch::Device::Cuda(index))),
            Ok(1) => "the only GPU is cuda:0".into(),
            Ok(count) => format!("the GPUs are cuda:0 to cuda:{}", count - 1),
            Err(cause) => cause.into(),
        };
        Err(NetError::MissingDevice { name: name.into(), cause })
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            tch::Device::Cuda(index) => write!(formatter, "cuda:{index}"),
            _ => formatter.write_str("cpu"),
        }
    }
}

/// One device or more. The first is the one that learns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Devices(Vec<Device>);

impl Devices {
    /// The one that learns.
    pub fn first(&self) -> Device {
        self.0[0]
    }

    /// All of them, in the order given.
    pub fn all(&self) -> &[Device] {
        &self.0
    }
}

impl From<Device> for Devices {
    fn from(device: Device) -> Self {
        Self(vec![device])
    }
}

impl FromStr for Devices {
    type Err = NetError;

    /// Reads names between commas. `auto` alone is every GPU, or the CPU if there is none.
    fn from_str(names: &str) -> Result<Self, NetError> {
        if names == "auto"
            && let Ok(count) = Libtorch::gpu_count()
        {
            return Ok(Self((0..count).map(|index| Device(tch::Device::Cuda(index))).collect()));
        }
        names.split(',').map(|name| name.trim().parse()).collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for Devices {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.iter().map(Device::to_string).collect::<Vec<_>>().join(","))
    }
}

/// The library that this process has loaded.
pub struct Libtorch;

impl Libtorch {
    /// The version that vibria is built against.
    pub const VERSION: &str = "2.11.0";

    /// How many GPUs it can use, or why there is none.
    pub fn gpu_count() -> Result<usize, &'static str> {
        match tch::Cuda::device_count() {
            count if count > 0 => Ok(count as usize),
            _ if tch::utils::has_cudart() => {
                Err("libtorch finds no NVIDIA GPU with a driver for CUDA 13 (580 or later)")
            }
            _ => Err("this libtorch is the CPU build; docs/building.md says how to get the CUDA one"),
        }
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
        let zeros = |count: i64| drop(tch::Tensor::zeros([count], (tch::Kind::Float, tch::Device::Cpu)));
        assert_eq!(Device::CPU.attempt(|| zeros(1 << 55)), Err(EvaluationError::OutOfMemory("cpu".into())));
        let message = Device::CPU.attempt(|| zeros(-1)).unwrap_err().to_string();
        assert!(message.starts_with("libtorch failed on cpu: ") && message.len() < 150, "{message}");

        let gpu = Device(tch::Device::Cuda(1));
        assert_eq!(
            gpu.explain("Torch(\"CUDA out of memory. Tried to"),
            EvaluationError::OutOfMemory("cuda:1".into())
        );
    }
}
