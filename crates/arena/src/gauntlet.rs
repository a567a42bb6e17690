use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use vibria_alphabeta::Heuristics;
use vibria_players::Contender;
use vibria_rules::{Game, History, Side, mix};

use crate::game::{self, Seat};
use crate::openings::Openings;
use crate::{GameResult, Tally, Umpire};

/// One opening, played once with each colour.
#[derive(Clone, Debug)]
pub struct Pair(pub [GameResult; 2]);

impl Pair {
    /// The measured player's share of the points, from 0 to 1.
    pub fn score(&self) -> f64 {
        0.5 + f64::from(self.0[0].value.0 + self.0[1].value.0) / 4.0
    }
}

/// Matches in which each contender meets one opponent on the same openings.
pub struct Gauntlet<'a, G: Game> {
    /// The most openings to play.
    pub openings: usize,
    /// How many openings to skip, so that a match can be played in parts.
    pub first_opening: usize,
    /// Decides the openings, and any chance in the players.
    pub seed: u64,
    /// How many games run at once.
    pub threads: usize,
    /// The openings, in order and over again. If there are none, they are random.
    pub book: &'a [History<G>],
    /// What can end a game before the rules do.
    pub umpire: Umpire<'a, G>,
}

impl<G: Heuristics> Gauntlet<'_, G> {
    /// A gauntlet of up to `openings` openings.
    pub fn new(openings: usize, seed: u64, threads: usize) -> Self {
        Self { openings, first_opening: 0, seed, threads, book: &[], umpire: Umpire::default() }
    }

    /// Plays one contender's match, until it is over or `should_stop`.
    pub fn tally(
        &self,
        contender: &Contender<G>,
        opponent: &Contender<G>,
        should_stop: &(dyn Fn() -> bool + Sync),
    ) -> Tally {
        let mut tally = Tally::default();
        self.play([contender], opponent, should_stop, |[pair]| {
            tally.add(&pair);
            ControlFlow::Continue(())
        });
        tally
    }

    /// Gives `on_opening` each contender's pair for one opening after another, until it breaks.
    ///
    /// Openings are reported in the order they began. Quick games finish first, and would bias an early stop.
    pub fn play<const N: usize>(
        &self,
        contenders: [&Contender<G>; N],
        opponent: &Contender<G>,
        should_stop: &(dyn Fn() -> bool + Sync),
        mut on_opening: impl FnMut([Pair; N]) -> ControlFlow<()>,
    ) {
        self.play_recorded(contenders, opponent, should_stop, |played| {
            on_opening(played.map(|(pair, _)| pair))
        });
    }

    /// Like [`Gauntlet::play`], but gives each pair's games too, the contender's as White first.
    pub fn play_recorded<const N: usize>(
        &self,
        contenders: [&Contender<G>; N],
        opponent: &Contender<G>,
        should_stop: &(dyn Fn() -> bool + Sync),
        mut on_opening: impl FnMut([(Pair, [History<G>; 2]); N]) -> ControlFlow<()>,
    ) {
        let supply = Mutex::new((
            0..self.first_opening + self.openings,
            self.book.iter().cycle(),
            Openings::new(self.seed),
        ));
        let next_opening = || {
            let (indices, given, random) = &mut *supply.lock().ok()?;
            Some((indices.next()?, given.next().cloned().unwrap_or_else(|| random.draw())))
        };
        for _ in 0..self.first_opening {
            drop(next_opening());
        }
        let decided = AtomicBool::new(false);
        let should_stop = || decided.load(Relaxed) || should_stop();
        let (sender, receiver) = crossbeam_channel::bounded(self.threads);
        thread::scope(|scope| {
            for sender in vec![sender; self.threads.clamp(1, self.openings.max(1))] {
                let next_opening = &next_opening;
                let should_stop = &should_stop;
                let decided = &decided;
                scope.spawn(move || {
                    let _guard = RaiseOnPanic(decided);
                    let mut seats = contenders.map(seat);
                    let mut opponent = seat(opponent);
                    while let Some((index, opening)) = next_opening() {
                        let seed = mix(mix(self.seed) ^ index as u64);
                        let pairs = play_opening(
                            &mut seats,
                            &mut opponent,
                            &opening,
                            seed,
                            &self.umpire,
                            should_stop,
                        )?;
                        sender.send((index, pairs)).ok()?;
                    }
                    Some(())
                });
            }
            let mut early = BTreeMap::new();
            let mut next = self.first_opening;
            for (index, pairs) in receiver {
                early.insert(index, pairs);
                while let Some(pairs) = early.remove(&next) {
                    next += 1;
                    if on_opening(pairs).is_break() {
                        return decided.store(true, Relaxed);
                    }
                }
            }
        });
    }
}

/// Stops the other workers if this one panics, so that the failure is not held up by the rest of the match.
struct RaiseOnPanic<'a>(&'a AtomicBool);

impl Drop for RaiseOnPanic<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(thread::panicking(), Relaxed);
    }
}

fn seat<G: Heuristics>(contender: &Contender<G>) -> Seat<G> {
    Seat { player: contender.player(0), limits: contender.limits }
}

fn play_opening<G: Heuristics, const N: usize>(
    seats: &mut [Seat<G>; N],
    opponent: &mut Seat<G>,
    opening: &History<G>,
    seed: u64,
    umpire: &Umpire<'_, G>,
    should_stop: &dyn Fn() -> bool,
) -> Option<[(Pair, [History<G>; 2]); N]> {
    let pairs = seats.iter_mut().map(|seat| {
        let mut play_as = |side| game::play([seat, opponent], side, opening, seed, umpire, should_stop);
        let white = play_as(Side::White)?;
        let black = play_as(Side::Black)?;
        Some((Pair([white.0, black.0]), [white.1, black.1]))
    });
    pairs.collect::<Option<Vec<_>>>()?.try_into().ok()
}
