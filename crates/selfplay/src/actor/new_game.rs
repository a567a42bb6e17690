//! A game being played for the first time. Whoever searches for it reports each result.

use std::mem;
use std::ops::RangeInclusive;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use vibria_mcts::Plan;
use vibria_rules::{AnyHistory, MoveCode, Rules, Side, Value, Wdl};
use vibria_storage::run::{StoredGame, StoredTurn};

use super::task::Source;
use crate::seeds::{self, Purpose};
use crate::settings::{SelfPlay, Settings};

pub(super) struct NewGame {
    pub history: AnyHistory,
    pub random: Xoshiro256PlusPlus,
    /// Whether the search under way is a full one, whose position becomes a sample.
    pub is_full_search: bool,
    /// This many plies are played by the policy alone, and are not samples.
    pub head_start: usize,
    record: StoredGame,
    may_resign: bool,
    resignation: Resignation,
}

impl NewGame {
    pub fn new(rules: &Rules, id: u64, source: Source, settings: &Settings) -> Self {
        Self::after_random_plies(rules, id, source, settings, 0..=settings.selfplay.random_plies)
    }

    pub fn after_random_plies(
        rules: &Rules,
        id: u64,
        source: Source,
        settings: &Settings,
        random_plies: RangeInclusive<usize>,
    ) -> Self {
        let mut random = seeds::random(settings.seed, Purpose::Game, id);
        let may_resign = random.random_bool(settings.selfplay.resign_share);
        let opening_plies = random.random_range(random_plies);
        let history = random_opening(settings.selfplay.checked_start(rules), opening_plies, &mut random);
        let opening = history.moves().iter().map(|played| played.0).collect();
        let start = history.first_position_text();
        let record =
            StoredGame { id, start, opening, by_teacher: source == Source::Teacher, ..StoredGame::default() };
        Self {
            history,
            random,
            is_full_search: true,
            head_start: 0,
            record,
            may_resign,
            resignation: Resignation::default(),
        }
    }

    pub fn is_hurrying(&self) -> bool {
        self.record.turns.len() < self.head_start
    }

    /// The plan for a tree search of the position reached.
    pub fn plan(&mut self, settings: &SelfPlay) -> Plan {
        let is_opening = self.record.turns.len() < settings.opening_plies;
        let temperature = if is_opening { settings.opening_temperature } else { settings.temperature };
        if self.is_hurrying() {
            self.is_full_search = false;
            return Plan::exploring(1, temperature);
        }
        // Playout cap randomisation: only full searches explore and become samples. Fast ones move the game along.
        self.is_full_search = self.random.random_bool(settings.full_search_share);
        if !self.is_full_search {
            return Plan::best_play(settings.fast_simulations);
        }
        Plan::exploring(settings.simulations, temperature)
    }

    /// Plays the move found, and gives the game if that ends it.
    pub fn play(&mut self, settings: &SelfPlay, turn: StoredTurn, simulations: u64) -> Option<StoredGame> {
        let estimate = Wdl::from(turn.estimate);
        self.record.simulations += simulations;
        self.resignation.observe(settings, self.history.side_to_move(), estimate.value);
        if self.may_resign && self.resignation.loser.is_some() {
            return Some(self.finish(settings, estimate, StoredGame::RESIGNATION));
        }
        if self.record.turns.len() >= settings.max_plies {
            return Some(self.finish(settings, estimate, StoredGame::MOVE_LIMIT));
        }
        self.history.play(MoveCode(turn.move_code));
        self.record.turns.push(turn);
        let ending = self.history.ending()?;
        self.record.ended_by_rule = true;
        Some(self.finish(settings, Wdl::exact(ending.value), ending.cause))
    }

    fn finish(&mut self, settings: &SelfPlay, result: Wdl, cause: &str) -> StoredGame {
        let mut record = mem::take(&mut self.record);
        record.result = result.into();
        record.cause = cause.into();
        if !self.may_resign
            && let Some(loser) = self.resignation.loser
        {
            let value = result.value.for_white(self.history.side_to_move()).for_side(loser);
            record.resignation_was_right = Some(value.0 <= -settings.resign_threshold);
        }
        record
    }
}

/// The mean length of some random games, within the run's limit.
pub(super) fn random_game_plies(rules: &Rules, settings: &Settings) -> f64 {
    const GAMES: usize = 8;
    let mut random = seeds::random(settings.seed, Purpose::Game, u64::MAX);
    let start = settings.selfplay.checked_start(rules);
    let mut plies = 0;
    for _ in 0..GAMES {
        plies +=
            random_opening(start.clone(), settings.selfplay.max_plies, &mut random).plies() - start.plies();
    }
    plies as f64 / GAMES as f64
}

/// Up to `plies` random moves that leave the game unfinished.
fn random_opening(mut history: AnyHistory, plies: usize, random: &mut impl Rng) -> AnyHistory {
    let given = history.plies();
    for played in given..given + plies {
        let Some(&next) = history.legal_moves().choose(random) else { break };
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
struct Resignation {
    /// The side that the last search gave as lost, and how many searches in a row have.
    behind: Option<Side>,
    streak: usize,
    /// The first side that would have resigned.
    loser: Option<Side>,
}

impl Resignation {
    fn observe(&mut self, settings: &SelfPlay, mover: Side, value: Value) {
        let behind = if value.0 <= -settings.resign_threshold {
            Some(mover)
        } else if value.0 >= settings.resign_threshold {
            Some(!mover)
        } else {
            None
        };
        self.streak = if behind == self.behind { self.streak + 1 } else { 1 };
        self.behind = behind;
        if self.loser.is_none() && self.streak >= settings.resign_plies {
            self.loser = behind;
        }
    }
}
