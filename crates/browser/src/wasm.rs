//! The browser's entry points. `web/src/backend/worker.ts` is the other side.
//!
//! The worker writes a request, and any net that it needs, into buffers here, and reads the answer from a third.

// Exports and imports are unsafe by declaration. No pointer is followed on this side.
#![allow(unsafe_code)]

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use vibria_players::{BUILT_IN_GAMES, Loader};

use crate::Request;

const REQUEST: usize = 0;
const NET: usize = 1;
const ANSWER: usize = 2;

static BUFFERS: Mutex<[Vec<u8>; 3]> = Mutex::new([const { Vec::new() }; 3]);

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
}

fn buffers() -> MutexGuard<'static, [Vec<u8>; 3]> {
    BUFFERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives a buffer this length, keeping what it holds, and says where it is.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(number: usize, length: usize) -> *mut u8 {
    let buffer = &mut buffers()[number];
    buffer.resize(length, 0);
    buffer.as_mut_ptr()
}

/// Answers the request. Gives the answer's length, negated if it is the cause of a refusal.
#[unsafe(no_mangle)]
pub extern "C" fn answer() -> isize {
    let mut buffers = buffers();
    let response = respond(&buffers[REQUEST], &buffers[NET]);
    let sign = if response.is_ok() { 1 } else { -1 };
    let (Ok(text) | Err(text)) = response;
    buffers[ANSWER] = text.into_bytes();
    sign * buffers[ANSWER].len() as isize
}

fn respond(request: &[u8], net: &[u8]) -> Result<String, String> {
    let request = Request::parse(request)?;
    let loader = Loader { read: &|_| Ok(net.to_vec()), to_device: None };
    let elapsed = || Duration::from_micros((1e3 * milliseconds()) as u64);
    crate::answer(&request, BUILT_IN_GAMES, loader, &elapsed)
}
