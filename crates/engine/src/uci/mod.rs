//! The engine's side of UCI, for any game in its own notation.

mod go;
mod info;
mod options;
mod position;
mod server;
mod signals;
mod thinker;

pub use server::{UCI_COMMANDS, serve_uci};
