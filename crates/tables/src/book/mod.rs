//! Opening books: the moves that were played in each position, and how they fared.

mod builder;
mod file;

use std::collections::HashMap;

use rand::Rng;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use vibria_rules::{AnyHistory, MoveCode, Rules};

pub use self::builder::BookBuilder;

/// The positions that known moves lead to from the initial one, by whatever order of them.
#[derive(Clone, Debug)]
pub struct Book {
    rules: &'static Rules,
    /// By the position's key, the most played first.
    moves: HashMap<u64, Vec<BookMove>>,
}

/// A move in a book.
#[derive(Clone, Debug, PartialEq)]
pub struct BookMove {
    /// Which.
    pub game_move: MoveCode,
    tally: Tally,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Tally {
    games: u32,
    /// Those of the games that have a result.
    finished: u32,
    /// What the mover got from them: 1 for a win, ½ for a draw.
    points: f64,
}

impl BookMove {
    /// How many games had it.
    pub fn games(&self) -> u32 {
        self.tally.games
    }

    /// The mover's share of the points, from 0 to 1, if any of those games has a result.
    pub fn score(&self) -> Option<f64> {
        if self.tally.finished > 0 { Some(self.tally.points / f64::from(self.tally.finished)) } else { None }
    }

    /// How likely a player is to choose it, beside the others: its points, with ½ for a game that has no result.
    pub fn weight(&self) -> f64 {
        self.tally.points + 0.5 * f64::from(self.tally.games - self.tally.finished)
    }
}

impl Book {
    /// The moves that it has for a position, the most played first.
    pub fn moves(&self, history: &AnyHistory) -> Vec<BookMove> {
        let Some(moves) = self.moves.get(&history.key()) else { return Vec::new() };
        // Two positions can share a key.
        let legal = history.legal_moves();
        moves.iter().filter(|known| legal.contains(&known.game_move)).cloned().collect()
    }

    /// One of them, by [`BookMove::weight`]. A move that only ever lost is never chosen.
    pub fn choose(&self, history: &AnyHistory, random: &mut impl Rng) -> Option<MoveCode> {
        self.moves(history).choose_weighted(random, BookMove::weight).ok().map(|chosen| chosen.game_move)
    }

    /// How many positions it has moves for.
    pub fn position_count(&self) -> usize {
        self.moves.len()
    }
}
