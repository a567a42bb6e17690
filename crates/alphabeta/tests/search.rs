//! The search against plain minimax, known tactics and its limits.

use std::cell::Cell;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use vibria_alphabeta::{Heuristics, Limits, Report, Score, Searcher};
use vibria_rules::{Cescacs, Connect4, Game, History, TicTacToe};

fn search<G: Heuristics>(history: &History<G>, limits: Limits) -> Report<G> {
    Searcher::new().search(history, limits, &|| false, &mut |_| {})
}

fn minimax<G: Game>(position: &G) -> i32 {
    let best_reply =
        || position.legal_moves().iter().map(|&next| -minimax(&position.after(next))).max().unwrap();
    position.ending().map_or_else(best_reply, |ending| ending.value.0 as i32)
}

#[test]
fn a_full_search_agrees_with_minimax() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..30 {
        let mut history = History::<TicTacToe>::default();
        while history.ending().is_none() {
            let report = search(&history, Limits::depth(9));
            let expected = minimax(history.position());
            let found = match report.score {
                Score::WinIn(_) => 1,
                Score::Estimate(points) => points * 2,
                Score::LossIn(_) => -1,
            };
            assert_eq!(found, expected, "in {history}");
            assert_eq!(-minimax(&history.position().after(report.line[0])), expected, "in {history}");
            let moves = history.position().legal_moves();
            history.play(moves[random.random_range(0..moves.len())]);
        }
    }
}

#[test]
fn it_mates_and_does_not_settle_for_stalemate() {
    let history = History::<Cescacs>::parse("/28:k/24:2K2/19:R7/ w - - 0 60").unwrap();
    let report = search(&history, Limits::depth(3));
    assert_eq!(report.score, Score::WinIn(1));
    assert_eq!(history.position().after(report.line[0]).ending().unwrap().cause, "checkmate");
}

#[test]
fn quiescence_sees_the_recapture() {
    let play = |line_18: &str| {
        let history =
            History::<Cescacs>::parse(&format!("/28:k/18:{line_18}/15:p7/7:R7/0:K/ w - - 0 1")).unwrap();
        Cescacs::move_text(search(&history, Limits::depth(1)).line[0])
    };
    assert_eq!(play("3p3"), "p7p15");
    assert_ne!(play("p6"), "p7p15");
}

#[test]
fn one_board_with_two_histories_gets_each_ones_result() {
    let mut shuffled = History::<Cescacs>::parse("/28:k/13:7r/0:K/ w - - 0 1").unwrap();
    for text in "f0f2 f28f26 f2f0 f26f28".split(' ') {
        shuffled.play_text(text).unwrap();
    }
    assert_eq!(search(&shuffled, Limits::depth(3)).score, Score::Estimate(0));
    let fresh = search(&History::new(*shuffled.position()), Limits::depth(3));
    assert!(matches!(fresh.score, Score::Estimate(points) if points < -500));
}

#[test]
fn every_limit_holds_and_still_gives_a_move() {
    let start = History::<Cescacs>::default();
    for nodes in [1, 50, 5000] {
        let mut limits = Limits::default();
        limits.nodes = Some(nodes);
        let report = search(&start, limits);
        assert_eq!(report.nodes, nodes);
        assert!(start.position().legal_moves().contains(&report.line[0]));
    }
    assert_eq!(search(&start, Limits::depth(3)).depth, 3);

    let polls = Cell::new(0);
    let report = Searcher::new().search(
        &start,
        Limits::default(),
        &|| polls.replace(polls.get() + 1) == 9,
        &mut |_| {},
    );
    assert_eq!(polls.get(), 10);
    assert!(!report.line.is_empty());
}

#[test]
fn a_cleared_searcher_plays_like_a_new_one() {
    let (start, mut searcher) = (History::<Cescacs>::default(), Searcher::new());
    let first = searcher.search(&start, Limits::depth(4), &|| false, &mut |_| {});
    searcher.clear();
    let second = searcher.search(&start, Limits::depth(4), &|| false, &mut |_| {});
    assert_eq!((first.line, first.nodes), (second.line, second.nodes));
}

#[test]
fn threats_by_both_sides_do_not_carry_the_search_past_its_depth() {
    let mut limits = Limits::depth(2);
    limits.nodes = Some(1000);
    assert_eq!(search(&History::<Connect4>::parse("1717").unwrap(), limits).depth, 2);
}
