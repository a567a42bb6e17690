use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use vibria_rules::{AnyHistory, mix};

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
        random_move(history, request, &mut self.0)
    }
}

/// Any of the moves that the request allows.
pub(crate) fn random_move(
    history: &AnyHistory,
    request: &SearchRequest<'_>,
    random: &mut Xoshiro256PlusPlus,
) -> SearchResult {
    let moves = if request.search_moves.is_empty() { &history.legal_moves() } else { request.search_moves };
    moves.choose(random).copied().map(SearchResult::of_move).unwrap_or_default()
}

/// The chances of a player with a `seed=` of its own, in one game.
pub(crate) fn random_of(own_seed: u64, games_seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(mix(own_seed) ^ games_seed)
}
