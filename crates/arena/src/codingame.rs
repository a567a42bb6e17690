//! CodinGame's bot protocol. `docs/rules/small-games.md` describes it.

use std::collections::BTreeSet;
use std::io::{self, BufRead, Write};
use std::time::{Duration, Instant};

use vibria_players::{Contender, Limits, Player, Turn};
use vibria_rules::{Game, History, TicTacToe, UltimateTicTacToe};

use crate::think;

/// The referee allows 100 ms, and the rest is for pipes and a busy machine.
const TIME_PER_MOVE: Duration = Duration::from_millis(70);

/// A row from the top, and a column from the left.
type Place = (i32, i32);

/// Plays one game, of whichever kind the referee turns out to have.
///
/// An opening in the top left corner gets the same replies in both, so each is followed until a turn rules it out.
pub fn serve_codingame(
    plain: &Contender<TicTacToe>,
    ultimate: &Contender<UltimateTicTacToe>,
    input: impl BufRead,
    mut output: impl Write,
) -> io::Result<()> {
    let mut leagues: Vec<Box<dyn League>> =
        vec![Box::new(Followed::new(plain, 3)), Box::new(Followed::new(ultimate, 9))];
    let mut lines = input.lines().filter(|line| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
    for turn in 1.. {
        let Some(first) = lines.next().transpose()? else { break };
        let started = Instant::now();
        let fault = |cause: String| io::Error::other(format!("turn {turn}: {cause}"));
        let mut next =
            || lines.next().unwrap_or_else(|| Err(fault("the input ends in the middle of it".into())));
        let [row, column] = numbers(&first, "the last move's row and column").map_err(fault)?;
        let [count] = numbers(&next()?, "the number of legal moves").map_err(fault)?;
        let offered = (0..count).map(|_| Ok(numbers(&next()?, "a row and a column").map_err(fault)?.into()));
        let offered = offered.collect::<io::Result<BTreeSet<Place>>>()?;

        leagues.retain_mut(|league| {
            ((row, column) == (-1, -1) && turn == 1 || league.play((row, column)))
                && league.places() == offered
        });
        let chosen = leagues.first_mut().and_then(|league| league.choose(started));
        let chosen =
            chosen.ok_or_else(|| fault("the last move or the legal moves fit neither game".into()))?;
        writeln!(output, "{} {}", chosen.0, chosen.1)?;
        output.flush()?;
        leagues.retain_mut(|league| league.play(chosen));
    }
    Ok(())
}

fn numbers<const N: usize>(line: &str, meaning: &str) -> Result<[i32; N], String> {
    let parsed: Option<Vec<i32>> = line.split_whitespace().map(|word| word.parse().ok()).collect();
    parsed.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| format!("'{line:.80}' is not {meaning}"))
}

trait League {
    /// Those of the legal moves.
    fn places(&self) -> BTreeSet<Place>;
    /// Says whether the move was legal.
    fn play(&mut self, place: Place) -> bool;
    fn choose(&mut self, started: Instant) -> Option<Place>;
}

struct Followed<G: Game> {
    history: History<G>,
    player: Box<dyn Player<G>>,
    limits: Limits,
    rows: i32,
}

impl<G: Game> Followed<G> {
    fn new(contender: &Contender<G>, rows: i32) -> Self {
        let mut limits = contender.limits;
        limits.time = Some(limits.time.map_or(TIME_PER_MOVE, |time| time.min(TIME_PER_MOVE)));
        Self { history: History::default(), player: contender.player(0), limits, rows }
    }

    fn place(&self, game_move: G::Move) -> Place {
        let name = G::move_text(game_move).into_bytes();
        (self.rows - i32::from(name[1] - b'0'), (name[0] - b'a').into())
    }
}

impl<G: Game> League for Followed<G> {
    fn places(&self) -> BTreeSet<Place> {
        self.history.position().legal_moves().into_iter().map(|legal| self.place(legal)).collect()
    }

    fn play(&mut self, place: Place) -> bool {
        let found =
            self.history.position().legal_moves().into_iter().find(|&legal| self.place(legal) == place);
        found.map(|legal| self.history.play(legal)).is_some()
    }

    fn choose(&mut self, started: Instant) -> Option<Place> {
        let best = think(self.player.as_mut(), &self.history, Turn::new(self.limits), started).best();
        best.map(|best| self.place(best))
    }
}
