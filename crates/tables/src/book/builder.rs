use std::cmp::Reverse;
use std::collections::HashMap;

use vibria_rules::{Game, History, WhiteValue};

use super::{Book, BookMove, Tally};

/// Counts the first moves of games.
pub struct BookBuilder<G: Game> {
    plies: usize,
    moves: HashMap<u64, Vec<BookMove<G>>>,
}

impl<G: Game> BookBuilder<G> {
    /// A builder that looks at this many plies of each game.
    pub fn new(plies: usize) -> Self {
        Self { plies, moves: HashMap::new() }
    }

    /// Counts a game, and says whether it could: it must have a move, and start from the initial position.
    pub fn add(&mut self, game: &History<G>, result: Option<WhiteValue>) -> bool {
        let mut position = G::start();
        let mut counted = Vec::new();
        if game.first_position().key() != position.key() {
            return false;
        }
        for &game_move in game.moves().iter().take(self.plies) {
            // A game that comes back to a position counts there once.
            if !counted.contains(&position.key()) {
                counted.push(position.key());
                let tally = self.tally(&position, game_move);
                tally.games += 1;
                if let Some(result) = result {
                    tally.finished += 1;
                    tally.points += f64::from(1.0 + result.for_side(position.side_to_move()).0) / 2.0;
                }
            }
            position.play(game_move);
        }
        !counted.is_empty()
    }

    fn tally(&mut self, position: &G, game_move: G::Move) -> &mut Tally {
        let known = self.moves.entry(position.key()).or_insert_with(|| Vec::with_capacity(1));
        let place = known.iter().position(|known| known.game_move == game_move).unwrap_or(known.len());
        if place == known.len() {
            known.push(BookMove { game_move, tally: Tally::default() });
        }
        &mut known[place].tally
    }

    /// The book of the moves that at least `min_games` had.
    pub fn finish(mut self, min_games: u32) -> Book<G> {
        let mut book = Book { moves: HashMap::new() };
        let mut reached = vec![G::start()];
        while let Some(position) = reached.pop() {
            let mut moves = self.moves.remove(&position.key()).unwrap_or_default();
            let legal = position.legal_moves();
            moves.retain(|known| known.games() >= min_games && legal.contains(&known.game_move));
            moves.sort_by_key(|known| (Reverse(known.games()), G::move_code(known.game_move)));
            reached.extend(moves.iter().map(|known| position.after(known.game_move)));
            if !moves.is_empty() {
                book.moves.insert(position.key(), moves);
            }
        }
        book
    }
}
