//! The libtorch that this process has loaded, and whether it can use the machine's cards.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};

use crate::cuda::{self, Driver};

const CORE_LIBRARY: &str = "libtorch_cpu.so";
const FETCH_AGAIN: &str =
    "delete .libtorch and target, and scripts/vibria fetches the build that suits the card";

/// The library that this process has loaded.
pub struct Libtorch;

/// Why libtorch has no GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoGpu {
    /// Whether the machine has a card all the same.
    pub has_card: bool,
    /// What is wrong, and what to do about it.
    pub cause: String,
}

impl Libtorch {
    /// The version that vibria is built against.
    pub const VERSION: &str = "2.11.0";

    /// Where it was loaded from. Only Linux tells.
    pub fn folder() -> Option<PathBuf> {
        let maps = fs::read_to_string("/proc/self/maps").ok()?;
        let mut files = maps.lines().filter_map(|line| Some(Path::new(&line[line.find('/')?..])));
        Some(files.find(|file| file.ends_with(CORE_LIBRARY))?.parent()?.into())
    }

    /// How many GPUs it can use, or why there is none.
    pub fn gpu_count() -> Result<usize, NoGpu> {
        static COUNT: LazyLock<Result<usize, NoGpu>> = LazyLock::new(|| {
            load_cuda_libraries();
            match tch::Cuda::device_count() {
                0 => {
                    let has_cuda = tch::utils::has_cudart();
                    Err(diagnose(cuda::driver(), has_cuda.then(tch::utils::version_cudart)))
                }
                count => Ok(count as usize),
            }
        });
        COUNT.clone()
    }
}

/// `runtime` is the version of CUDA that libtorch was built for, unless it is the CPU build.
fn diagnose(driver: Driver, runtime: Option<i64>) -> NoGpu {
    let dotted = |version: i64| format!("{}.{}", version / 1000, version % 1000 / 10);
    let cause = match (driver, runtime) {
        (Driver::NoCard, Some(_)) => "libtorch finds no NVIDIA GPU".into(),
        (Driver::NoCard, None) => {
            "this libtorch is the CPU build; docs/building.md says how to get the CUDA one".into()
        }
        (Driver::Missing, _) => {
            "the driver's libcuda.so.1 is missing; install it, or start the container with its GPUs".into()
        }
        (Driver::Broken(code), _) => {
            format!("NVIDIA's driver does not start (CUDA error {code}); see what nvidia-smi says")
        }
        (Driver::Working(_), None) => format!("this libtorch is the CPU build; {FETCH_AGAIN}"),
        (Driver::Working(newest), Some(runtime)) => format!(
            "the driver runs CUDA {}, and this libtorch, built for CUDA {}, cannot use it; update the driver, or \
             {FETCH_AGAIN}",
            dotted(newest.into()),
            dotted(runtime)
        ),
    };
    NoGpu { has_card: driver != Driver::NoCard, cause }
}

/// What to do about a failure that libtorch reports in these words, if that is known.
pub(crate) fn advice(report: &str) -> Option<String> {
    let lacks_kernels = report.contains("no kernel image") || report.contains("ARCH_MISMATCH");
    lacks_kernels.then(|| format!("this libtorch has no kernels for the card; {FETCH_AGAIN}"))
}

/// Loads what the linker does not. It must come before libtorch first looks for CUDA.
fn load_cuda_libraries() {
    let Some(own) = Libtorch::folder() else { return };
    let folder = wheel_on_library_path(&own).unwrap_or(own);
    if !load(&folder.join("libtorch_cuda.so")) {
        return;
    }
    // cuDNN compiles some kernels with NVRTC, which finds its own library of built-ins only if that is loaded.
    for package in ["cu13", "cuda_nvrtc"] {
        let files = fs::read_dir(folder.join("../../nvidia").join(package).join("lib"));
        for file in files.into_iter().flatten().flatten() {
            if file.file_name().to_string_lossy().starts_with("libnvrtc-builtins.so.") {
                load(&file.path());
            }
        }
    }
}

/// The binary always takes its own libtorch, as one of another version would not start. But the CPU build is cut
/// from a CUDA wheel, and can have the rest of that wheel from `LD_LIBRARY_PATH`.
fn wheel_on_library_path(own: &Path) -> Option<PathBuf> {
    if own.join("libtorch_cuda.so").exists() {
        return None;
    }
    let core_size = |folder: &Path| fs::metadata(folder.join(CORE_LIBRARY)).ok().map(|file| file.len());
    let path = env::var_os("LD_LIBRARY_PATH")?;
    env::split_paths(&path).find(|folder| folder.is_absolute() && core_size(folder) == core_size(own))
}

/// Loads a library for good, and says whether it could.
#[allow(unsafe_code)]
fn load(file: &Path) -> bool {
    // SAFETY: it is one of libtorch's own, whose initialisers only register their kernels.
    let library = unsafe { Library::open(Some(file), RTLD_LAZY | RTLD_GLOBAL) };
    library.map(Library::into_raw).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_that_cannot_be_used_is_told_from_none_with_its_cause() {
        for (driver, runtime, has_card, expected) in [
            (Driver::NoCard, Some(13_000), false, "finds no NVIDIA GPU"),
            (Driver::NoCard, None, false, "the CPU build"),
            (Driver::Working(13_000), None, true, "the CPU build; delete .libtorch"),
            (
                Driver::Working(12_080),
                Some(13_000),
                true,
                "runs CUDA 12.8, and this libtorch, built for CUDA 13.0",
            ),
            (Driver::Broken(803), Some(13_000), true, "CUDA error 803"),
            (Driver::Missing, Some(13_000), true, "libcuda.so.1 is missing"),
        ] {
            let found = diagnose(driver, runtime);
            assert!(found.has_card == has_card && found.cause.contains(expected), "{found:?}");
        }
    }
}
