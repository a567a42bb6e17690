//! UCI in both directions, for any game in its own notation.

mod client;
mod go;
mod info;
mod options;
mod position;
mod process;
mod server;

pub(crate) use client::outside_contender;
pub use server::serve_uci;
