//! A task as a series of tree searches, whoever evaluates their leaves.

use vibria_mcts::{Plan, Search};
use vibria_rules::Game;

use super::new_game::NewGame;
use super::refresh::Refresh;
use super::{Finding, Harvest, Source, Task};
use crate::settings::Settings;
use crate::shard::CERTAIN;

/// A move less likely than this is stored only as part of the remainder.
const MIN_STORED_PROBABILITY: f32 = 0.002;

pub(super) enum Episode<G: Game> {
    New(NewGame<G>),
    Refresh(Refresh<G>),
}

impl<G: Game> Episode<G> {
    /// Takes up a task, and begins its first search.
    pub fn begin(task: Task, search: &mut Search<G>, settings: &Settings) -> Self {
        let mut episode = match task {
            Task::Play(id, source) => Self::New(NewGame::new(id, source == Source::Teacher, settings)),
            Task::Refresh(game) => Self::Refresh(Refresh::new(game, settings.seed)),
        };
        search.forget();
        episode.begin_search(search, settings);
        episode
    }

    /// Takes the result of a finished search and begins the next. If there is none, the game is harvested.
    pub fn carry_on(&mut self, search: &mut Search<G>, settings: &Settings, harvest: &mut Harvest) -> bool {
        let decision = search.decision().expect("an unfinished game has a move");
        let is_sample = !matches!(self, Self::New(game) if !game.is_full);
        let finding = Finding {
            chosen: decision.chosen,
            estimate: decision.estimate,
            policy: if is_sample { stored_policy(search, settings.replay.policy_moves) } else { Vec::new() },
            simulations: search.simulations().into(),
        };
        let (finished, pile) = match self {
            Self::New(game) => (game.play(&settings.selfplay, finding), &mut harvest.games),
            Self::Refresh(game) => (game.replace(finding), &mut harvest.refreshed),
        };
        let goes_on = finished.is_none();
        pile.extend(finished);
        if goes_on {
            self.begin_search(search, settings);
        }
        goes_on
    }

    fn begin_search(&mut self, search: &mut Search<G>, settings: &Settings) {
        let rules = &settings.selfplay;
        match self {
            Self::New(game) => {
                let plan = game.plan(rules);
                search.begin(&game.history, plan, &mut game.random);
            }
            Self::Refresh(game) => {
                search.begin(
                    &game.history,
                    Plan::exploring(rules.simulations, rules.temperature),
                    &mut game.random,
                );
            }
        }
    }
}

fn stored_policy<G: Game>(search: &Search<G>, max_moves: usize) -> Vec<(u32, u16)> {
    let mut policy = search.improved_policy();
    let least = MIN_STORED_PROBABILITY.min(0.5 / policy.len() as f32);
    policy.retain(|entry| entry.1 >= least);
    policy.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
    let likeliest = policy.iter().take(max_moves);
    likeliest
        .map(|&(candidate, chance)| (G::move_code(candidate), (chance * CERTAIN).round() as u16))
        .collect()
}
