use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use vibria_alphabeta::{Heuristics, Score};
use vibria_rules::{Game, History, Oracle, Outcome, Value, Wdl};

/// Something that chooses moves.
pub trait Player<G: Game>: Send {
    /// Forgets the last game. Any chance in the next one follows from `seed`.
    fn new_game(&mut self, seed: u64);

    /// Thinks about the position reached. It finds a move whenever there is a legal one, however soon it is stopped.
    fn think(&mut self, history: &History<G>, turn: Turn<'_, G>) -> Thought<G>;

    /// Offers it an oracle, for its search to ask.
    fn consult(&mut self, _oracle: Arc<dyn Oracle<G>>) {}

    /// Whether it watches the time by itself. If not, its caller stops it.
    fn keeps_time(&self) -> bool {
        false
    }
}

/// A player's time for the rest of a game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    /// What is left.
    pub remaining: Duration,
    /// What each move adds.
    pub increment: Duration,
    /// The moves until more time is given, if it ever is.
    pub moves_to_go: Option<u32>,
}

impl Clock {
    /// A clock for a whole game.
    pub fn new(remaining: Duration, increment: Duration) -> Self {
        Self { remaining, increment, moves_to_go: None }
    }
}

/// How long to think about a move. The first limit reached ends the search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// Plies: the depth of alpha-beta, or the length of a tree search's best line.
    pub depth: Option<u32>,
    /// Positions for alpha-beta, simulations for a tree search.
    pub nodes: Option<u64>,
    /// Players have no clock, so the caller enforces this through [`Turn::should_stop`].
    pub time: Option<Duration>,
    /// The caller turns this into [`Turn::time_used`] and a time to stop at.
    pub clock: Option<Clock>,
}

impl Limits {
    /// A limit on nodes alone.
    pub fn nodes(count: u64) -> Self {
        Self { nodes: Some(count), ..Self::default() }
    }

    /// A limit on time alone.
    pub fn time(duration: Duration) -> Self {
        Self { time: Some(duration), ..Self::default() }
    }

    /// These limits, or `fallback` if there are none.
    pub fn or(self, fallback: Self) -> Self {
        if self == Self::default() { fallback } else { self }
    }
}

/// The terms of one search.
pub struct Turn<'a, G: Game> {
    /// When to stop.
    pub limits: Limits,
    /// The other side's time, if it has a clock.
    pub opponents_clock: Option<Clock>,
    /// How many of the best moves to give a line for.
    pub lines: usize,
    /// The legal moves to choose among; all if this is empty.
    pub only: &'a [G::Move],
    /// The share of a clock's time for an ordinary move that has gone; 0 with no clock.
    pub time_used: &'a dyn Fn() -> f32,
    /// Asked many times a millisecond.
    pub should_stop: &'a dyn Fn() -> bool,
    /// Told of the search's progress now and then.
    pub on_progress: &'a dyn Fn(&Thought<G>),
}

impl<G: Game> Turn<'_, G> {
    /// A search that nothing interrupts or watches.
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            opponents_clock: None,
            lines: 1,
            only: &[],
            time_used: &|| 0.0,
            should_stop: &|| false,
            on_progress: &|_| {},
        }
    }
}

/// What a player makes of a position.
#[derive(Clone, Debug)]
pub struct Thought<G: Game> {
    /// Its move and the replies it expects. Empty only if there is no legal move.
    pub line: Vec<G::Move>,
    /// How it thinks the side to move stands.
    pub assessment: Option<Assessment>,
    /// The plies searched, or the length of the line.
    pub depth: u32,
    /// The positions or simulations searched.
    pub nodes: u64,
    /// The next best moves, if more than one line was asked for.
    pub alternatives: Vec<(Vec<G::Move>, Assessment)>,
    /// How many different games can follow, if it has played out every one.
    pub games: Option<u64>,
    /// Why it has no move, though there is a legal one. Only an outside engine fails so.
    pub forfeit: Option<Forfeit>,
}

/// Why a player loses a game that the rules have not ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forfeit {
    /// The kind of fault, in a few lower-case words.
    pub cause: &'static str,
    /// What happened, as a sentence about "it".
    pub reason: String,
}

impl Forfeit {
    /// A forfeit of this kind.
    pub fn new(cause: &'static str, reason: impl Into<String>) -> Self {
        Self { cause, reason: reason.into() }
    }
}

impl<G: Game> Thought<G> {
    /// A choice that comes with no analysis.
    pub fn of_move(chosen: Option<G::Move>) -> Self {
        Self {
            line: chosen.into_iter().collect(),
            assessment: None,
            depth: 0,
            nodes: 0,
            alternatives: Vec::new(),
            games: None,
            forfeit: None,
        }
    }

    /// The best line, then the alternatives.
    pub fn lines(&self) -> impl Iterator<Item = (&[G::Move], Option<Assessment>)> {
        let others = self.alternatives.iter().map(|(line, assessment)| (&line[..], Some(*assessment)));
        [(&self.line[..], self.assessment)].into_iter().chain(others)
    }

    /// The move to play.
    pub fn best(&self) -> Option<G::Move> {
        self.line.first().copied()
    }
}

/// How the side to move stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Assessment {
    /// Ahead by this many hundredths of a pawn.
    Centipawns(i32),
    /// With these chances.
    Chances(Wdl),
    /// Winning by force in this many plies.
    WinIn(u32),
    /// Losing by force in this many plies.
    LossIn(u32),
}

impl Assessment {
    /// The result that it stands for in the game `G`.
    pub fn expected_result<G: Heuristics>(self) -> Value {
        match self {
            Self::Centipawns(points) => Value((points as f32 / (2 * G::POINTS_PER_LOGIT) as f32).tanh()),
            Self::Chances(chances) => chances.value,
            Self::WinIn(_) => Value::WIN,
            Self::LossIn(_) => Value::LOSS,
        }
    }
}

impl From<Score> for Assessment {
    fn from(score: Score) -> Self {
        match score {
            Score::Estimate(points) => Self::Centipawns(points),
            Score::WinIn(plies) => Self::WinIn(plies),
            Score::LossIn(plies) => Self::LossIn(plies),
        }
    }
}

impl From<Outcome> for Assessment {
    fn from(outcome: Outcome) -> Self {
        match outcome.value {
            Value::WIN => Self::WinIn(outcome.plies),
            Value::LOSS => Self::LossIn(outcome.plies),
            value => Self::Chances(Wdl::exact(value)),
        }
    }
}

impl fmt::Display for Assessment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Centipawns(points) => write!(formatter, "{:+.2}", f64::from(points) / 100.0),
            Self::WinIn(plies) => write!(formatter, "wins in {}", plies.div_ceil(2)),
            Self::LossIn(plies) => write!(formatter, "loses in {}", plies / 2),
            Self::Chances(chances) => {
                let [win, draw, loss] = chances.probabilities().map(|chance| 100.0 * chance);
                write!(formatter, "win {win:.0}%, draw {draw:.0}%, loss {loss:.0}%")
            }
        }
    }
}
