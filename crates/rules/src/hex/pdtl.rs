//! PDTL, the position text of C'escacs. `docs/rules/cescacs.md` describes it.

use super::castling::Rights;
use super::geometry::{between, repeated};
use super::special::{Exposed, SpecialCapture};
use super::{Cell, Kind, Position, Variant};
use crate::error::misread;
use crate::rows::write_row;
use crate::{BySide, Side};

pub(super) const COLUMNS: &str = "PTABCDEFGHIKLXZ";

const RIGHTS: [(&str, Rights); 5] = [
    ("RKR", Rights { king: true, rooks: [true, true] }),
    ("KR", Rights { king: true, rooks: [true, false] }),
    ("RK", Rights { king: true, rooks: [false, true] }),
    ("K", Rights { king: true, rooks: [false, false] }),
    ("", Rights { king: false, rooks: [false, false] }),
];

pub(super) fn cell_name(cell: Cell) -> String {
    format!("{}{}", char::from(COLUMNS.as_bytes()[cell.column() as usize]), cell.line())
}

pub(super) const fn parse_cell(name: &str) -> Option<Cell> {
    let (initial, line) = match *name.as_bytes() {
        [initial, units @ b'0'..=b'9'] => (initial, units - b'0'),
        [initial, tens @ b'1'..=b'2', units @ b'0'..=b'9'] => (initial, 10 * (tens - b'0') + units - b'0'),
        _ => return None,
    };
    let mut column = 0;
    while column < COLUMNS.len() && COLUMNS.as_bytes()[column] != initial.to_ascii_uppercase() {
        column += 1;
    }
    Cell::at(column as i8, line as i8)
}

fn cells_of_line(line: i8) -> impl Iterator<Item = Cell> {
    (0..15).filter_map(move |column| Cell::at(column, line))
}

pub(super) fn write<V: Variant>(position: &Position<V>) -> String {
    let lines: String = (0..=28).rev().filter_map(|line| write_line(position, line)).collect();
    let spelt = |side: Side| {
        RIGHTS.iter().find(|listed| listed.1 == position.rights[side]).map_or("", |found| found.0)
    };
    let rights = spelt(Side::White).to_owned() + &spelt(Side::Black).to_lowercase();
    format!(
        "/{lines} {} {} {} {} {}",
        BySide(['w', 'b'])[position.mover],
        if rights.is_empty() { "-" } else { &rights },
        position.exposed.map_or("-".into(), write_exposed),
        position.halfmove_clock,
        position.move_number,
    )
}

fn write_line<V: Variant>(position: &Position<V>, line: i8) -> Option<String> {
    let symbols: Vec<_> = cells_of_line(line).map(|cell| position.symbol_at(cell)).collect();
    if symbols.iter().any(Option::is_some) { Some(format!("{line}:{}/", write_row(&symbols))) } else { None }
}

fn write_exposed(Exposed { victim, to }: Exposed) -> String {
    match to {
        SpecialCapture::Scornful { capturer } => format!("{}@{}", cell_name(capturer), cell_name(victim)),
        SpecialCapture::EnPassant { origin } => {
            let mut crossed: Vec<Cell> = between(origin, victim).into_iter().collect();
            crossed.sort_by_key(|cell| cell.distance(origin));
            let second = crossed.get(1).map_or(String::new(), |cell| format!(",{}", cell.line()));
            format!("P@{}{second}[{}]", cell_name(crossed[0]), cell_name(victim))
        }
    }
}

pub(super) fn read<V: Variant>(text: &str) -> Result<Position<V>, String> {
    let fields: Vec<&str> = text.split_whitespace().take(7).collect();
    let &[pieces, mover, rights, special, clock, ref number @ ..] = fields.as_slice() else {
        return Err(format!("PDTL has 6 fields and this has {}", fields.len()));
    };
    let mut position = Position::empty();
    read_pieces(&mut position, pieces)?;
    position.mover = Side::from_letter(mover)?;
    position.rights =
        read_rights(rights).ok_or_else(|| misread("rights field", rights, "like RKRrkr, Krk or -"))?;
    if special != "-" {
        let expected = "like P@G13[G15], P@G9,11[G13], E15@F14 or -";
        let exposed = read_exposed(&position, special);
        position.exposed = Some(exposed.ok_or_else(|| misread("special capture", special, expected))?);
    }
    position.halfmove_clock =
        clock.parse().map_err(|_| misread("halfmove clock", clock, "from 0 to 65535"))?;
    position.move_number = match number {
        [] | ["?" | "-"] => 1,
        [number] => number.parse().map_err(|_| misread("move number", number, "from 1 to 65535"))?,
        _ => return Err("PDTL has 6 fields and this has more".into()),
    };
    position.validate().map(|()| position)
}

