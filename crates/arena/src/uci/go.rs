use std::time::Duration;

use vibria_players::Limits;
use vibria_rules::{BySide, Side};

use crate::clock::allot;

/// For a `go` with no limit, to a player with none of its own.
const DEFAULT_TIME: Duration = Duration::from_secs(1);

/// The arguments of `go`.
#[derive(Clone, Copy)]
pub(super) struct Go {
    pub limits: Limits,
    pub waits_for_stop: bool,
}

impl Go {
    /// Each limit in `words` replaces the player's own of that kind. What cannot be read is left out.
    pub fn parse(words: &[&str], mover: Option<Side>, mut limits: Limits, complain: impl Fn(&str)) -> Self {
        if words.contains(&"infinite") {
            return Self { limits: Limits::default(), waits_for_stop: true };
        }
        let number = |name: &str| {
            let text = words.get(words.iter().position(|&word| word == name)? + 1).unwrap_or(&"");
            let parsed =
                text.parse::<i64>().inspect_err(|_| complain(&format!("{name} is '{text}', not a number")));
            // Some interfaces let a clock run below zero.
            parsed.ok().map(|number| number.max(0) as u64)
        };
        let small = |number: u64| u32::try_from(number).unwrap_or(u32::MAX);
        let time = |name: &str| number(name).map(Duration::from_millis);
        let (clock, increment) = BySide([("wtime", "winc"), ("btime", "binc")])[mover.unwrap_or(Side::White)];
        let allotted = time(clock)
            .map(|left| allot(left, time(increment).unwrap_or_default(), number("movestogo").map(small)));

        limits.depth = number("depth").map(small).or(limits.depth);
        limits.nodes = number("nodes").or(limits.nodes);
        limits.time = time("movetime").or(limits.time).into_iter().chain(allotted).min();
        Self { limits: limits.or(Limits::time(DEFAULT_TIME)), waits_for_stop: false }
    }
}
