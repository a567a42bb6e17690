//! A player that picks at random among its best moves, so that its games differ.

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use vibria_rules::{AnyHistory, Oracle};

use crate::random::random_of;
use crate::{Eval, GameHandle, Player, SearchRequest, SearchResult};

/// Each costs alpha-beta about a search of its own.
const CANDIDATES: usize = 3;
/// Games have parted by then, so the rest is played at full strength.
const VARIED_MOVES: u32 = 8;

pub(crate) struct VariedPlayer {
    game: GameHandle,
    searcher: Box<dyn Player>,
    /// The most expected score that a move may give up.
    margin: f32,
    own_seed: u64,
    random: Xoshiro256PlusPlus,
    moves_made: u32,
}

impl VariedPlayer {
    pub fn new(game: GameHandle, searcher: Box<dyn Player>, margin: f32, own_seed: u64, seed: u64) -> Self {
        Self { game, searcher, margin, own_seed, random: random_of(own_seed, seed), moves_made: 0 }
    }
}

impl Player for VariedPlayer {
    fn new_game(&mut self, seed: u64) {
        self.random = random_of(self.own_seed, seed);
        self.moves_made = 0;
        self.searcher.new_game(seed);
    }

    fn search(&mut self, history: &AnyHistory, request: &SearchRequest<'_>) -> SearchResult {
        if request.is_analysis || self.moves_made >= VARIED_MOVES {
            return self.searcher.search(history, request);
        }
        self.moves_made += 1;
        let mut result = self.searcher.search(history, &SearchRequest { multipv: CANDIDATES, ..*request });
        let mut candidates = std::mem::take(&mut result.alternatives);
        // A forced result is played for in earnest.
        let Some(best @ (Eval::Centipawns(_) | Eval::Wdl(_))) = result.eval else { return result };
        let score = |eval: Eval| eval.expected_result(self.game).0 / 2.0;
        candidates.retain(|&(_, eval)| {
            !matches!(eval, Eval::LossIn(_)) && score(best) - score(eval) <= self.margin
        });
        candidates.push((result.pv.clone(), best));
        if let Some((pv, eval)) = candidates.choose(&mut self.random) {
            result.pv.clone_from(pv);
            result.eval = Some(*eval);
        }
        result
    }

    fn set_oracle(&mut self, oracle: Arc<dyn Oracle>) {
        self.searcher.set_oracle(oracle);
    }

    fn keeps_time(&self) -> bool {
        self.searcher.keeps_time()
    }
}
