//! Ratings against training time, as an SVG picture.

use crate::plot::{Axis, COLOURS, label, page};

const WIDTH: f64 = 760.0;
/// With no legend.
const HEIGHT: f64 = 440.0;
const LEFT: f64 = 70.0;
const RIGHT: f64 = 690.0;
const TOP: f64 = 50.0;
const BOTTOM: f64 = 390.0;
const LABEL_HEIGHT: f64 = 12.0;
const LEGEND_LINE_HEIGHT: f64 = 18.0;

/// The nets of one run.
pub(crate) struct Curve {
    pub name: String,
    pub points: Vec<Point>,
}

pub(crate) struct Point {
    pub core_seconds: f64,
    pub elo: f64,
    pub error: f64,
}

/// `rung_elos` are drawn as levels, from rung 0 up.
pub(crate) fn svg(title: &str, curves: &[Curve], rung_elos: &[f64]) -> String {
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let minutes = Axis::new(points().map(|point| point.core_seconds / 60.0), [LEFT + 10.0, RIGHT - 10.0]);
    let bars = points().flat_map(|point| [point.elo - point.error, point.elo + point.error]);
    let elo = Axis::new(bars.chain(rung_elos.iter().copied()), [BOTTOM, TOP]);
    let height = HEIGHT + LEGEND_LINE_HEIGHT * curves.len() as f64;
    let elo_label = label(-(TOP + BOTTOM) / 2.0, 16.0, "middle", "Elo above random play, with 95% intervals");
    let mut parts = vec![
        format!(r#"<path class="axis" d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}"/>"#),
        label((LEFT + RIGHT) / 2.0, BOTTOM + 36.0, "middle", "Core-minutes of training"),
        format!(r#"<g transform="rotate(-90)">{elo_label}</g>"#),
    ];
    parts.extend(minutes.ticks.iter().map(|&tick| label(minutes.place(tick), BOTTOM + 14.0, "middle", tick)));
    parts.extend(elo.ticks.iter().map(|&tick| label(LEFT - 8.0, elo.place(tick), "end", tick)));
    let mut last_label = f64::MAX;
    for (number, y) in rung_elos.iter().map(|&rating| elo.place(rating)).enumerate() {
        parts.push(format!(r#"<path class="level" d="M{LEFT} {y:.1}H{RIGHT}"/>"#));
        if last_label - y >= LABEL_HEIGHT {
            parts.push(label(RIGHT + 8.0, y, "start", format!("rung {number}")));
            last_label = y;
        }
    }
    for (index, curve) in curves.iter().enumerate() {
        let colour = COLOURS[index % COLOURS.len()];
        let legend_y = HEIGHT + LEGEND_LINE_HEIGHT * (index as f64 + 0.5);
        parts.push(label(LEFT + 28.0, legend_y, "start", &curve.name));
        parts.push(format!(
            r#"<g class="series" stroke="{colour}" fill="{colour}"><path d="M{LEFT} {legend_y}h20"/>"#
        ));
        parts.extend(marks(&curve.points, &minutes, &elo));
        parts.push("</g>".into());
    }
    page(title, [WIDTH, height], LEFT, &parts)
}

/// A dot and an error bar for each point, and a line through them.
fn marks(points: &[Point], minutes: &Axis, elo: &Axis) -> Vec<String> {
    let mut marks = Vec::new();
    let mut corners = Vec::new();
    for point in points {
        let x = minutes.place(point.core_seconds / 60.0);
        let [low, y, high] = [-1.0, 0.0, 1.0].map(|side| elo.place(point.elo + side * point.error));
        marks.push(format!(
            r#"<path d="M{x:.1} {low:.1}V{high:.1}"/><circle cx="{x:.1}" cy="{y:.1}" r="2.5"/>"#
        ));
        corners.push(format!("{x:.1},{y:.1}"));
    }
    marks.push(format!(r#"<polyline fill="none" points="{}"/>"#, corners.join(" ")));
    marks
}
