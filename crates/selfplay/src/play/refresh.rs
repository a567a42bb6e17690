//! Reanalyse: a stored game whose samples are searched again by a newer net. Its moves stay as they were.

use rand::rngs::Xoshiro256PlusPlus;
use vibria_rules::{Game, History};

use super::Finding;
use crate::seeds::{self, Purpose};
use crate::shard::StoredGame;

pub(super) struct Refresh<G: Game> {
    pub history: History<G>,
    pub random: Xoshiro256PlusPlus,
    record: StoredGame,
    /// The move of each turn.
    moves: Vec<G::Move>,
    /// The turn being searched.
    turn: usize,
}

impl<G: Game> Refresh<G> {
    /// The game must have a sample, and have been in the replay window, which checks its moves.
    pub fn new(record: StoredGame, run_seed: u64) -> Self {
        let random = seeds::random(run_seed, Purpose::Refresh, record.id);
        let mut history = record.history::<G>().expect("the replay window has checked the game");
        let moves = history.moves()[record.opening.len()..].into();
        history.truncate(record.opening.len());
        let mut refresh = Self { history, random, record, moves, turn: 0 };
        refresh.record.simulations = 0;
        refresh.skip_fast_turns();
        refresh
    }

    /// Replaces the turn's targets, and gives the game if that was the last.
    pub fn replace(&mut self, finding: Finding<G>) -> Option<StoredGame> {
        let turn = &mut self.record.turns[self.turn];
        turn.estimate = finding.estimate.into();
        turn.policy = finding.policy;
        self.record.simulations += finding.simulations;
        self.pass_turn();
        self.skip_fast_turns();
        if self.turn == self.record.turns.len() { Some(std::mem::take(&mut self.record)) } else { None }
    }

    fn skip_fast_turns(&mut self) {
        while self.record.turns.get(self.turn).is_some_and(|turn| turn.policy.is_empty()) {
            self.pass_turn();
        }
    }

    fn pass_turn(&mut self) {
        self.history.play(self.moves[self.turn]);
        self.turn += 1;
    }
}
