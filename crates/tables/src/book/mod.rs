//! Opening books: the moves that were played in each position, and how they fared.

mod builder;
mod file;

use std::collections::HashMap;

use rand::Rng;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use vibria_rules::Game;

pub use self::builder::BookBuilder;

/// The positions that known moves lead to from the initial one, by whatever order of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Book<G: Game> {
    /// By the position's key, the most played first.
    moves: HashMap<u64, Vec<BookMove<G>>>,
}

/// A move in a book.
#[derive(Clone, Debug, PartialEq)]
pub struct BookMove<G: Game> {
    /// Which.
    pub game_move: G::Move,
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

impl<G: Game> BookMove<G> {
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

impl<G: Game> Book<G> {
    /// The moves that it has for a position, the most played first.
    pub fn moves(&self, position: &G) -> Vec<BookMove<G>> {
        let mut moves = self.moves.get(&position.key()).cloned().unwrap_or_default();
        // Two positions can share a key.
        let legal = if moves.is_empty() { Vec::new() } else { position.legal_moves() };
        moves.retain(|known| legal.contains(&known.game_move));
        moves
    }

    /// One of them, by [`BookMove::weight`]. A move that only ever lost is never chosen.
    pub fn choose(&self, position: &G, random: &mut impl Rng) -> Option<G::Move> {
        self.moves(position).choose_weighted(random, BookMove::weight).ok().map(|chosen| chosen.game_move)
    }

    /// How many positions it has moves for.
    pub fn position_count(&self) -> usize {
        self.moves.len()
    }
}
