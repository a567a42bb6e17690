//! Draws any game's board.

mod svg;
mod text;

pub(crate) use self::svg::{Arrow, escaped, svg};
pub(crate) use self::text::text;
