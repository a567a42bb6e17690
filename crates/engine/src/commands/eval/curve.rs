//! A run's ratings against its training time, as an SVG picture.

use super::checkpoints::RunReport;
use crate::board::escaped;

const LEFT: f64 = 70.0;
const RIGHT: f64 = 690.0;
const TOP: f64 = 50.0;
const BOTTOM: f64 = 390.0;
const LABEL_HEIGHT: f64 = 12.0;
const STYLE: &str = "text{font:12px sans-serif;fill:#333}.rung{stroke:#bbb;stroke-dasharray:3 4}\
                     .axis{stroke:#333;fill:none}.net{stroke:#0b62a4;stroke-width:1.5}";

/// A range of round numbers, and where it lies in the picture.
struct Axis {
    ticks: Vec<f64>,
    ends: [f64; 2],
}

impl Axis {
    /// It takes in 0 and all of `values`.
    fn new(values: impl Iterator<Item = f64>, ends: [f64; 2]) -> Self {
        let (low, high) =
            values.fold((0.0f64, 0.01f64), |(low, high), value| (low.min(value), high.max(value)));
        let rough = (high - low) / 7.0;
        let unit = 10f64.powf(rough.log10().floor());
        let step = unit * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * unit >= rough).unwrap_or(10.0);
        let counts = (low / step).floor() as i32..=(high / step).ceil() as i32;
        Self { ticks: counts.map(|count| (f64::from(count) * step * 1e6).round() / 1e6).collect(), ends }
    }

    fn place(&self, value: f64) -> f64 {
        let low = self.ticks[0];
        let high = self.ticks[self.ticks.len() - 1];
        self.ends[0] + (self.ends[1] - self.ends[0]) * (value - low) / (high - low)
    }
}

fn label(x: f64, y: f64, anchor: &str, text: impl std::fmt::Display) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" dy="4" text-anchor="{anchor}">{text}</text>"#)
}

pub(super) fn svg(report: &RunReport) -> String {
    let bars = report
        .checkpoints
        .iter()
        .flat_map(|rated| [rated.elo - rated.elo_error, rated.elo + rated.elo_error]);
    let minutes = Axis::new(
        report.checkpoints.iter().map(|rated| rated.core_seconds / 60.0),
        [LEFT + 10.0, RIGHT - 10.0],
    );
    let elo = Axis::new(bars.chain(report.rungs.iter().copied()), [BOTTOM, TOP]);
    let title = escaped(&format!("{}: {} against the alpha-beta ladder", report.game, report.player));
    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 440" width="760" height="440">"#.into(),
        format!(
            r#"<title>{title}</title><style>{STYLE}</style><rect width="760" height="440" fill="white"/>"#
        ),
        format!(r#"<path class="axis" d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}"/>"#),
        label(LEFT, 20.0, "start", &title),
        label((LEFT + RIGHT) / 2.0, BOTTOM + 36.0, "middle", "Core-minutes of training"),
        format!(
            r#"<g transform="rotate(-90)">{}</g>"#,
            label(-(TOP + BOTTOM) / 2.0, 16.0, "middle", "Elo above random play, with 95% intervals")
        ),
    ];
    parts.extend(minutes.ticks.iter().map(|&tick| label(minutes.place(tick), BOTTOM + 14.0, "middle", tick)));
    parts.extend(elo.ticks.iter().map(|&tick| label(LEFT - 8.0, elo.place(tick), "end", tick)));
    let mut last_label = f64::MAX;
    for (number, y) in report.rungs.iter().map(|&rating| elo.place(rating)).enumerate() {
        parts.push(format!(r#"<path class="rung" d="M{LEFT} {y:.1}H{RIGHT}"/>"#));
        if last_label - y >= LABEL_HEIGHT {
            parts.push(label(RIGHT + 8.0, y, "start", format!("rung {number}")));
            last_label = y;
        }
    }
    let mut points = Vec::new();
    for rated in &report.checkpoints {
        let x = minutes.place(rated.core_seconds / 60.0);
        let [low, y, high] = [-1.0, 0.0, 1.0].map(|side| elo.place(rated.elo + side * rated.elo_error));
        parts.push(format!(r##"<path class="net" d="M{x:.1} {low:.1}V{high:.1}"/><circle cx="{x:.1}" cy="{y:.1}" r="3" fill="#0b62a4"/>"##));
        points.push(format!("{x:.1},{y:.1}"));
    }
    parts.push(format!(r#"<polyline class="net" fill="none" points="{}"/></svg>"#, points.join(" ")));
    parts.join("\n") + "\n"
}
