//! With nothing on that can change a result, every search gives the value of plain minimax.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use vibria_alphabeta::{
    GameTree, HandCrafted, Heuristics, Score, SearchLimits, SearchSettings, Searcher, Technique, Techniques,
    minimax,
};
use vibria_rules::{Connect4, Game, History, MiniHexchess, TicTacToe};

/// Plays the move that each number picks, but stops short of the end.
fn position_after<G: Game>(choices: &[usize]) -> History<G> {
    let mut history = History::<G>::default();
    for choice in choices {
        let moves = history.position().legal_moves();
        let next = moves[choice % moves.len()];
        if history.position().after(next).ending().is_none() {
            history.play(next);
        }
    }
    history
}

fn assert_all_agree<G: Heuristics>(choices: &[usize], depth: u32) {
    let history = position_after::<G>(choices);
    let mut every_move = SearchLimits::depth(depth);
    every_move.multipv = usize::MAX;
    let truth = minimax(&history, &every_move).lines;
    let plain = Techniques::NONE;
    let scouting = plain.with(Technique::Pvs, true);
    let mtdf = plain.and(&[Technique::Table, Technique::Mtdf]);
    for techniques in
        [plain, scouting, mtdf, Techniques::EXACT, Techniques::EXACT.with(Technique::Mtdf, true)]
    {
        let mut settings = SearchSettings::new(G::TECHNIQUES).sized_for(1000);
        settings.techniques = techniques;
        let found = &Searcher::new(settings, &|| Box::new(HandCrafted))
            .search(&history, &SearchLimits::depth(depth))
            .lines[0];
        let of_its_move = truth.iter().find(|line| line.moves[0] == found.moves[0]).unwrap();
        assert_eq!([found.score, of_its_move.score], [truth[0].score; 2], "{techniques:?} in {history}");
    }
    let tree = GameTree::search(history.position(), depth, true, usize::MAX).unwrap();
    assert_eq!(tree.score, truth[0].score, "in {history}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn in_tictactoe(choices in vec(0..9usize, 1..8), depth in 1..10u32) {
        assert_all_agree::<TicTacToe>(&choices, depth);
    }

    #[test]
    fn in_connect_four(choices in vec(0..7usize, 0..40), depth in 1..7u32) {
        assert_all_agree::<Connect4>(&choices, depth);
    }

    #[test]
    fn in_hexagonal_chess(choices in vec(0..1000usize, 0..60), depth in 1..5u32) {
        assert_all_agree::<MiniHexchess>(&choices, depth);
    }
}

#[test]
fn minimax_counts_the_games_of_tictactoe_and_finds_it_drawn() {
    let report = minimax(&History::<TicTacToe>::default(), &SearchLimits::default());
    assert_eq!((report.games, report.lines[0].score), (Some(255_168), Score::Estimate(0)));
}

#[test]
fn minimax_loses_no_game_of_tictactoe_whatever_the_opponent_does() {
    fn games(history: &History<TicTacToe>, is_minimax_to_move: bool) -> u32 {
        if let Some(ending) = history.ending() {
            assert!(ending.value.0 == 0.0 || !is_minimax_to_move, "it lost {history}");
            return 1;
        }
        let own = || minimax(history, &SearchLimits::default()).lines.swap_remove(0).moves;
        let moves = if is_minimax_to_move { own() } else { history.position().legal_moves() };
        let play = |next| {
            let mut after = history.clone();
            after.play(next);
            games(&after, !is_minimax_to_move)
        };
        moves.into_iter().map(play).sum()
    }
    assert!(games(&History::default(), true) + games(&History::default(), false) > 500);
}

#[test]
fn alpha_beta_solves_every_late_connect_four_position() {
    let mut searcher = Searcher::default();
    let mut solved = 0;
    for line in
        include_str!("../../../tests/data/connect4.solved").lines().filter(|line| !line.starts_with('#'))
    {
        let fields: Vec<_> = line.split_whitespace().collect();
        if fields[0].len() >= 20 {
            let report = searcher
                .search(&History::<Connect4>::parse(fields[0]).unwrap(), &SearchLimits::nodes(10_000_000));
            let result = |column: usize| "LDW".find(fields[2 + column]);
            assert_eq!(result(report.lines[0].moves[0].into()), (0..7).map(result).max().unwrap(), "{line}");
            solved += 1;
        }
    }
    assert!(solved > 100);
}
