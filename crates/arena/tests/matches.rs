//! Matches are varied, paired and the same on any number of threads.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use vibria_arena::{Gauntlet, Rung};
use vibria_players::{Contender, Playable};
use vibria_rules::{Cescacs, Connect4, TicTacToe};

fn rung<G: Playable>(number: u32) -> Contender<G> {
    Rung::new(number).unwrap().contender()
}

#[test]
fn deterministic_players_never_repeat_a_game() {
    let tally = Gauntlet::<Connect4>::new(50, 1, 2).tally(&rung(6), &rung(3), &|| false);
    assert_eq!((tally.games(), tally.distinct_games()), (100, 100));
    assert!(tally.scores.mean() > 0.6, "{tally:?}");
}

#[test]
fn each_opening_is_played_with_both_colours() {
    let tally = Gauntlet::<Connect4>::new(20, 1, 2).tally(&rung(3), &rung(3), &|| false);
    assert!(tally.wins > 0 && tally.wins == tally.losses);
    assert_eq!(tally.distinct_games(), 20);
}

#[test]
fn an_early_stop_counts_the_same_games_on_any_number_of_threads() {
    let first_games = |threads| {
        let mut games = Vec::new();
        Gauntlet::<Cescacs>::new(1000, 5, threads).play([&rung(1)], &rung(0), &|| false, |[pair]| {
            games.extend(pair.0.map(|game| game.fingerprint));
            if games.len() < 24 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        games
    };
    assert_eq!(first_games(1), first_games(6));
}

#[test]
fn a_game_with_few_openings_still_fills_a_long_match() {
    let tally = Gauntlet::<TicTacToe>::new(1500, 1, 2).tally(&rung(10), &rung(0), &|| false);
    assert_eq!(tally.games(), 3000);
}

#[test]
fn the_ladder_rises() {
    let score = |high, low| {
        Gauntlet::<Cescacs>::new(10, 1, 2).tally(&rung(high), &rung(low), &|| false).scores.mean()
    };
    assert!(score(3, 0) > 0.9 && score(7, 3) > 0.75);
}

#[test]
#[should_panic(expected = "a scoped thread panicked")]
fn one_workers_panic_ends_an_endless_match() {
    let has_failed = AtomicBool::new(false);
    let fail_once =
        || if has_failed.swap(true, Ordering::Relaxed) { false } else { panic!("one worker fails") };
    Gauntlet::<Connect4>::new(usize::MAX, 1, 2).tally(&rung(0), &rung(0), &fail_once);
}
