//! Games that alpha-beta plays for a net to learn from.

use std::time::Instant;

use rand::RngExt;
use rand::seq::IndexedRandom;
use vibria_arena::search_in_time;
use vibria_players::{GameHandle, Limits, Player, PlayerFactory, SearchRequest};
use vibria_rules::{Value, Wdl};
use vibria_storage::run::{PROBABILITY_ONE, StoredGame, StoredTurn};

use super::new_game::NewGame;
use super::task::{FinishedGames, Source, Task};
use crate::settings::Settings;

/// The policy target of the teacher's move. The others share the rest, since many are as good.
const BEST_MOVE_SHARE: f32 = 0.6;

/// Does the tasks, or those that it finishes before it is stopped.
pub(super) fn play(
    game: GameHandle,
    settings: &Settings,
    limits: Limits,
    tasks: Vec<Task>,
    should_stop: &dyn Fn() -> bool,
) -> FinishedGames {
    let mut player = PlayerFactory::alphabeta(game, limits).player(0);
    let request = SearchRequest { should_stop, ..SearchRequest::new(limits) };
    let mut finished = FinishedGames::default();
    for task in tasks {
        let Task::Play(id, _) = task else { unreachable!("only the student reanalyses games") };
        let Some(played) = play_game(game, settings, id, player.as_mut(), &request) else { break };
        finished.games.push(played);
    }
    finished
}

/// None if it is stopped.
fn play_game(
    game: GameHandle,
    settings: &Settings,
    id: u64,
    player: &mut dyn Player,
    request: &SearchRequest<'_>,
) -> Option<StoredGame> {
    let mut new_game = NewGame::new(game.rules(), id, Source::Teacher, settings);
    player.new_game(0);
    loop {
        let result = search_in_time(player, &new_game.history, request, Instant::now());
        if (request.should_stop)() {
            return None;
        }
        let best_move = result.best_move()?;
        let mut chosen = best_move;
        // Alpha-beta would play one game over and over, and never show what a blunder costs.
        if new_game.random.random_bool(settings.teacher.random_share) {
            chosen = *new_game.history.legal_moves().choose(&mut new_game.random)?;
        }
        // A score says nothing of draws, and the searches use only the value.
        let value = result.eval.map_or(Value::DRAW, |eval| eval.expected_result(game));
        let turn = StoredTurn {
            move_code: chosen.0,
            estimate: Wdl { value, draw: 0.0 }.into(),
            policy: vec![(best_move.0, (BEST_MOVE_SHARE * PROBABILITY_ONE) as u16)],
        };
        if let Some(finished) = new_game.play(&settings.selfplay, turn, 0) {
            return Some(finished);
        }
    }
}
