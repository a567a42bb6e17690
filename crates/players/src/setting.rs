//! The values of a player's settings.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use vibria_rules::text::{read_number, read_switch};

use crate::{Clock, PlayerError};

const MAX_SECONDS: f64 = 86_400.0;

pub(crate) fn number<T: FromStr + PartialOrd + fmt::Display>(
    key: &str,
    value: &str,
    range: RangeInclusive<T>,
) -> Result<T, PlayerError> {
    read_number(value).filter(|number| range.contains(number)).ok_or_else(|| {
        PlayerError::Invalid(format!(
            "{key} is '{value}' and must be a number from {} to {}",
            range.start(),
            range.end()
        ))
    })
}

pub(crate) fn switch(key: &str, value: &str) -> Result<bool, PlayerError> {
    read_switch(value)
        .ok_or_else(|| PlayerError::Invalid(format!("{key} is '{value}' and must be on or off")))
}

/// Reads the seconds for a game and, after a plus sign, those added by each move: `60+0.5`.
pub fn parse_clock(text: &str) -> Result<Clock, PlayerError> {
    let seconds = |text: &str, min| {
        let seconds = read_number(text).filter(|seconds| (min..=MAX_SECONDS).contains(seconds));
        seconds.map(Duration::from_secs_f64)
    };
    let (base, increment) = text.split_once('+').unwrap_or((text, "0"));
    let clock = seconds(base, 0.001).zip(seconds(increment, 0.0));
    clock.map(|(base, increment)| Clock::new(base, increment)).ok_or_else(|| {
        PlayerError::Invalid(format!(
            "clock is '{text}' and must be seconds for the game and for each move, as in 10+0.1"
        ))
    })
}
