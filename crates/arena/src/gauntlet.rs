//! The match runner: pairs of games on many threads.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use crossbeam_channel::Sender;
use vibria_players::{GameHandle, PlayerFactory};
use vibria_rules::{AnyHistory, Side, mix};

use crate::game::{GameSetup, Seat};
use crate::openings::RandomOpenings;
use crate::{Adjudicator, GameResult, OPENING_PLIES, Tally};

/// One opening, played once with each colour. The measured player is White first.
#[derive(Clone, Debug)]
pub struct Pair(pub [GameResult; 2]);

impl Pair {
    /// The measured player's share of the points, from 0 to 1.
    pub fn score(&self) -> f64 {
        0.5 + f64::from(self.0[0].value.0 + self.0[1].value.0) / 4.0
    }
}

/// The terms of a match: its game, its openings and its threads.
#[derive(Clone, Copy)]
pub struct Gauntlet<'a> {
    /// What they play.
    pub game: GameHandle,
    /// The most openings to play.
    pub openings: usize,
    /// How many openings to skip, so that a match can be played in parts.
    pub first_opening: usize,
    /// Decides the openings, and any chance in the players.
    pub seed: u64,
    /// How many games run at once.
    pub threads: usize,
    /// The openings, in order and over again. If there are none, they are random.
    pub book: &'a [AnyHistory],
    /// Where random openings begin, if not at the initial position.
    pub start: Option<&'a AnyHistory>,
    /// Their length. At 0 every game begins there.
    pub plies: usize,
    /// What can end a game before the rules do.
    pub adjudicator: Adjudicator<'a>,
}

type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

impl Gauntlet<'_> {
    /// A gauntlet of up to `openings` openings.
    pub fn new(game: GameHandle, openings: usize, seed: u64, threads: usize) -> Self {
        Self {
            game,
            openings,
            first_opening: 0,
            seed,
            threads,
            book: &[],
            start: None,
            plies: OPENING_PLIES,
            adjudicator: Adjudicator::default(),
        }
    }

    /// Plays one player's match, until it is over or `should_stop`.
    pub fn tally(&self, player: &PlayerFactory, opponent: &PlayerFactory, should_stop: Stop<'_>) -> Tally {
        let mut tally = Tally::default();
        self.play(player, opponent, should_stop, &mut |pair| {
            tally.add(pair);
            ControlFlow::Continue(())
        });
        tally
    }

    /// Gives `on_opening` the pair of games of one opening after another, until it breaks.
    ///
    /// Openings are reported in the order they began. Quick games finish first, and would bias an early stop.
    pub fn play(
        &self,
        player: &PlayerFactory,
        opponent: &PlayerFactory,
        should_stop: Stop<'_>,
        on_opening: &mut dyn FnMut(&Pair) -> ControlFlow<()>,
    ) {
        let queue = &Mutex::new(OpeningQueue::new(self));
        let is_over = &AtomicBool::new(false);
        let should_stop = &|| is_over.load(Relaxed) || should_stop();
        let (sender, receiver) = crossbeam_channel::bounded(self.threads);
        thread::scope(|scope| {
            for sender in vec![sender; self.threads.clamp(1, self.openings.max(1))] {
                scope.spawn(move || {
                    let _guard = RaiseOnPanic(is_over);
                    self.play_openings(queue, player, opponent, should_stop, &sender)
                });
            }
            let mut finished_early = BTreeMap::new();
            let mut next = self.first_opening;
            for (index, pair) in receiver {
                finished_early.insert(index, pair);
                while let Some(pair) = finished_early.remove(&next) {
                    next += 1;
                    if on_opening(&pair).is_break() {
                        is_over.store(true, Relaxed);
                        return;
                    }
                }
            }
        });
    }

    /// One thread's work. It gives none if it is stopped.
    fn play_openings(
        &self,
        queue: &Mutex<OpeningQueue<'_>>,
        player: &PlayerFactory,
        opponent: &PlayerFactory,
        should_stop: Stop<'_>,
        results: &Sender<(usize, Pair)>,
    ) -> Option<()> {
        let mut player = Seat::new(player);
        let mut opponent = Seat::new(opponent);
        loop {
            let (index, opening) = queue.lock().ok()?.next()?;
            let seed = mix(mix(self.seed) ^ index as u64);
            let setup = GameSetup {
                game: self.game,
                opening: &opening,
                seed,
                adjudicator: self.adjudicator,
                should_stop,
            };
            let as_white = setup.play([&mut player, &mut opponent], Side::White)?;
            let as_black = setup.play([&mut player, &mut opponent], Side::Black)?;
            results.send((index, Pair([as_white, as_black]))).ok()?;
        }
    }
}

/// The openings that no thread has taken yet.
struct OpeningQueue<'a> {
    indices: Range<usize>,
    book: &'a [AnyHistory],
    random: RandomOpenings<'a>,
}

impl<'a> OpeningQueue<'a> {
    fn new(gauntlet: &Gauntlet<'a>) -> Self {
        let mut queue = Self {
            indices: 0..gauntlet.first_opening + gauntlet.openings,
            book: gauntlet.book,
            random: RandomOpenings::new(gauntlet.game, gauntlet.start, gauntlet.plies, gauntlet.seed),
        };
        // Each random opening depends on those before it.
        for _ in 0..gauntlet.first_opening {
            queue.next();
        }
        queue
    }

    fn next(&mut self) -> Option<(usize, AnyHistory)> {
        let index = self.indices.next()?;
        let opening = if self.book.is_empty() {
            self.random.draw()
        } else {
            self.book[index % self.book.len()].clone()
        };
        Some((index, opening))
    }
}

/// Stops the other threads if this one panics, so that the failure is not held up by the rest of the match.
struct RaiseOnPanic<'a>(&'a AtomicBool);

impl Drop for RaiseOnPanic<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(thread::panicking(), Relaxed);
    }
}
