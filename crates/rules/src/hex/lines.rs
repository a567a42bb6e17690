//! Which hexes are occupied, a word for each line of the board, so that a slide is two bit scans.

use super::geometry::AXES;
use super::{Cell, CellSet};
use crate::Side;

/// Each orthogonal axis has 15 lines, and each diagonal one 29.
const LINE_COUNT: usize = 3 * (15 + 29);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lines([u16; LINE_COUNT]);

/// Where a hex lies on one of its six lines.
#[derive(Clone, Copy)]
struct Place {
    line: u8,
    /// The bits of the hex and of the line's last one.
    own: u16,
    last: u16,
    /// Where the line's entries start in `Tables::beginnings`.
    first_entry: u16,
}

struct Tables {
    places: [[Place; 6]; 256],
    /// For each line: no hex, its first, its first two, and so on.
    beginnings: [CellSet; 6 * Cell::COUNT + LINE_COUNT],
}

static TABLES: Tables = {
    let mut tables = Tables {
        places: [[Place { line: 0, own: 0, last: 0, first_entry: 0 }; 6]; 256],
        beginnings: [CellSet::EMPTY; _],
    };
    let mut line = 0;
    let mut entry = 0;
    let mut pair = 0;
    while pair < 6 * Cell::COUNT {
        let axis = pair / Cell::COUNT;
        let first = Cell::from_index(pair % Cell::COUNT);
        let (columns, lines) = AXES[axis];
        if first.step((-columns, -lines), Side::White).is_none() {
            let mut cells = [first; 15];
            let mut length = 1;
            while let Some(next) = cells[length - 1].step(AXES[axis], Side::White) {
                cells[length] = next;
                length = length + 1;
            }
            let first_entry = entry as u16;
            let mut step = 0;
            while step < length {
                tables.places[cells[step].index()][axis] =
                    Place { line, own: 1 << step, last: 1 << (length - 1), first_entry };
                tables.beginnings[entry + step + 1] = tables.beginnings[entry + step].with(cells[step]);
                step += 1;
            }
            line = line + 1;
            entry = entry + length + 1;
        }
        pair += 1;
    }
    tables
};

impl Lines {
    pub const EMPTY: Self = Self([0; LINE_COUNT]);

    #[inline(always)]
    pub fn toggle(&mut self, cell: Cell) {
        for place in &TABLES.places[cell.index()] {
            self.0[usize::from(place.line)] ^= place.own;
        }
    }

    // Natively a caller must inline these to use its own instruction set. In WebAssembly that only adds size.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn orthogonal_slides(&self, from: Cell) -> CellSet {
        self.span(from, 0) ^ self.span(from, 1) ^ self.span(from, 2) ^ CellSet::single(from)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn diagonal_slides(&self, from: Cell) -> CellSet {
        self.span(from, 3) ^ self.span(from, 4) ^ self.span(from, 5) ^ CellSet::single(from)
    }

    /// A hex, and those seen both ways from it along an axis, up to and including the first occupied one.
    #[inline(always)]
    fn span(&self, from: Cell, axis: usize) -> CellSet {
        let place = TABLES.places[from.index()][axis];
        let occupied = u32::from(self.0[usize::from(place.line)]);
        let own = u32::from(place.own);
        let lowest = (occupied & (own - 1) | 1).ilog2();
        let highest = (occupied & (own << 1).wrapping_neg() | u32::from(place.last)).trailing_zeros();
        let beginning = |length: u32| TABLES.beginnings[usize::from(place.first_entry) + length as usize];
        beginning(highest + 1) ^ beginning(lowest)
    }
}
