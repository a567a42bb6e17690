//! Matches are varied, paired and the same on any number of threads.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use vibria_arena::{Gauntlet, Rung, Tally};
use vibria_players::{GameHandle, PlayerFactory, built_in_game};

fn rung(game: GameHandle, number: u32) -> PlayerFactory {
    Rung::new(number).unwrap().player(game)
}

fn play(game: &str, openings: usize, [player, opponent]: [u32; 2]) -> Tally {
    let game = built_in_game(game).unwrap();
    Gauntlet::new(game, openings, 1, 2).tally(&rung(game, player), &rung(game, opponent), &|| false)
}

#[test]
fn deterministic_players_never_repeat_a_game() {
    let tally = play("connect4", 50, [6, 3]);
    assert_eq!((tally.games(), tally.distinct_games()), (100, 100));
    assert!(tally.scores.mean() > 0.6, "{tally:?}");
}

#[test]
fn each_opening_is_played_with_both_colours() {
    let tally = play("connect4", 20, [3, 3]);
    assert!(tally.wins > 0 && tally.wins == tally.losses);
    assert_eq!(tally.distinct_games(), 20);
}

#[test]
fn an_early_stop_counts_the_same_games_on_any_number_of_threads() {
    let first_games = |threads| {
        let mut games = Vec::new();
        let game = built_in_game("cescacs").unwrap();
        Gauntlet::new(game, 1000, 5, threads).play(&rung(game, 1), &rung(game, 0), &|| false, &mut |pair| {
            games.extend(pair.0.iter().map(|played| vibria_arena::fingerprint(&played.history)));
            if games.len() < 24 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        games
    };
    assert_eq!(first_games(1), first_games(6));
}

#[test]
fn a_game_with_few_openings_still_fills_a_long_match() {
    let tally = play("tictactoe", 1500, [10, 0]);
    assert_eq!(tally.games(), 3000);
}

#[test]
fn the_ladder_rises() {
    let score = |high, low| play("cescacs", 10, [high, low]).scores.mean();
    assert!(score(3, 0) > 0.9 && score(7, 3) > 0.75);
}

#[test]
#[should_panic(expected = "a scoped thread panicked")]
fn one_workers_panic_ends_an_endless_match() {
    let has_failed = AtomicBool::new(false);
    let fail_once =
        || if has_failed.swap(true, Ordering::Relaxed) { false } else { panic!("one worker fails") };
    let game = built_in_game("connect4").unwrap();
    Gauntlet::new(game, usize::MAX, 1, 2).tally(&rung(game, 0), &rung(game, 0), &fail_once);
}
