use std::fmt;
use std::str::FromStr;

use crate::NetError;

/// Where libtorch computes. One can only be had if it is really there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device(pub(crate) tch::Device);

impl Device {
    /// The processor.
    pub const CPU: Self = Self(tch::Device::Cpu);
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
        let cause = match tch::Cuda::device_count() as usize {
            count if index < count => return Ok(Self(tch::Device::Cuda(index))),
            0 if !tch::utils::has_cudart() => "this libtorch is the CPU build".into(),
            0 => "libtorch finds no NVIDIA GPU with a working driver".into(),
            count => format!("there are {count} GPUs, numbered from 0"),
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
