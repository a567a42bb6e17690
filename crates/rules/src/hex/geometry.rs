//! What each hex can see on an empty board, computed at compile time.

use super::cell::Offset;
use super::{Cell, CellSet};
use crate::{BySide, Side};

/// One direction of each line through a hex, the one in which cell numbers rise: orthogonals, then diagonals.
pub(super) const AXES: [Offset; 6] = [(0, 2), (1, 1), (1, -1), (2, 0), (1, 3), (1, -3)];
const JUMPS: [Offset; 6] = [(1, 5), (1, -5), (2, 4), (2, -4), (3, 1), (3, -1)];
const FORWARD: Offset = (0, 2);

/// A value for each hex, padded so that any byte is a valid index. In WebAssembly size matters more.
type ByCell<T> = [T; TABLE_LENGTH];
const TABLE_LENGTH: usize = if cfg!(target_family = "wasm") { Cell::COUNT } else { 256 };

macro_rules! by_cell {
    ($padding:expr, |$cell:ident| $entry:expr) => {{
        let mut table = [$padding; TABLE_LENGTH];
        let mut index = 0;
        while index < Cell::COUNT {
            let $cell = Cell::from_index(index);
            table[index] = $entry;
            index += 1;
        }
        table
    }};
}

#[derive(Clone, Copy)]
struct Rays {
    rising: [CellSet; 6],
    falling: [CellSet; 6],
}

const NO_RAYS: Rays = Rays { rising: [CellSet::EMPTY; 6], falling: [CellSet::EMPTY; 6] };

static RAYS: ByCell<Rays> = by_cell!(NO_RAYS, |cell| {
    let mut rays = NO_RAYS;
    let mut axis = 0;
    while axis < 6 {
        let (columns, lines) = AXES[axis];
        rays.rising[axis] = ray(cell, (columns, lines));
        rays.falling[axis] = ray(cell, (-columns, -lines));
        axis += 1;
    }
    rays
});
static KING_STEPS: ByCell<CellSet> = by_cell!(CellSet::EMPTY, |cell| steps_both_ways(cell, &AXES));
static JUMP_STEPS: ByCell<CellSet> = by_cell!(CellSet::EMPTY, |cell| steps_both_ways(cell, &JUMPS));
static DIAGONAL_STEPS: ByCell<CellSet> =
    by_cell!(CellSet::EMPTY, |cell| steps_both_ways(cell, AXES.split_at(3).1));
static FORWARD_DIAGONALS: BySide<ByCell<CellSet>> = steps_by_side(&[(-1, 3), (1, 3)]);
static OBLIQUES: BySide<ByCell<CellSet>> = steps_by_side(&[(-1, 1), (1, 1)]);
static AHEAD: [BySide<ByCell<CellSet>>; 3] =
    [steps_by_side(&[FORWARD]), steps_by_side(&[(0, 4)]), steps_by_side(&[(0, 6)])];

const fn ray(mut cell: Cell, offset: Offset) -> CellSet {
    let mut cells = CellSet::EMPTY;
    while let Some(next) = cell.step(offset, Side::White) {
        cells = cells.with(next);
        cell = next;
    }
    cells
}

const fn add_steps(mut cells: CellSet, from: Cell, offsets: &[Offset], scale: Offset) -> CellSet {
    let mut index = 0;
    while index < offsets.len() {
        if let Some(to) = from.step((offsets[index].0 * scale.0, offsets[index].1 * scale.1), Side::White) {
            cells = cells.with(to);
        }
        index += 1;
    }
    cells
}

const fn steps_both_ways(from: Cell, offsets: &[Offset]) -> CellSet {
    add_steps(add_steps(CellSet::EMPTY, from, offsets, (1, 1)), from, offsets, (-1, -1))
}

const fn steps_by_side(offsets: &[Offset]) -> BySide<ByCell<CellSet>> {
    BySide([
        by_cell!(CellSet::EMPTY, |cell| add_steps(CellSet::EMPTY, cell, offsets, (1, 1))),
        by_cell!(CellSet::EMPTY, |cell| add_steps(CellSet::EMPTY, cell, offsets, (1, -1))),
    ])
}

