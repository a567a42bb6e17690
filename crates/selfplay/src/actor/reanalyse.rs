//! Reanalyse: a stored game whose samples are searched again by a newer net. Its moves stay as they were.

use std::mem;

use rand::rngs::Xoshiro256PlusPlus;
use vibria_rules::{AnyHistory, MoveCode, Rules};
use vibria_storage::run::{StoredGame, StoredTurn};

use crate::seeds::{self, Purpose};

pub(super) struct Reanalysis {
    pub history: AnyHistory,
    pub random: Xoshiro256PlusPlus,
    record: StoredGame,
    /// The turn being searched.
    turn: usize,
}

impl Reanalysis {
    /// The game must have a sample, and have been in the replay buffer, which checks its moves.
    pub fn new(rules: &Rules, mut record: StoredGame, run_seed: u64) -> Self {
        let random = seeds::random(run_seed, Purpose::Reanalysis, record.id);
        let mut history = record.beginning(rules).expect("the replay buffer has checked it");
        for &code in &record.opening {
            history.play(MoveCode(code));
        }
        record.simulations = 0;
        let mut reanalysis = Self { history, random, record, turn: 0 };
        reanalysis.skip_fast_turns();
        reanalysis
    }

    /// Gives the turn the targets of `searched`, and gives the game if that was the last.
    pub fn replace_targets(&mut self, searched: StoredTurn, simulations: u64) -> Option<StoredGame> {
        let turn = &mut self.record.turns[self.turn];
        turn.estimate = searched.estimate;
        turn.policy = searched.policy;
        self.record.simulations += simulations;
        self.next_turn();
        self.skip_fast_turns();
        if self.turn == self.record.turns.len() { Some(mem::take(&mut self.record)) } else { None }
    }

    fn skip_fast_turns(&mut self) {
        while self.record.turns.get(self.turn).is_some_and(|turn| turn.policy.is_empty()) {
            self.next_turn();
        }
    }

    fn next_turn(&mut self) {
        self.history.play(MoveCode(self.record.turns[self.turn].move_code));
        self.turn += 1;
    }
}
