//! Draws any game's board.

mod svg;
mod text;

pub(crate) use self::svg::{escaped, svg};
pub(crate) use self::text::text;
