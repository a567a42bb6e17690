//! What tch does not tell about NVIDIA's driver and cards, asked of NVIDIA's own libraries.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_uint};
use std::path::Path;

use libloading::os::unix::Library;

const SUCCESS: c_int = 0;
const STUB_LIBRARY: c_int = 34;
const NO_DEVICE: c_int = 100;

/// What the machine's driver has to offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Driver {
    /// There is no card, or `CUDA_VISIBLE_DEVICES` hides them all.
    NoCard,
    /// There is a card, but `libcuda.so.1` cannot be loaded.
    Missing,
    /// It does not start, and gives this error code.
    Broken(c_int),
    /// It has a card, and runs CUDA up to this version, such as 12080 for 12.8.
    Working(c_int),
}

pub(crate) fn driver() -> Driver {
    // SAFETY: the driver's library is made to be loaded at run time.
    let Ok(library) = (unsafe { Library::new("libcuda.so.1") }) else {
        return if Path::new("/dev/nvidia0").exists() { Driver::Missing } else { Driver::NoCard };
    };
    let answer = ask_driver(&library).unwrap_or(Driver::NoCard);
    // A driver that has started must not be unloaded.
    library.into_raw();
    answer
}

fn ask_driver(library: &Library) -> Result<Driver, libloading::Error> {
    type Query = unsafe extern "C" fn(*mut c_int) -> c_int;
    let mut cards = 0;
    let mut version = 0;
    // SAFETY: these are the signatures in cuda.h, and each query writes one integer.
    unsafe {
        match library.get::<unsafe extern "C" fn(c_uint) -> c_int>(b"cuInit")?(0) {
            SUCCESS => {}
            STUB_LIBRARY | NO_DEVICE => return Ok(Driver::NoCard),
            code => return Ok(Driver::Broken(code)),
        }
        library.get::<Query>(b"cuDeviceGetCount")?(&mut cards);
        library.get::<Query>(b"cuDriverGetVersion")?(&mut version);
    }
    Ok(if cards > 0 { Driver::Working(version) } else { Driver::NoCard })
}

/// `cudaDeviceProp`, whose start is laid out alike in CUDA 12 and 13.
#[repr(C, align(8))]
struct Properties {
    earlier_fields: [u8; 360],
    major: c_int,
    /// Several times what either version needs.
    later_fields: [u8; 4096],
}

/// The first number of a card's compute capability: 7 for Volta and Turing, 8 for Ampere, 9 for Hopper.
pub(crate) fn generation(card: usize) -> Option<c_int> {
    type Query = unsafe extern "C" fn(*mut Properties, c_int) -> c_int;
    let mut properties = Properties { earlier_fields: [0; _], major: 0, later_fields: [0; _] };
    // SAFETY: this is the signature in cuda_runtime_api.h, and the structure has room for all that it writes.
    let status = unsafe {
        Library::this().get::<Query>(b"cudaGetDeviceProperties").ok()?(&mut properties, card as c_int)
    };
    if status == SUCCESS { Some(properties.major) } else { None }
}
