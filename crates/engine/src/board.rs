//! A board for the terminal.

use console::Style;
use vibria_rules::{Diagram, DiagramCell, Side, Tiling};

const CELL_WIDTH: usize = 5;
// Colours are from the 256-colour palette, so they do not depend on the terminal's theme.
const SHADES: [u8; 3] = [137, 180, 223];
const JUST_CHANGED: u8 = 114;
const NAME_INK: u8 = 238;
const WHITE: u8 = 231;
const BLACK: u8 = 16;

/// The board from one side's seat. In colour, the cells that differ from `before` are highlighted.
pub(crate) fn text(diagram: &Diagram, before: &Diagram, viewpoint: Side, in_colour: bool) -> String {
    let is_hexagonal = diagram.tiling == Tiling::Hexes;
    let is_turned = diagram.has_armies && viewpoint == Side::Black;
    let columns = diagram.columns.len();
    let top_row = diagram.cells.iter().map(|cell| cell.row).max().unwrap_or(0);
    // A coloured cell is two lines high: its piece, then its name. Rows of hexes overlap by half.
    let lines_per_row = if in_colour && !is_hexagonal { 2 } else { 1 };
    let width = if in_colour { CELL_WIDTH } else { 3 };

    let mut lines =
        vec![vec![" ".repeat(width); columns]; top_row * lines_per_row + 1 + usize::from(in_colour)];
    for (cell, earlier) in diagram.cells.iter().zip(&before.cells) {
        let (column, row) =
            if is_turned { (columns - 1 - cell.column, cell.row) } else { (cell.column, top_row - cell.row) };
        if in_colour {
            let [upper, lower] = coloured(cell, cell != earlier);
            lines[row * lines_per_row][column] = upper;
            lines[row * lines_per_row + 1][column] = lower;
        } else {
            lines[row][column] = format!(" {} ", plain(cell, diagram.has_armies));
        }
    }

    let gap = if in_colour { " " } else { "|" };
    let join = |cells: &[String], gap: &str| {
        cells.chunks(diagram.block.unwrap_or(columns).max(1)).map(<[_]>::concat).collect::<Vec<_>>().join(gap)
    };
    let row_labels = row_labels(diagram, top_row, is_turned);
    let mut text = String::new();
    for (index, line) in
        lines.iter().enumerate().take(if is_hexagonal { usize::MAX } else { (top_row + 1) * lines_per_row })
    {
        if diagram.block.is_some_and(|block| index > 0 && index % (block * lines_per_row) == 0) {
            text += &if in_colour {
                "\n".into()
            } else {
                format!("    {}\n", join(&vec!["-".repeat(width); columns], "+"))
            };
        }
        let row = if is_turned { index } else { top_row.saturating_sub(index) };
        let label = if in_colour { "" } else { row_labels[row] };
        text += format!("{label:>3} {}", join(line, gap)).trim_end();
        text.push('\n');
    }
    let mut labels: Vec<String> = diagram.columns.iter().map(|name| format!("{name:^width$}")).collect();
    if is_turned {
        labels.reverse();
    }
    text + &format!("    {}\n", join(&labels, " ").trim_end()) + &legend(diagram)
}

/// The number in the names of each row's cells. Where ranks bend, so that rows have none, the first cell's name.
fn row_labels(diagram: &Diagram, top_row: usize, is_turned: bool) -> Vec<&str> {
    fn number(cell: &DiagramCell) -> &str {
        cell.name.trim_start_matches(char::is_alphabetic)
    }
    let cells = |row: usize| diagram.cells.iter().filter(move |cell| cell.row == row);
    let bends = diagram.cells.iter().any(|cell| cells(cell.row).any(|other| number(other) != number(cell)));
    let label = |row| {
        let first = if is_turned {
            cells(row).max_by_key(|cell| cell.column)
        } else {
            cells(row).min_by_key(|cell| cell.column)
        };
        first.map_or("", |cell| if bends { &cell.name } else { number(cell) })
    };
    (0..=top_row).map(label).collect()
}

fn plain(cell: &DiagramCell, black_in_lower_case: bool) -> char {
    match cell.piece {
        Some((Side::Black, letter)) if black_in_lower_case => letter.to_ascii_lowercase(),
        Some((_, letter)) => letter,
        None => '.',
    }
}

fn coloured(cell: &DiagramCell, has_changed: bool) -> [String; 2] {
    let paint = |ink: u8, paper: u8| Style::new().force_styling(true).color256(ink).on_color256(paper);
    let ground = paint(NAME_INK, if has_changed { JUST_CHANGED } else { SHADES[cell.shade] });
    let piece = match cell.piece {
        Some((Side::White, letter)) => paint(BLACK, WHITE).bold().apply_to(format!(" {letter} ")),
        Some((Side::Black, letter)) => paint(WHITE, BLACK).bold().apply_to(format!(" {letter} ")),
        None => ground.apply_to("   ".into()),
    };
    let margin = ground.apply_to(" ");
    [format!("{margin}{piece}{margin}"), ground.apply_to(format!("{:^CELL_WIDTH$}", cell.name)).to_string()]
}

fn legend(diagram: &Diagram) -> String {
    let entries: Vec<String> =
        diagram.legend.iter().map(|(letter, name)| format!("{letter} {name}")).collect();
    let note = Some(diagram.note.clone()).filter(|note| !note.is_empty());
    entries
        .chunks(5)
        .map(|entries| entries.join("  "))
        .chain(note)
        .map(|line| format!("    {line}\n"))
        .collect()
}
