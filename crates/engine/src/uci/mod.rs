//! The engine's side of UCI, for any game in its own notation.

mod go;
mod info;
mod options;
mod position;
mod server;

pub use server::serve_uci;
