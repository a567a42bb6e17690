//! Games that the net plays against itself as `hybrid`: alpha-beta on its own value and policy.
//!
//! The tree search's games are shallow and noisy, so an attack pays more in them, and a piece less, than it does
//! against a deep search. These games teach the quiet value what holds up under alpha-beta.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rand::RngExt;
use vibria_model::{InlineNet, Net};
use vibria_players::{GameHandle, Limits, Opinion, Player, PlayerFactory, SearchRequest};
use vibria_rules::{AnyHistory, Value, Wdl};
use vibria_storage::run::{PROBABILITY_ONE, StoredTurn};

use super::new_game::NewGame;
use super::task::{FinishedGames, Source};
use crate::seeds::{self, Purpose};
use crate::settings::Settings;

/// Alpha-beta has no noise, so all the variety comes from these random moves.
const RANDOM_PLIES: RangeInclusive<usize> = 4..=8;

/// Whether the game with this id is one of them.
pub(super) fn plays(settings: &Settings, id: u64) -> bool {
    let mut random = seeds::random(settings.seed, Purpose::Hybrid, id);
    id >= settings.selfplay.hybrid_after_games && random.random_bool(settings.selfplay.hybrid_share)
}

pub(super) struct Hybrid<'a> {
    game: GameHandle,
    settings: &'a Settings,
    net: Net,
    player: Box<dyn Player>,
    request: SearchRequest<'a>,
}

impl<'a> Hybrid<'a> {
    pub fn new(
        game: GameHandle,
        settings: &'a Settings,
        net: &Arc<dyn InlineNet>,
        should_stop: &'a dyn Fn() -> bool,
    ) -> Self {
        let limits = Limits::nodes(settings.selfplay.hybrid_nodes);
        Self {
            game,
            settings,
            net: Net::Inline(Arc::clone(net)),
            player: PlayerFactory::hybrid(game, Arc::clone(net), limits).player(0),
            request: SearchRequest { should_stop, ..SearchRequest::new(limits) },
        }
    }

    /// Adds the game to `finished`, unless it is stopped.
    pub fn play(&mut self, id: u64, finished: &mut FinishedGames) {
        let mut new_game =
            NewGame::after_random_plies(self.game.rules(), id, Source::Student, self.settings, RANDOM_PLIES);
        self.player.new_game(0);
        loop {
            let result = self.player.search(&new_game.history, &self.request);
            if (self.request.should_stop)() {
                return;
            }
            finished.work.simulations += result.nodes;
            let best_move = result.best_move().expect("an unfinished game has a move");
            let value = result.eval.map_or(Value::DRAW, |eval| eval.expected_result(self.game));
            let turn = StoredTurn {
                move_code: best_move.0,
                estimate: self.with_draws(value, &new_game.history).into(),
                policy: vec![(best_move.0, PROBABILITY_ONE as u16)],
            };
            if let Some(whole_game) = new_game.play(&self.settings.selfplay, turn, 0) {
                finished.games.push(whole_game);
                return;
            }
        }
    }

    /// A score says nothing of draws, so their chance is the net's own, as far as the value leaves room for it.
    fn with_draws(&self, value: Value, history: &AnyHistory) -> Wdl {
        let opinion = Opinion::of(&self.net, self.game, history).expect("an inline net cannot fail");
        Wdl { value, draw: opinion.chances.draw.min(1.0 - value.0.abs()) }
    }
}
