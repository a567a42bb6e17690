//! A row of hexes as position text has it, for both notations.

use super::variant::{kind_of_letter, letter};
use super::{Cell, Piece, Position, Variant};
use crate::Side;
use crate::rows::read_row;

impl<V: Variant> Position<V> {
    /// The letter of the piece on a hex, in lower case for Black.
    pub(super) fn symbol_at(&self, cell: Cell) -> Option<char> {
        self.piece_at(cell).map(|Piece { side, kind }| match side {
            Side::White => letter::<V>(kind),
            Side::Black => letter::<V>(kind).to_ascii_lowercase(),
        })
    }

    /// Puts the pieces of `text` on `cells`, which errors call `row`.
    pub(super) fn fill_row(&mut self, row: &str, cells: &[Cell], text: &str) -> Result<(), String> {
        let (symbols, covered) = read_row(text);
        for (place, symbol) in symbols {
            let kind =
                kind_of_letter::<V>(symbol).ok_or_else(|| format!("'{symbol}' on {row} is not a piece"))?;
            let side = if symbol.is_ascii_uppercase() { Side::White } else { Side::Black };
            if let Some(&cell) = cells.get(place) {
                self.put(cell, Piece { side, kind });
            }
        }
        if covered != cells.len() {
            return Err(format!("{row} has {} hexes and the text covers {covered}", cells.len()));
        }
        Ok(())
    }
}
