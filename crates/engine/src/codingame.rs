//! CodinGame's bot protocol. `docs/rules/small-games.md` describes it.

use std::collections::BTreeSet;
use std::io::{self, BufRead, Write};
use std::time::{Duration, Instant};

use vibria_arena::search_in_time;
use vibria_players::{GameHandle, Limits, Player, PlayerFactory, SearchRequest};
use vibria_rules::{AnyHistory, MoveCode};

/// The referee allows 100 ms, and the rest is for pipes and a busy machine.
const TIME_PER_MOVE: Duration = Duration::from_millis(70);
/// What the referee gives as the last move when there is none.
const NO_MOVE: Place = (-1, -1);

/// A row from the top, and a column from the left.
type Place = (i32, i32);

/// Plays one game, of whichever league the referee turns out to have.
///
/// An opening in the top left corner gets the same replies in both, so each is followed until a turn rules it out.
pub(crate) fn serve_codingame(
    mut leagues: Vec<League>,
    input: impl BufRead,
    mut output: impl Write,
) -> io::Result<()> {
    let mut lines = input.lines().filter(|line| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
    for turn in 1.. {
        let Some(first) = lines.next().transpose()? else { break };
        let started = Instant::now();
        let fault = |cause: String| io::Error::other(format!("turn {turn}: {cause}"));
        let mut next_line =
            || lines.next().unwrap_or_else(|| Err(fault("the input ends in the middle of it".into())));
        let last_move: Place = numbers(&first, "the last move's row and column").map_err(fault)?.into();
        let [count] = numbers(&next_line()?, "the number of legal moves").map_err(fault)?;
        let mut offered = BTreeSet::new();
        for _ in 0..count {
            offered.insert(numbers(&next_line()?, "a row and a column").map_err(fault)?.into());
        }

        if turn > 1 || last_move != NO_MOVE {
            leagues.retain_mut(|league| league.try_play(last_move));
        }
        leagues.retain(|league| league.legal_places() == offered);
        let Some((row, column)) = leagues.first_mut().and_then(|league| league.choose(started)) else {
            return Err(fault("the last move or the legal moves fit neither game".into()));
        };
        writeln!(output, "{row} {column}")?;
        output.flush()?;
        leagues.retain_mut(|league| league.try_play((row, column)));
    }
    Ok(())
}

fn numbers<const N: usize>(line: &str, meaning: &str) -> Result<[i32; N], String> {
    let parsed: Option<Vec<i32>> = line.split_whitespace().map(|word| word.parse().ok()).collect();
    parsed.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| format!("'{line:.80}' is not {meaning}"))
}

/// One of the games that the referee may have, as far as it has gone.
pub(crate) struct League {
    history: AnyHistory,
    player: Box<dyn Player>,
    limits: Limits,
    rows: i32,
}

impl League {
    pub fn new(game: GameHandle, factory: &PlayerFactory) -> Self {
        let mut limits = factory.limits;
        limits.time = Some(limits.time.map_or(TIME_PER_MOVE, |time| time.min(TIME_PER_MOVE)));
        let history = game.rules().start();
        // The boards are square.
        let rows = history.diagram().columns.len() as i32;
        Self { history, player: factory.player(0), limits, rows }
    }

    fn place(&self, legal_move: MoveCode) -> Place {
        let name = self.history.move_text(legal_move).into_bytes();
        (self.rows - i32::from(name[1] - b'0'), (name[0] - b'a').into())
    }

    fn legal_places(&self) -> BTreeSet<Place> {
        self.history.legal_moves().into_iter().map(|legal| self.place(legal)).collect()
    }

    /// Says whether the move was legal.
    fn try_play(&mut self, place: Place) -> bool {
        let found = self.history.legal_moves().into_iter().find(|&legal| self.place(legal) == place);
        found.is_some_and(|legal| self.history.try_play(legal))
    }

    fn choose(&mut self, started: Instant) -> Option<Place> {
        let request = SearchRequest::new(self.limits);
        let result = search_in_time(self.player.as_mut(), &self.history, &request, started);
        Some(self.place(result.best_move()?))
    }
}