fn read_pieces<V: Variant>(position: &mut Position<V>, field: &str) -> Result<(), String> {
    let mut seen = [false; 29];
    for part in field.split('/').filter(|part| !part.is_empty()) {
        let numbered =
            part.split_once(':').and_then(|(line, contents)| Some((line.parse::<u8>().ok()?, contents)));
        let Some((line @ 0..=28, contents)) = numbered else {
            return Err(misread("piece list's part", part, "a line from 0 to 28, a colon and its pieces"));
        };
        if std::mem::replace(&mut seen[usize::from(line)], true) {
            return Err(format!("line {line} is given twice"));
        }
        position.fill_row(
            &format!("line {line}"),
            &cells_of_line(line as i8).collect::<Vec<_>>(),
            contents,
        )?;
    }
    Ok(())
}

fn read_rights(field: &str) -> Option<BySide<Rights>> {
    let field = field.strip_prefix('-').unwrap_or(field);
    let field = field.strip_suffix('-').unwrap_or(field);
    let (white, black) = field.split_at(field.find(char::is_lowercase).unwrap_or(field.len()));
    let lookup =
        |text: &str| RIGHTS.iter().find(|listed| listed.0.eq_ignore_ascii_case(text)).map(|found| found.1);
    Some(BySide([lookup(white)?, lookup(black)?]))
}

/// Reads our spelling of the field, and the one on the author's site: `G15@13`, `G13@9-11` or `F14`.
fn read_exposed<V: Variant>(position: &Position<V>, field: &str) -> Option<Exposed> {
    let stepper = !position.mover;
    let scornful = |capturer, victim| Some(Exposed { victim, to: SpecialCapture::Scornful { capturer } });
    let en_passant = |victim: Cell, crossed_lines: &str| {
        let lines = crossed_lines.split([',', '-']).take(3).map(|line| line.parse().ok());
        let mut origin = victim.step((0, -2), stepper)?;
        for line in lines.collect::<Option<Vec<i8>>>()?.into_iter().rev() {
            if origin.line() != line {
                return None;
            }
            origin = origin.step((0, -2), stepper)?;
        }
        Some(Exposed { victim, to: SpecialCapture::EnPassant { origin } })
    };
    match field.split_once('@') {
        Some(("P", rest)) => {
            let (crossed, victim) = rest.strip_suffix(']')?.split_once('[')?;
            let victim = parse_cell(victim)?;
            // An almogaver crosses its hex in any direction.
            if let Some(origin) = parse_cell(crossed).and_then(|crossed| repeated(victim, crossed)) {
                if victim.distance(origin) != 2 {
                    return None;
                }
                return Some(Exposed { victim, to: SpecialCapture::EnPassant { origin } });
            }
            en_passant(victim, crossed.strip_prefix(&cell_name(victim)[..1])?)
        }
        Some((first, second)) => match parse_cell(second) {
            Some(victim) => scornful(parse_cell(first)?, victim),
            None => en_passant(parse_cell(first)?, second),
        },
        None => {
            let victim = parse_cell(field)?;
            let candidates =
                position.scornful_steps(victim, stepper) & position.pieces(position.mover, Kind::Pawn);
            let was_faced = |&cell: &Cell| {
                cell.step((0, 2), position.mover).is_some_and(|left| position.kind_at(left).is_none())
            };
            let faced: Vec<Cell> = candidates.into_iter().filter(was_faced).collect();
            // With two such pawns this spelling cannot say which was scorned.
            if let [capturer] = faced[..] { scornful(capturer, victim) } else { None }
        }
    }
}
