//! The position text of the smaller boards. `docs/rules/hex-variants.md` describes it.

use super::special::{Exposed, SpecialCapture};
use super::{Cell, Position, Variant};
use crate::error::misread;
use crate::rows::write_row;
use crate::{BySide, Side};

/// The hex on a file, counted from 0, and a rank, counted from 1, of a board with this radius.
pub(super) const fn cell_at(radius: i8, file: i8, rank: i8) -> Cell {
    let across = file - radius;
    Cell::at(7 + across, 14 + 2 * (rank - 1 - radius) + across.abs()).unwrap()
}

fn rank_of<V: Variant>(cell: Cell) -> i8 {
    (cell.line() - 14 - (cell.column() - 7).abs()) / 2 + V::RULES.radius + 1
}

pub(super) fn cell_name<V: Variant>(cell: Cell) -> String {
    let file = V::RULES.columns.as_bytes()[(cell.column() - 7 + V::RULES.radius) as usize];
    format!("{}{}", char::from(file), rank_of::<V>(cell))
}

pub(super) fn parse_cell<V: Variant>(name: &str) -> Option<Cell> {
    let file = V::RULES.columns.find(name.chars().next()?.to_ascii_lowercase())? as i8;
    let ranks = 1..=2 * V::RULES.radius + 1 - (file - V::RULES.radius).abs();
    let rank = name[1..].parse().ok().filter(|rank| ranks.contains(rank))?;
    Some(cell_at(V::RULES.radius, file, rank))
}

/// Each rank and its hexes, from the highest.
fn ranks<V: Variant>() -> impl ExactSizeIterator<Item = (i8, Vec<Cell>)> {
    let cells = |rank| V::RULES.board.into_iter().filter(|&cell| rank_of::<V>(cell) == rank).collect();
    (1..2 * V::RULES.radius + 2).rev().map(move |rank| (rank, cells(rank)))
}

pub(super) fn write<V: Variant>(position: &Position<V>) -> String {
    let symbols =
        |cells: Vec<Cell>| cells.into_iter().map(|cell| position.symbol_at(cell)).collect::<Vec<_>>();
    format!(
        "{} {} {} {} {}",
        ranks::<V>().map(|(_, cells)| write_row(&symbols(cells))).collect::<Vec<_>>().join("/"),
        BySide(['w', 'b'])[position.mover],
        position.crossed().first().map_or("-".into(), cell_name::<V>),
        position.halfmove_clock,
        position.move_number,
    )
}

pub(super) fn read<V: Variant>(text: &str) -> Result<Position<V>, String> {
    let fields: Vec<&str> = text.split_whitespace().take(100).collect();
    let &[pieces, mover, skipped, clock, number] = fields.as_slice() else {
        return Err(format!("a position has 5 fields and this has {}", fields.len()));
    };
    let mut position = Position::<V>::empty();
    let rows = pieces.split('/');
    if rows.clone().count() != ranks::<V>().len() {
        return Err(format!("the board has {} ranks and the text has {}", ranks::<V>().len(), rows.count()));
    }
    for ((rank, cells), row) in ranks::<V>().zip(rows) {
        position.fill_row(&format!("rank {rank}"), &cells, row)?;
    }
    position.mover = Side::from_letter(mover)?;
    if skipped != "-" {
        let exposed = read_skipped::<V>(skipped, !position.mover);
        position.exposed = Some(exposed.ok_or_else(|| misread("en passant hex", skipped, "like g5, or -"))?);
    }
    position.halfmove_clock =
        clock.parse().map_err(|_| misread("halfmove clock", clock, "from 0 to 65535"))?;
    position.move_number = number.parse().map_err(|_| misread("move number", number, "from 1 to 65535"))?;
    position.validate().map(|()| position)
}

fn read_skipped<V: Variant>(name: &str, stepper: Side) -> Option<Exposed> {
    let skipped = parse_cell::<V>(name)?;
    let origin = skipped.step((0, -2), stepper)?;
    Some(Exposed { victim: skipped.step((0, 2), stepper)?, to: SpecialCapture::EnPassant { origin } })
}
