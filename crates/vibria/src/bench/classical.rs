//! The speed of move generation and of alpha-beta.

use std::time::Duration;

use vibria_players::{GameHandle, Limits, PlayerFactory, SearchRequest};

use super::rate;

const ALPHABETA_NODES_PER_MOVE: u64 = 20_000;
const PERFT_LEAVES_PER_ROUND: u64 = 1_000_000;
const MAX_PERFT_DEPTH: usize = 8;

pub(super) fn perft_rate(game: GameHandle, time: Duration) -> f64 {
    let start = game.rules().start();
    let mut depth = 1;
    while depth < MAX_PERFT_DEPTH && start.perft(depth) < PERFT_LEAVES_PER_ROUND {
        depth += 1;
    }
    rate(time, || start.perft(depth))
}

/// Alpha-beta plays itself, so that the positions are those of a real game.
pub(super) fn alphabeta_rate(game: GameHandle, time: Duration) -> f64 {
    let limits = Limits::nodes(ALPHABETA_NODES_PER_MOVE);
    let mut player = PlayerFactory::alphabeta(game, limits).player(0);
    let mut history = game.rules().start();
    rate(time, || {
        let result = player.search(&history, &SearchRequest::new(limits));
        if let Some(best_move) = result.best_move() {
            history.play(best_move);
        }
        if history.ending().is_some() {
            history.truncate(0);
            player.new_game(0);
        }
        result.nodes
    })
}
