//! A task as a series of tree searches, whoever evaluates their leaves.

use vibria_mcts::{AnySearch, Plan};
use vibria_rules::Rules;
use vibria_storage::run::{PROBABILITY_ONE, StoredTurn};

use super::new_game::NewGame;
use super::reanalyse::Reanalysis;
use super::task::{FinishedGames, Task};
use crate::settings::Settings;

/// A move less likely than this is stored only as part of the remainder.
const MIN_STORED_PROBABILITY: f32 = 0.002;

pub(super) enum Episode {
    New(NewGame),
    Reanalysis(Reanalysis),
}

impl Episode {
    /// Takes up a task, and begins its first search. A new game hurries through `head_start` plies.
    pub fn begin(
        rules: &Rules,
        task: Task,
        head_start: usize,
        search: &mut dyn AnySearch,
        settings: &Settings,
    ) -> Self {
        let mut episode = match task {
            Task::Play(id, source) => {
                let mut game = NewGame::new(rules, id, source, settings);
                game.head_start = head_start;
                Self::New(game)
            }
            Task::Reanalyse(game) => Self::Reanalysis(Reanalysis::new(rules, game, settings.seed)),
        };
        search.clear();
        episode.begin_search(search, settings);
        episode
    }

    pub fn is_hurrying(&self) -> bool {
        matches!(self, Self::New(game) if game.is_hurrying())
    }

    /// Takes the result of a finished search, and says whether there is another, which it then begins.
    /// If not, the game goes into `finished`.
    pub fn advance(
        &mut self,
        search: &mut dyn AnySearch,
        settings: &Settings,
        finished: &mut FinishedGames,
    ) -> bool {
        let decision = search.decision().expect("an unfinished game has a move");
        let is_sample = match self {
            Self::New(game) => game.is_full_search,
            Self::Reanalysis(_) => true,
        };
        let turn = StoredTurn {
            move_code: decision.chosen.0,
            estimate: decision.estimate.into(),
            policy: if is_sample { stored_policy(search, settings.replay.policy_moves) } else { Vec::new() },
        };
        let simulations = search.simulations().into();
        let (whole_game, list) = match self {
            Self::New(game) => (game.play(&settings.selfplay, turn, simulations), &mut finished.games),
            Self::Reanalysis(game) => (game.replace_targets(turn, simulations), &mut finished.reanalysed),
        };
        if let Some(whole_game) = whole_game {
            list.push(whole_game);
            return false;
        }
        self.begin_search(search, settings);
        true
    }

    fn begin_search(&mut self, search: &mut dyn AnySearch, settings: &Settings) {
        let selfplay = &settings.selfplay;
        match self {
            Self::New(game) => {
                let plan = game.plan(selfplay);
                search.begin(&game.history, plan, &mut game.random);
            }
            Self::Reanalysis(game) => {
                let plan = Plan::exploring(selfplay.simulations, selfplay.temperature);
                search.begin(&game.history, plan, &mut game.random);
            }
        }
    }
}

fn stored_policy(search: &dyn AnySearch, max_moves: usize) -> Vec<(u32, u16)> {
    let mut policy = search.improved_policy();
    let min_probability = MIN_STORED_PROBABILITY.min(0.5 / policy.len() as f32);
    policy.retain(|&(_, probability)| probability >= min_probability);
    policy.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
    let likeliest = policy.iter().take(max_moves);
    likeliest.map(|&(code, probability)| (code.0, (probability * PROBABILITY_ONE).round() as u16)).collect()
}
