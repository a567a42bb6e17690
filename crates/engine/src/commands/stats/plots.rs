//! The findings as one SVG picture, with a chart for each kind.

use super::report::Report;
use crate::plot::{Axis, COLOURS, label, page};

const WIDTH: f64 = 760.0;
const LEFT: f64 = 110.0;
const RIGHT: f64 = 720.0;
const TOP: f64 = 30.0;
/// Above each chart for its heading, and below it for its numbers.
const HEADING_HEIGHT: f64 = 40.0;
const FOOT_HEIGHT: f64 = 26.0;
const ROW_HEIGHT: f64 = 20.0;
const HISTOGRAM_HEIGHT: f64 = 150.0;
const MAX_BARS: usize = 50;

/// A name, a value and its error.
type Row = (String, f64, f64);

struct Charts {
    parts: Vec<String>,
    /// Where the next one begins.
    y: f64,
}

pub(super) fn svg(report: &Report) -> String {
    let mut charts = Charts { parts: Vec::new(), y: TOP };
    charts.add_histogram(report);

    let mut scores = Vec::new();
    if let Some((score, error)) = report.white_score.zip(report.white_score_error) {
        scores.push(("all games".into(), score, error));
    }
    for first in &report.first_moves {
        scores.push((first.text.clone(), first.white_score, first.white_score_error));
    }
    let heading = format!("{}'s score after the commonest first moves, with 95% intervals", report.sides[0]);
    charts.add_rows(&heading, &scores, Axis::new([1.0].into_iter(), [LEFT, RIGHT]));

    let mut values = Vec::new();
    for piece in &report.pieces {
        if let Some((value, error)) = piece.value.zip(piece.error) {
            values.push((piece.name.into(), value, error));
        }
    }
    let ends = values.iter().flat_map(|(_, value, error): &Row| [value - error, value + error]);
    charts.add_rows(
        "The pieces' values in pawns, with 95% intervals",
        &values,
        Axis::new(ends, [LEFT, RIGHT]),
    );

    page(&format!("{}: {} games", report.game, report.games), [WIDTH, charts.y], LEFT, &charts.parts)
}

impl Charts {
    /// Draws a chart's frame, and gives its top and its bottom.
    fn begin(&mut self, heading: &str, height: f64, across: &Axis) -> (f64, f64) {
        let top = self.y + HEADING_HEIGHT;
        let bottom = top + height;
        self.parts.push(label(LEFT, top - 16.0, "start", heading));
        for &tick in &across.ticks {
            let x = across.place(tick);
            self.parts.push(format!(r#"<path class="level" d="M{x:.1} {top}V{bottom}"/>"#));
            self.parts.push(label(x, bottom + 12.0, "middle", tick));
        }
        self.parts.push(format!(r#"<path class="axis" d="M{LEFT} {top}V{bottom}H{RIGHT}"/>"#));
        self.y = bottom + FOOT_HEIGHT;
        (top, bottom)
    }

    fn add_histogram(&mut self, report: &Report) {
        let counts = &report.plies.counts;
        let longest = counts.keys().last().copied().unwrap_or(0);
        let bar_plies = (longest + 1).div_ceil(MAX_BARS);
        let mut bars = vec![0.0; longest / bar_plies + 1];
        for (length, &games) in counts {
            bars[length / bar_plies] += games as f64;
        }
        let plies = Axis::new([(bars.len() * bar_plies) as f64].into_iter(), [LEFT, RIGHT]);
        let (top, bottom) = self.begin("Games by their length in plies", HISTOGRAM_HEIGHT, &plies);
        let games = Axis::new(bars.iter().copied(), [bottom, top]);
        self.parts.extend(games.ticks.iter().map(|&tick| label(LEFT - 8.0, games.place(tick), "end", tick)));
        for (place, &count) in bars.iter().enumerate() {
            let left = plies.place((place * bar_plies) as f64);
            let right = plies.place(((place + 1) * bar_plies) as f64) - 1.0;
            let outline = format!("M{left:.1} {bottom}V{:.1}H{right:.1}V{bottom}z", games.place(count));
            self.parts.push(format!(r#"<path fill="{}" d="{outline}"/>"#, COLOURS[0]));
        }
    }

    /// A dot and an error bar for each.
    fn add_rows(&mut self, heading: &str, rows: &[Row], across: Axis) {
        if rows.is_empty() {
            return;
        }
        let (top, _) = self.begin(heading, ROW_HEIGHT * rows.len() as f64, &across);
        let colour = COLOURS[0];
        for (place, (name, value, error)) in rows.iter().enumerate() {
            let y = top + ROW_HEIGHT * (place as f64 + 0.5);
            let [low, x, high] =
                [-1.0, 0.0, 1.0].map(|side| across.place(value + side * error).clamp(LEFT, RIGHT));
            self.parts.push(label(LEFT - 8.0, y, "end", name));
            self.parts.push(format!(
                r#"<g class="series" stroke="{colour}" fill="{colour}"><path d="M{low:.1} {y}H{high:.1}"/><circle cx="{x:.1}" cy="{y}" r="3"/></g>"#
            ));
        }
    }
}
