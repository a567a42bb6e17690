//! What all our charts share: a page, axes of round numbers, and labels.

use std::fmt::Display;

use vibria_storage::PICTURE_START;

use crate::terminal::printable;
use vibria_export::picture::escaped;

const STYLE: &str = "text{font:12px sans-serif;fill:#333}.level{stroke:#bbb;stroke-dasharray:3 4}\
                     .axis{stroke:#333;fill:none}.series{stroke-width:1.5}";
/// Colour-blind readers can tell these apart.
pub(crate) const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"];

/// A range of round numbers, and where it lies in the picture.
pub(crate) struct Axis {
    pub ticks: Vec<f64>,
    ends: [f64; 2],
}

impl Axis {
    /// It takes in 0 and all of `values`.
    pub fn new(values: impl Iterator<Item = f64>, ends: [f64; 2]) -> Self {
        let (low, high) =
            values.fold((0.0f64, 0.01f64), |(low, high), value| (low.min(value), high.max(value)));
        let rough = (high - low) / 7.0;
        let unit = 10f64.powf(rough.log10().floor());
        let step = unit * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * unit >= rough).unwrap_or(10.0);
        let counts = (low / step).floor() as i32..=(high / step).ceil() as i32;
        Self { ticks: counts.map(|count| (f64::from(count) * step * 1e6).round() / 1e6).collect(), ends }
    }

    pub fn place(&self, value: f64) -> f64 {
        let low = self.ticks[0];
        let high = self.ticks[self.ticks.len() - 1];
        self.ends[0] + (self.ends[1] - self.ends[0]) * (value - low) / (high - low)
    }
}

/// A whole picture, with its title at the top left of a chart that begins at `left`.
pub(crate) fn page(title: &str, [width, height]: [f64; 2], left: f64, parts: &[String]) -> String {
    let size = format!(r#"width="{width}" height="{height}""#);
    let head = [
        format!(r#"{PICTURE_START} viewBox="0 0 {width} {height}" {size}>"#),
        format!(
            r#"<title>{}</title><style>{STYLE}</style><rect {size} fill="white"/>"#,
            escaped(&printable(title))
        ),
        label(left, 20.0, "start", title),
    ];
    [&head, parts].concat().join("\n") + "\n</svg>\n"
}

pub(crate) fn label(x: f64, y: f64, anchor: &str, text: impl Display) -> String {
    let text = escaped(&printable(&text.to_string()));
    format!(r#"<text x="{x:.1}" y="{y:.1}" dy="4" text-anchor="{anchor}">{text}</text>"#)
}
