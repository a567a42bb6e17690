//! UCI in both directions, for any game in its own notation.

mod client;
mod go;
mod info;
mod options;
mod position;
mod process;
mod server;

pub use client::load_contender;
pub use server::serve_uci;
