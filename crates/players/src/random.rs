use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use vibria_rules::{Game, History};

use crate::{Player, Thought, Turn};

/// Plays every legal move with the same chance.
pub(crate) struct RandomPlayer(Xoshiro256PlusPlus);

impl RandomPlayer {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }
}

impl<G: Game> Player<G> for RandomPlayer {
    fn new_game(&mut self, seed: u64) {
        *self = Self::new(seed);
    }

    fn think(&mut self, history: &History<G>, turn: Turn<'_, G>) -> Thought<G> {
        let moves = if turn.only.is_empty() { &history.position().legal_moves() } else { turn.only };
        Thought::of_move(moves.choose(&mut self.0).copied())
    }
}
