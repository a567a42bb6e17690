//! Self-play: one game, from its id.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use vibria_mcts::{Plan, Search};
use vibria_model::{Encode, SparseNet};
use vibria_players::NetEvaluator;
use vibria_rules::{History, Side, Value, Wdl};

use crate::seeds::{self, Purpose};
use crate::settings::{SelfPlay, Settings};
use crate::shard::{CERTAIN, StoredGame, StoredTurn};

/// A move less likely than this is stored only as part of the remainder.
const LEAST_STORED_PROBABILITY: f32 = 0.002;

/// One thread's means of playing games.
pub(crate) struct SelfPlayer<'a, G: Encode> {
    settings: &'a Settings,
    search: Search<G>,
    evaluator: NetEvaluator,
}

impl<'a, G: Encode> SelfPlayer<'a, G> {
    pub fn new(settings: &'a Settings, net: Arc<SparseNet>) -> Self {
        Self { settings, search: Search::new(settings.search), evaluator: NetEvaluator::new(net) }
    }

    /// The game with this id, unless it is stopped.
    pub fn play(&mut self, id: u64, should_stop: &impl Fn() -> bool) -> Option<StoredGame> {
        let (rules, mut random) =
            (&self.settings.selfplay, seeds::random(self.settings.seed, Purpose::Game, id));
        let may_resign = random.random_bool(rules.resign_share);
        let mut history = random_opening::<G>(random.random_range(0..=rules.random_plies), &mut random);
        let opening = history.moves().iter().map(|&played| G::move_code(played)).collect();
        let (mut turns, mut simulations, mut hopelessness) = (Vec::new(), 0, Hopelessness::default());
        self.search.forget();
        let (result, cause) = loop {
            if let Some(ending) = history.ending() {
                break (Wdl::exact(ending.value), ending.cause);
            }
            let is_full = random.random_bool(rules.full_search_share);
            self.search.begin(&history, plan(rules, is_full, turns.len()), &mut random);
            self.search.run(&mut self.evaluator, |_| should_stop());
            let decision = self.search.decision().filter(|_| !should_stop())?;
            simulations += u64::from(self.search.simulations());

            hopelessness.observe(rules, history.position().side_to_move(), decision.estimate.value);
            if may_resign && hopelessness.would_resign.is_some() {
                break (decision.estimate, "resignation");
            }
            if turns.len() >= rules.most_plies {
                break (decision.estimate, "move limit");
            }
            let policy = if is_full { self.stored_policy() } else { Vec::new() };
            turns.push(StoredTurn {
                move_code: G::move_code(decision.chosen),
                estimate: decision.estimate.into(),
                policy,
            });
            history.play(decision.chosen);
        };
        let for_white = result.value.for_white(history.position().side_to_move());
        let lost = |side| for_white.for_side(side).0 <= -rules.resign_threshold;
        let resignation_was_right = hopelessness.would_resign.filter(|_| !may_resign).map(lost);
        Some(StoredGame {
            id,
            opening,
            turns,
            result: result.into(),
            cause: cause.into(),
            resignation_was_right,
            simulations,
        })
    }

    fn stored_policy(&self) -> Vec<(u32, u16)> {
        let mut policy = self.search.improved_policy();
        let least = LEAST_STORED_PROBABILITY.min(0.5 / policy.len() as f32);
        policy.retain(|entry| entry.1 >= least);
        policy.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let likeliest = policy.iter().take(self.settings.replay.policy_moves);
        likeliest
            .map(|&(candidate, chance)| (G::move_code(candidate), (chance * CERTAIN).round() as u16))
            .collect()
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
fn random_opening<G: Encode>(plies: usize, random: &mut impl Rng) -> History<G> {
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
        let loser =
            (value.0.abs() >= rules.resign_threshold).then_some(if value.0 < 0.0 { mover } else { !mover });
        let so_far = self.streak.filter(|streak| Some(streak.0) == loser).map_or(0, |streak| streak.1);
        self.streak = loser.map(|loser| (loser, so_far + 1));
        self.would_resign = self.would_resign.or(loser.filter(|_| so_far + 1 >= rules.resign_plies));
    }
}
