//! A player that now and then moves at random, since even the shortest search beats a beginner.

use std::sync::Arc;

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use vibria_rules::{AnyHistory, Oracle};

use crate::random::{random_move, random_of};
use crate::{Player, SearchRequest, SearchResult};

pub(crate) struct SlippingPlayer {
    searcher: Box<dyn Player>,
    /// The share of its moves that are random.
    share: f32,
    own_seed: u64,
    random: Xoshiro256PlusPlus,
}

impl SlippingPlayer {
    pub fn new(searcher: Box<dyn Player>, share: f32, own_seed: u64, seed: u64) -> Self {
        Self { searcher, share, own_seed, random: random_of(own_seed, seed) }
    }
}

impl Player for SlippingPlayer {
    fn new_game(&mut self, seed: u64) {
        self.random = random_of(self.own_seed, seed);
        self.searcher.new_game(seed);
    }

    fn search(&mut self, history: &AnyHistory, request: &SearchRequest<'_>) -> SearchResult {
        if !request.is_analysis && self.random.random_bool(self.share.into()) {
            return random_move(history, request, &mut self.random);
        }
        self.searcher.search(history, request)
    }

    fn set_oracle(&mut self, oracle: Arc<dyn Oracle>) {
        self.searcher.set_oracle(oracle);
    }

    fn keeps_time(&self) -> bool {
        self.searcher.keeps_time()
    }
}
