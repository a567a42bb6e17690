use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use vibria_rules::AnyHistory;

use crate::{Player, SearchRequest, SearchResult};

/// Plays every legal move with the same chance.
pub(crate) struct RandomPlayer(Xoshiro256PlusPlus);

impl RandomPlayer {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }
}

impl Player for RandomPlayer {
    fn new_game(&mut self, seed: u64) {
        *self = Self::new(seed);
    }

    fn search(&mut self, history: &AnyHistory, request: &SearchRequest<'_>) -> SearchResult {
        let moves =
            if request.search_moves.is_empty() { &history.legal_moves() } else { request.search_moves };
        moves.choose(&mut self.0).copied().map(SearchResult::of_move).unwrap_or_default()
    }
}
