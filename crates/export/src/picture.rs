//! A board as an SVG picture, in millimetres, that fits both A4 and US Letter paper.

use vibria_rules::{Diagram, DiagramCell, Side, Tiling};
use vibria_storage::PICTURE_START;

const WIDTH: f64 = 190.0;
const MARGIN: f64 = 5.0;
const CAPTION_LINE: f64 = 6.0;
const SHADES: [&str; 3] = ["#c49a6c", "#e0c39a", "#f6ead2"];
const INK: &str = "#2b2118";
const BEST_ARROW: &str = "#1b7837";
const OTHER_ARROW: &str = "#2166ac";

/// A move to point out. Cells go by their place in the diagram.
pub struct Arrow {
    /// None for a mark that is placed.
    pub from: Option<usize>,
    /// Where it ends.
    pub to: usize,
    /// How bold it is, from 0 to 1.
    pub weight: f64,
    /// The best move has a colour of its own.
    pub is_best: bool,
    /// A few characters, for its head.
    pub label: String,
}

/// Where the cells lie on the page.
struct Layout {
    is_hexagonal: bool,
    /// From one column, and from one row, to the next.
    step: (f64, f64),
    /// The middle of the first column and of the top row.
    origin: (f64, f64),
    top_row: usize,
}

impl Layout {
    fn new(diagram: &Diagram) -> Self {
        let is_hexagonal = diagram.tiling == Tiling::Hexes;
        let columns = diagram.columns.len() as f64;
        // A hex reaches a third of a column beyond its own, and is two rows high.
        let across = (WIDTH - 2.0 * MARGIN) / (columns + if is_hexagonal { 1.0 / 3.0 } else { 0.0 });
        let step = (across, if is_hexagonal { across / 3f64.sqrt() } else { across });
        let half = if is_hexagonal { (across * 2.0 / 3.0, step.1) } else { (across / 2.0, across / 2.0) };
        let top_row = diagram.cells.iter().map(|cell| cell.row).max().unwrap_or(0);
        Self { is_hexagonal, step, origin: (MARGIN + half.0, MARGIN + half.1), top_row }
    }

    fn centre(&self, column: usize, row: usize) -> (f64, f64) {
        (
            self.origin.0 + column as f64 * self.step.0,
            self.origin.1 + (self.top_row - row) as f64 * self.step.1,
        )
    }

    fn bottom(&self) -> f64 {
        self.centre(0, 0).1 + self.origin.1 - MARGIN
    }

    fn draw(&self, cell: &DiagramCell) -> String {
        let (x, y) = self.centre(cell.column, cell.row);
        let (across, down) = self.step;
        let corners: &[(f64, f64)] = if self.is_hexagonal {
            &[(-2.0, 0.0), (-1.0, -3.0), (1.0, -3.0), (2.0, 0.0), (1.0, 3.0), (-1.0, 3.0)]
        } else {
            &[(-1.5, -1.5), (1.5, -1.5), (1.5, 1.5), (-1.5, 1.5)]
        };
        let points: Vec<_> = corners
            .iter()
            .map(|third| format!("{:.2},{:.2}", x + third.0 * across / 3.0, y + third.1 * down / 3.0))
            .collect();
        let shade = SHADES[cell.shade % SHADES.len()];
        let name_size = (0.2 * across).min(3.5);
        let mut drawing = format!(
            r#"<polygon points="{}" fill="{shade}" stroke="{INK}" stroke-width="0.25"/>"#,
            points.join(" ")
        );
        drawing += &label(
            &cell.name,
            x,
            y + self.origin.1 - MARGIN - name_size * if self.is_hexagonal { 0.6 } else { 0.8 },
            name_size,
            INK,
        );
        if let Some((side, letter)) = cell.piece {
            let (paper, ink) = if side == Side::White { ("#fff", INK) } else { (INK, "#fff") };
            let y = y - 0.35 * name_size;
            let radius = across * if self.is_hexagonal { 0.41 } else { 0.34 };
            drawing += &format!(
                r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.2}" fill="{paper}" stroke="{INK}" stroke-width="0.3"/>"#
            );
            drawing += &label(&letter.to_string(), x, y, 1.3 * radius, ink);
        }
        drawing + "\n"
    }

    /// An arrow's shaft, and the disc at its head that has its label.
    fn arrow(&self, diagram: &Diagram, arrow: &Arrow) -> [String; 2] {
        let centre = |place: usize| self.centre(diagram.cells[place].column, diagram.cells[place].row);
        let (from_x, from_y) = centre(arrow.from.unwrap_or(arrow.to));
        let (x, y) = centre(arrow.to);
        let colour = if arrow.is_best { BEST_ARROW } else { OTHER_ARROW };
        let opacity = 0.6 + 0.35 * arrow.weight;
        let width = self.step.0 * (0.05 + 0.17 * arrow.weight);
        let radius = self.step.0 * if self.is_hexagonal { 0.5 } else { 0.25 + 0.1 * arrow.weight };
        let shaft = format!(
            r#"<path d="M{from_x:.2} {from_y:.2}L{x:.2} {y:.2}" stroke="{colour}" stroke-width="{width:.2}" opacity="{opacity:.2}"/>"#
        );
        let disc = format!(
            r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.2}" fill="{colour}" opacity="{opacity:.2}"/>"#
        );
        [shaft + "\n", disc + &label(&arrow.label, x, y, 0.6 * radius, "#fff") + "\n"]
    }

    /// The outline of the small board whose first cell this is.
    fn outline(&self, cell: &DiagramCell, block: usize) -> String {
        let (x, y) = self.centre(cell.column, cell.row);
        let side = self.step.0 * block as f64;
        let x = x - self.step.0 / 2.0;
        let y = y + self.step.1 / 2.0 - side;
        format!(
            r#"<rect x="{x:.2}" y="{y:.2}" width="{side:.2}" height="{side:.2}"
    fill="none" stroke="{INK}" stroke-width="1.2"/>"#
        ) + "\n"
    }
}

