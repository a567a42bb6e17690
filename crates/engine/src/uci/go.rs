use std::time::Duration;

use vibria_players::{Clock, Limits, UCI_CLOCK_WORDS};
use vibria_rules::{AnyHistory, MoveCode, Side};

/// For a `go` with no limit, to a player with none of its own.
const DEFAULT_TIME: Duration = Duration::from_secs(1);
const KEYWORDS: [&str; 12] = [
    "searchmoves",
    "ponder",
    "wtime",
    "btime",
    "winc",
    "binc",
    "movestogo",
    "depth",
    "nodes",
    "mate",
    "movetime",
    "infinite",
];

/// The arguments of `go`.
pub(super) struct Go {
    pub limits: Limits,
    pub search_moves: Vec<MoveCode>,
    /// The moves within which a mate is wanted.
    pub mate: Option<u32>,
    pub is_infinite: bool,
    pub ponders: bool,
}

impl Go {
    /// Each limit in `words` replaces the player's own of that kind. What cannot be read is left out.
    pub fn parse(words: &[&str], history: Option<&AnyHistory>, own: Limits, complain: impl Fn(&str)) -> Self {
        let mut search_moves = Vec::new();
        let mut mover = Side::White;
        if let Some(history) = history {
            mover = history.side_to_move();
            let listed = words.iter().skip_while(|&&word| word != "searchmoves").skip(1);
            for text in listed.take_while(|word| !KEYWORDS.contains(word)) {
                match history.parse_move(text) {
                    Ok(legal_move) => search_moves.push(legal_move),
                    Err(error) => complain(&format!("searchmoves: {error}")),
                }
            }
        }
        let is_infinite = words.contains(&"infinite");
        let limits = if is_infinite { Limits::default() } else { limits(words, mover, own, complain) };
        let mate = words.iter().skip_while(|&&word| word != "mate").nth(1).and_then(|text| text.parse().ok());
        Self { limits, search_moves, mate, is_infinite, ponders: words.contains(&"ponder") }
    }
}

fn limits(words: &[&str], mover: Side, mut limits: Limits, complain: impl Fn(&str)) -> Limits {
    let number = |name: &str| {
        let text = words.get(words.iter().position(|&word| word == name)? + 1).unwrap_or(&"");
        let parsed =
            text.parse::<i64>().inspect_err(|_| complain(&format!("{name} is '{text}', not a number")));
        // Some interfaces let a clock run below zero.
        parsed.ok().map(|number| number.max(0) as u64)
    };
    let small = |name: &str| number(name).map(|number| u32::try_from(number).unwrap_or(u32::MAX));
    let time = |name: &str| number(name).map(Duration::from_millis);
    let (remaining, increment) = UCI_CLOCK_WORDS[mover];
    let clock = time(remaining).map(|remaining| {
        let mut clock = Clock::new(remaining, time(increment).unwrap_or_default());
        clock.moves_to_go = small("movestogo").filter(|&moves| moves > 0);
        clock
    });
    // Reductions can hide a mate from a search that is only as deep as the mate is long.
    let mate_depth = small("mate").map(|moves| moves.saturating_mul(4));
    limits.depth = small("depth").or(mate_depth).or(limits.depth);
    limits.nodes = number("nodes").or(limits.nodes);
    limits.time = time("movetime").or(limits.time);
    limits.clock = clock.or(limits.clock);
    limits.or(Limits::time(DEFAULT_TIME))
}
