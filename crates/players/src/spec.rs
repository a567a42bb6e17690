//! A player's text form: a kind, then settings after commas, as in `net:runs/a,nodes=400`.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use crate::{Limits, PlayerError};

/// A built-in way of choosing moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlayerKind {
    /// Any legal move.
    Random,
    /// The classical engine.
    AlphaBeta,
    /// Tree search on random playouts.
    Rollouts,
    /// Tree search on the net in this checkpoint or run folder.
    Net(String),
}

impl PlayerKind {
    fn setting_names(&self) -> &'static [&'static str] {
        match self {
            Self::Random | Self::AlphaBeta => &["depth", "nodes", "ms", "threads"],
            Self::Rollouts => &["depth", "nodes", "ms", "threads", "exploration"],
            Self::Net(_) => {
                &["depth", "nodes", "ms", "threads", "exploration", "temperature", "batch", "device"]
            }
        }
    }
}

/// A player as the command line names it. It displays as it was written.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayerSpec {
    /// How it chooses moves.
    pub kind: PlayerKind,
    /// How long it thinks, where the text says.
    pub limits: Limits,
    pub(crate) exploration: Option<f32>,
    pub(crate) prior_temperature: Option<f32>,
    pub(crate) batch_size: Option<usize>,
    pub(crate) device: Option<String>,
    text: String,
}

impl PlayerSpec {
    fn set(&mut self, setting: &str) -> Result<(), PlayerError> {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        let (key, value, names) = (key.trim(), value.trim(), self.kind.setting_names());
        match key {
            _ if !names.contains(&key) => return Err(PlayerError::unknown("player setting", key, names)),
            "depth" => self.limits.depth = Some(number(key, value, 1..=64)?),
            "nodes" => self.limits.nodes = Some(number(key, value, 1..=1_000_000_000_000)?),
            "ms" => self.limits.time = Some(Duration::from_millis(number(key, value, 1..=86_400_000)?)),
            "exploration" => self.exploration = Some(number(key, value, 0.01..=100.0)?),
            "temperature" => self.prior_temperature = Some(number(key, value, 0.01..=100.0)?),
            "batch" => self.batch_size = Some(number(key, value, 1..=4096)?),
            "device" => self.device = Some(value.into()),
            _ if value == "1" => {}
            _ => {
                return Err(PlayerError::Invalid(format!(
                    "threads is '{value}', but a search uses 1 thread"
                )));
            }
        }
        Ok(())
    }
}

fn number<T: FromStr + PartialOrd + fmt::Display>(
    key: &str,
    value: &str,
    range: RangeInclusive<T>,
) -> Result<T, PlayerError> {
    value.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        PlayerError::Invalid(format!(
            "{key} is '{value}' and must be a number from {} to {}",
            range.start(),
            range.end()
        ))
    })
}

impl FromStr for PlayerSpec {
    type Err = PlayerError;

    fn from_str(text: &str) -> Result<Self, PlayerError> {
        let mut parts = text.split(',');
        let head = parts.next().unwrap_or_default().trim();
        let (name, path) = head.split_once(':').unwrap_or((head, ""));
        let kind = match (name.to_lowercase().as_str(), path) {
            ("random", "") => PlayerKind::Random,
            ("alphabeta", "") => PlayerKind::AlphaBeta,
            ("rollouts", "") => PlayerKind::Rollouts,
            ("net", "") => {
                let advice = "net needs a run folder or a checkpoint, as in net:runs/cescacs; 'vibria train' makes one";
                return Err(PlayerError::Invalid(advice.into()));
            }
            ("net", path) => PlayerKind::Net(path.into()),
            _ => {
                return Err(PlayerError::unknown(
                    "player",
                    head,
                    &["random", "alphabeta", "rollouts", "net:PATH"],
                ));
            }
        };
        let mut spec = Self {
            kind,
            limits: Limits::default(),
            exploration: None,
            prior_temperature: None,
            batch_size: None,
            device: None,
            text: text.into(),
        };
        parts.try_for_each(|setting| spec.set(setting))?;
        Ok(spec)
    }
}

impl fmt::Display for PlayerSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
