//! A game being played for the first time. Whoever searches for it reports each result.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use vibria_mcts::Plan;
use vibria_rules::{Game, History, Side, Value, Wdl};

use super::Finding;
use crate::seeds::{self, Purpose};
use crate::settings::{SelfPlay, Settings};
use crate::shard::{StoredGame, StoredTurn};

pub(super) struct NewGame<G: Game> {
    pub history: History<G>,
    pub random: Xoshiro256PlusPlus,
    /// Whether the search under way is a full one, whose position becomes a sample.
    pub is_full: bool,
    record: StoredGame,
    may_resign: bool,
    hopelessness: Hopelessness,
}

impl<G: Game> NewGame<G> {
    pub fn new(id: u64, by_teacher: bool, settings: &Settings) -> Self {
        let rules = &settings.selfplay;
        let mut random = seeds::random(settings.seed, Purpose::Game, id);
        let may_resign = random.random_bool(rules.resign_share);
        let history = random_opening::<G>(random.random_range(0..=rules.random_plies), &mut random);
        let opening = history.moves().iter().map(|&played| G::move_code(played)).collect();
        let record = StoredGame { id, opening, by_teacher, ..StoredGame::default() };
        Self { history, random, is_full: true, record, may_resign, hopelessness: Hopelessness::default() }
    }

    /// The plan for a tree search of the position reached.
    pub fn plan(&mut self, rules: &SelfPlay) -> Plan {
        self.is_full = self.random.random_bool(rules.full_search_share);
        plan(rules, self.is_full, self.record.turns.len())
    }

    /// Plays the move found, and gives the game if that ends it.
    pub fn play(&mut self, rules: &SelfPlay, finding: Finding<G>) -> Option<StoredGame> {
        let Finding { chosen, estimate, policy, simulations } = finding;
        self.record.simulations += simulations;
        self.hopelessness.observe(rules, self.history.position().side_to_move(), estimate.value);
        if self.may_resign && self.hopelessness.would_resign.is_some() {
            return Some(self.finish(rules, estimate, StoredGame::RESIGNATION));
        }
        if self.record.turns.len() >= rules.most_plies {
            return Some(self.finish(rules, estimate, StoredGame::MOVE_LIMIT));
        }
        self.record.turns.push(StoredTurn {
            move_code: G::move_code(chosen),
            estimate: estimate.into(),
            policy,
        });
        self.history.play(chosen);
        let ending = self.history.ending()?;
        self.record.ended_by_rule = true;
        Some(self.finish(rules, Wdl::exact(ending.value), ending.cause))
    }

    fn finish(&mut self, rules: &SelfPlay, result: Wdl, cause: &str) -> StoredGame {
        let for_white = result.value.for_white(self.history.position().side_to_move());
        let lost = |side| for_white.for_side(side).0 <= -rules.resign_threshold;
        let resignation_was_right = self.hopelessness.would_resign.filter(|_| !self.may_resign).map(lost);
        StoredGame {
            result: result.into(),
            cause: cause.into(),
            resignation_was_right,
            ..std::mem::take(&mut self.record)
        }
    }
}

/// Playout cap randomisation: only full searches explore and become samples. Fast ones move the game along.
fn plan(rules: &SelfPlay, is_full: bool, ply: usize) -> Plan {
    let temperature = if ply < rules.opening_plies { rules.opening_temperature } else { rules.temperature };
    if is_full {
        Plan::exploring(rules.simulations, temperature)
    } else {
        Plan::best_play(rules.fast_simulations)
    }
}

/// Up to `plies` random moves that leave the game unfinished.
fn random_opening<G: Game>(plies: usize, random: &mut impl Rng) -> History<G> {
    let mut history = History::<G>::default();
    for played in 0..plies {
        let Some(&next) = history.position().legal_moves().choose(random) else { break };
        history.play(next);
        if history.ending().is_some() {
            history.truncate(played);
            break;
        }
    }
    history
}

/// Watches for both players agreeing, ply after ply, that one of them is lost.
#[derive(Default)]
struct Hopelessness {
    streak: Option<(Side, usize)>,
    would_resign: Option<Side>,
}

impl Hopelessness {
    fn observe(&mut self, rules: &SelfPlay, mover: Side, value: Value) {
        let loser = if value.0.abs() >= rules.resign_threshold {
            Some(if value.0 < 0.0 { mover } else { !mover })
        } else {
            None
        };
        let so_far = self.streak.filter(|streak| Some(streak.0) == loser).map_or(0, |streak| streak.1);
        self.streak = loser.map(|loser| (loser, so_far + 1));
        self.would_resign = self.would_resign.or(loser.filter(|_| so_far + 1 >= rules.resign_plies));
    }
}