/// `notes` are lines of small print below it.
pub fn svg(diagram: &Diagram, title: &str, arrows: &[Arrow], notes: &[String]) -> String {
    let layout = Layout::new(diagram);
    let mut body: String = diagram.cells.iter().map(|cell| layout.draw(cell)).collect();
    if let Some(block) = diagram.block.filter(|&block| block > 0) {
        let firsts = diagram.cells.iter().filter(|cell| cell.column % block == 0 && cell.row % block == 0);
        body.extend(firsts.map(|cell| layout.outline(cell, block)));
    }
    // The first is drawn on top, and no shaft covers a label.
    let drawn: Vec<_> = arrows.iter().rev().map(|arrow| layout.arrow(diagram, arrow)).collect();
    body.extend(drawn.iter().map(|[shaft, _]| shaft.as_str()));
    body.extend(drawn.iter().map(|[_, head]| head.as_str()));
    let mut y = layout.bottom() + CAPTION_LINE / 4.0;
    if diagram.cells.iter().all(|cell| cell.name.is_empty()) {
        y += CAPTION_LINE;
        let names = diagram.columns.iter().enumerate();
        body.extend(
            names.map(|(column, name)| {
                label(&name.to_string(), layout.centre(column, 0).0, y - 2.0, 5.0, INK)
            }),
        );
    }
    let legend: Vec<_> = diagram.legend.iter().map(|(letter, name)| format!("{letter} {name}")).collect();
    let legend = legend.join(" · ");
    let small_print = notes.iter().chain([&legend, &diagram.note]).map(|line| (line.as_str(), 3.0));
    for (caption, size) in [(title, 5.0)].into_iter().chain(small_print) {
        if !caption.is_empty() {
            y += CAPTION_LINE;
            body += &(label(caption, WIDTH / 2.0, y, size, INK) + "\n");
        }
    }
    let height = (y + MARGIN).ceil();
    format!(
        r##"{PICTURE_START} width="{WIDTH}mm" height="{height}mm" viewBox="0 0 {WIDTH} {height}"
    font-family="sans-serif" text-anchor="middle">
<title>{}</title>
<rect width="100%" height="100%" fill="#fff"/>
{body}</svg>
"##,
        escaped(title)
    )
}

/// Text with its middle at a point.
fn label(text: &str, x: f64, y: f64, size: f64, ink: &str) -> String {
    format!(
        r#"<text x="{x:.2}" y="{:.2}" font-size="{size:.2}" fill="{ink}">{}</text>"#,
        y + 0.35 * size,
        escaped(text)
    )
}

/// Text that is safe between tags.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
