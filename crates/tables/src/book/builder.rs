use std::cmp::Reverse;
use std::collections::HashMap;

use vibria_rules::{AnyHistory, MoveCode, Rules, WhiteValue};

use super::{Book, BookMove, Tally};

/// Counts the first moves of games.
pub struct BookBuilder {
    rules: &'static Rules,
    plies: usize,
    moves: HashMap<u64, Vec<BookMove>>,
}

impl BookBuilder {
    /// A builder that looks at this many plies of each game.
    pub fn new(rules: &'static Rules, plies: usize) -> Self {
        Self { rules, plies, moves: HashMap::new() }
    }

    /// Counts a game, and says whether it could: it must have a move, and start from the initial position.
    pub fn add(&mut self, game: &AnyHistory, result: Option<WhiteValue>) -> bool {
        let mut line = self.rules.start();
        if game.beginning().key() != line.key() {
            return false;
        }
        let mut counted = Vec::new();
        for game_move in game.moves().into_iter().take(self.plies) {
            // A game that comes back to a position counts there once.
            if !counted.contains(&line.key()) {
                counted.push(line.key());
                let tally = self.tally(line.key(), game_move);
                tally.games += 1;
                if let Some(result) = result {
                    tally.finished += 1;
                    tally.points += f64::from(1.0 + result.for_side(line.side_to_move()).0) / 2.0;
                }
            }
            // The first position may only share its key with the initial one.
            if !line.try_play(game_move) {
                break;
            }
        }
        !counted.is_empty()
    }

    fn tally(&mut self, key: u64, game_move: MoveCode) -> &mut Tally {
        let known = self.moves.entry(key).or_insert_with(|| Vec::with_capacity(1));
        let index = known.iter().position(|known| known.game_move == game_move).unwrap_or(known.len());
        if index == known.len() {
            known.push(BookMove { game_move, tally: Tally::default() });
        }
        &mut known[index].tally
    }

    /// The book of the moves that at least `min_games` had.
    pub fn finish(mut self, min_games: u32) -> Book {
        let mut book = Book { rules: self.rules, moves: HashMap::new() };
        let mut reached = vec![self.rules.start()];
        while let Some(line) = reached.pop() {
            let mut moves = self.moves.remove(&line.key()).unwrap_or_default();
            let legal = line.legal_moves();
            moves.retain(|known| known.games() >= min_games && legal.contains(&known.game_move));
            moves.sort_by_key(|known| (Reverse(known.games()), known.game_move));
            reached.extend(moves.iter().map(|known| line.position_after(known.game_move)));
            if !moves.is_empty() {
                book.moves.insert(line.key(), moves);
            }
        }
        book
    }
}
