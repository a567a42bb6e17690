//! Settings that are lengths of time or of training, or numbers that can be left to the machine.

use std::time::Duration;

use serde::{Deserialize, Serialize};

const NEARLY_SPENT: f64 = 0.9;

/// A time, written like `30m` or `1h 30m`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Span(pub Duration);

impl TryFrom<String> for Span {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        humantime::parse_duration(&text).map(Self).map_err(|_| "expected a time such as 30s, 10m or 2h")
    }
}

impl From<Span> for String {
    fn from(span: Span) -> Self {
        humantime::format_duration(span.0).to_string()
    }
}

/// The length of training over which the schedules run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected \"auto\", a time such as \"30m\", or a number of iterations")]
pub enum Horizon {
    Iterations(u64),
    Time(Span),
    #[serde(with = "auto")]
    FirstBudget,
}

impl Horizon {
    /// The share of the horizon that lies behind a run.
    pub fn progress(self, iterations: u64, elapsed: Duration) -> f64 {
        match self {
            Self::Iterations(total) => iterations as f64 / total.max(1) as f64,
            Self::Time(Span(total)) => elapsed.as_secs_f64() / total.as_secs_f64().max(1e-3),
            Self::FirstBudget => 0.0,
        }
    }

    /// This horizon, stretched if need be for a run that has come `progress` of the way and will stop at `end`.
    pub fn stretched(self, end: Self, progress: f64) -> Self {
        match (self, end) {
            (Self::Iterations(own), Self::Iterations(end)) => Self::Iterations(own.max(end)),
            (Self::Time(Span(own)), Self::Time(Span(end))) => Self::Time(Span(own.max(end))),
            (Self::FirstBudget, _) => end,
            // Time and iterations cannot be compared, so the horizon changes unit only once it is all but spent.
            _ if progress >= NEARLY_SPENT => end,
            _ => self,
        }
    }
}

/// A number, or `"auto"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected \"auto\" or a whole number")]
pub enum Count {
    Fixed(usize),
    #[serde(with = "auto")]
    Auto,
}

mod auto {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str("auto")
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
        if String::deserialize(deserializer)? == "auto" { Ok(()) } else { Err(D::Error::custom("not auto")) }
    }
}