/// The orthogonal and the diagonal lines through a hex, whatever stands on them.
#[inline(always)]
pub(super) fn lines_through(cell: Cell) -> (CellSet, CellSet) {
    let rays = &RAYS[cell.index()];
    let line = |axis: usize| rays.rising[axis] | rays.falling[axis];
    (line(0) | line(1) | line(2), line(3) | line(4) | line(5))
}

/// The hexes strictly between two that share a line; none if they do not.
#[inline]
pub(super) fn between(a: Cell, b: Cell) -> CellSet {
    let low = &RAYS[a.index().min(b.index())];
    let high = &RAYS[a.index().max(b.index())];
    (0..6).fold(CellSet::EMPTY, |cells, axis| cells | low.rising[axis] & high.falling[axis])
}

/// The hexes from `origin` to the edge in the direction of `through`, which shares a line with it.
pub(super) fn ray_through(origin: Cell, through: Cell) -> CellSet {
    let rays = &RAYS[origin.index()];
    rays.rising.iter().chain(&rays.falling).copied().find(|ray| ray.contains(through)).unwrap_or_default()
}

#[inline(always)]
pub(super) fn king_steps(from: Cell) -> CellSet {
    KING_STEPS[from.index()]
}

#[inline(always)]
pub(super) fn diagonal_steps(from: Cell) -> CellSet {
    DIAGONAL_STEPS[from.index()]
}

#[inline(always)]
pub(super) fn orthogonal_steps(from: Cell) -> CellSet {
    king_steps(from) ^ diagonal_steps(from)
}

#[inline(always)]
pub(super) fn jumps(from: Cell) -> CellSet {
    JUMP_STEPS[from.index()]
}

/// Where a step or jump from `from` to `via` lands if it is made a second time.
#[inline(always)]
pub(super) fn repeated(from: Cell, via: Cell) -> Option<Cell> {
    Cell::at(2 * via.column() - from.column(), 2 * via.line() - from.line())
}

#[inline(always)]
pub(super) fn forward_diagonals(from: Cell, side: Side) -> CellSet {
    FORWARD_DIAGONALS[side][from.index()]
}

/// The four diagonal steps that are not sideways.
#[inline(always)]
pub(super) fn steep_diagonals(from: Cell) -> CellSet {
    forward_diagonals(from, Side::White) | forward_diagonals(from, Side::Black)
}

#[inline(always)]
pub(super) fn obliques(from: Cell, side: Side) -> CellSet {
    OBLIQUES[side][from.index()]
}

/// The hex `steps` (1 to 3) straight ahead, or none beyond the edge.
#[inline(always)]
pub(super) fn ahead(from: Cell, side: Side, steps: usize) -> CellSet {
    AHEAD[steps - 1][side][from.index()]
}

/// The hexes within `radius` of the centre.
pub(super) const fn hexagon(radius: i8) -> CellSet {
    let mut cells = CellSet::EMPTY;
    let mut index = 0;
    while index < Cell::COUNT {
        let cell = Cell::from_index(index);
        let across = (cell.column() - 7).abs();
        let along = (cell.line() - 14).abs();
        if across <= radius && across + along <= 2 * radius {
            cells = cells.with(cell);
        }
        index += 1;
    }
    cells
}

/// The hexes listed for White, and their reflections for Black.
pub(super) const fn for_each_side(white: &[Cell]) -> BySide<CellSet> {
    let mut sets = [CellSet::EMPTY; 2];
    let mut index = 0;
    while index < white.len() {
        sets = [sets[0].with(white[index]), sets[1].with(white[index].seen_by(Side::Black))];
        index += 1;
    }
    BySide(sets)
}

/// The last hex of each column of a board, as each side advances.
pub(super) const fn far_edges(radius: i8) -> BySide<CellSet> {
    let mut cells = [Cell::CENTRE; 15];
    let mut across = -radius;
    while across <= radius {
        cells[(across + radius) as usize] = Cell::at(7 + across, 14 + 2 * radius - across.abs()).unwrap();
        across += 1;
    }
    for_each_side(cells.split_at(2 * radius as usize + 1).0)
}
