//! Draws any game's board as text.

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
pub(crate) fn draw(diagram: &Diagram, before: &Diagram, viewpoint: Side, in_colour: bool) -> String {
    let is_hexagonal = diagram.tiling == Tiling::Hexes;
    // Square boards keep their way up, as discs must fall downwards.
    let is_turned = is_hexagonal && viewpoint == Side::Black;
    let (columns, top_row) =
        (diagram.columns.len(), diagram.cells.iter().map(|cell| cell.row).max().unwrap_or(0));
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
            lines[row][column] = format!(" {} ", plain(cell, is_hexagonal));
        }
    }

    let mut text = String::new();
    let names_rows = !in_colour && diagram.cells.iter().any(|cell| !cell.name.is_empty());
    for (index, line) in lines.iter().enumerate() {
        let row = if is_turned { index } else { top_row.saturating_sub(index) };
        let label = if names_rows { (row + usize::from(!is_hexagonal)).to_string() } else { String::new() };
        text += format!("{label:>2} {}", line.concat()).trim_end();
        text.push('\n');
    }
    let mut labels: Vec<String> = diagram.columns.iter().map(|name| format!("{name:^width$}")).collect();
    if is_turned {
        labels.reverse();
    }
    text + &format!("   {}\n", labels.concat().trim_end()) + &legend(diagram)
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
    entries.chunks(5).map(|entries| format!("   {}\n", entries.join("  "))).collect()
}
