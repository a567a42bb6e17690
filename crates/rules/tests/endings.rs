//! How games end, and what each ending is worth.

use vibria_rules::{
    Cescacs, Chess, Connect4, Game, Glinski, GrandCescacs, History, McCooey, MiniHexchess, Side, TicTacToe,
    UltimateTicTacToe, Value, Wdl,
};

const SHUFFLE: &str = "f0f2 f28f26 f2f0 f26f28";

fn ending<G: Game>(position: &str, moves: &str) -> Option<(&'static str, f32)> {
    let mut history = History::<G>::parse(position).unwrap();
    for text in moves.split_whitespace() {
        assert_eq!(history.ending(), None, "before {text}");
        history.play_text(text).unwrap();
    }
    history.ending().map(|ending| (ending.cause, ending.value.0))
}

#[test]
fn stalemate_is_a_small_loss_and_comes_before_any_draw() {
    for clock in [0, 100] {
        let position = format!("/28:k/24:2K2/ b - - {clock} 60");
        assert_eq!(ending::<Cescacs>(&position, ""), Some(("stalemate", -1.0 / 3.0)));
    }
    let [win, draw, loss] = Wdl::exact(Value(-1.0 / 3.0)).probabilities();
    assert!(win < 1e-6 && (draw - 2.0 / 3.0).abs() < 1e-6 && (loss - 1.0 / 3.0).abs() < 1e-6);
}

#[test]
fn checkmate_on_the_hundredth_ply_is_checkmate() {
    assert_eq!(ending::<Cescacs>("/28:k/24:2K2/19:R7/ w - - 99 60", "p19p21"), Some(("checkmate", -1.0)));
}

#[test]
fn only_the_listed_material_is_dead() {
    let with = |line: &str| ending::<Cescacs>(&format!("/28:k/13:{line}/0:K/ w - - 0 1"), "");
    for dead in ["8", "N7", "J7", "E7", "N6j", "E6e"] {
        assert_eq!(with(dead), Some(("dead material", 0.0)), "{dead}");
    }
    for alive in ["P7", "G7", "R7", "V7", "D7", "NN6", "JE6", "N6p"] {
        assert_eq!(with(alive), None, "{alive}");
    }
}

#[test]
fn a_hundred_quiet_plies_draw_and_pawns_and_captures_reset_the_count() {
    let position = "/28:k/13:R1p2P1E/0:K/ w - - 99 80";
    assert_eq!(ending::<Cescacs>(position, "f0f2"), Some(("fifty moves", 0.0)));
    assert_eq!(ending::<Cescacs>(position, "z13z15"), Some(("fifty moves", 0.0)));
    assert_eq!(ending::<Cescacs>(position, "i13i15"), None);
    assert_eq!(ending::<Cescacs>("/28:k/15:p7/13:R7/0:K/ w - - 99 80", "p13p15"), None);
    assert_eq!(ending::<Cescacs>("/28:k/21:P7/0:K/ w - - 99 80", "p21p21r"), None);
}

#[test]
fn the_third_occurrence_draws() {
    let position = "/28:k/13:R7/0:K/ w - - 0 1";
    assert_eq!(ending::<Cescacs>(position, SHUFFLE), None);
    assert_eq!(ending::<Cescacs>(position, &format!("{SHUFFLE} {SHUFFLE}")), Some(("repetition", 0.0)));
}

#[test]
fn rights_and_special_captures_tell_positions_apart() {
    let shuffle = "g1g3 f28f26 g3g1 f26f28";
    let with_leap = "/28:k/13:R7/1:1K/ w K - 0 1";
    assert_eq!(ending::<Cescacs>(with_leap, &format!("{shuffle} {shuffle}")), None);
    let after_double_step = "/28:k/13:R6p/0:K/ w - P@Z15[Z13] 0 1";
    assert_eq!(ending::<Cescacs>(after_double_step, &format!("{SHUFFLE} {SHUFFLE}")), None);
    assert_eq!(
        ending::<Cescacs>(after_double_step, &format!("{SHUFFLE} {SHUFFLE} f0f2")),
        Some(("repetition", 0.0))
    );
}

#[test]
fn small_games_end_with_a_line_or_a_full_board() {
    assert_eq!(ending::<TicTacToe>("a1a2b1b2", "c1"), Some(("three in a line", -1.0)));
    assert_eq!(ending::<TicTacToe>("b2a1c1a3a2c2b1b3", "c3"), Some(("full board", 0.0)));
    assert_eq!(ending::<Connect4>("121212", "1"), Some(("four in a line", -1.0)));
    assert_eq!(
        ending::<Connect4>("12121221212134343443434356565665656577777", "7"),
        Some(("full board", 0.0))
    );
}

#[test]
fn an_almogaver_cannot_win_alone_and_does_not_reset_the_clock() {
    assert_eq!(ending::<GrandCescacs>("/28:k/13:M7/0:K/ w - - 0 1", ""), Some(("dead material", 0.0)));
    assert_eq!(ending::<GrandCescacs>("/28:k/13:M6P/0:K/ w - - 99 80", "p13p17"), Some(("fifty moves", 0.0)));
}

#[test]
fn only_glinski_scores_a_stalemate_and_plays_on_with_bare_kings() {
    let cornered = "1/3/5/7/9/8K1k/11/11/11/11/11 b - 0 1";
    let bare = "k/3/5/7/9/11/11/11/11/11/5K5 w - 0 1";
    assert_eq!([cornered, bare].map(|text| ending::<Glinski>(text, "")), [Some(("stalemate", -0.5)), None]);
    assert_eq!(
        [cornered, bare].map(|text| ending::<McCooey>(text, "")),
        [Some(("stalemate", 0.0)), Some(("dead material", 0.0))]
    );
    assert_eq!(ending::<MiniHexchess>("k/3/5/7/7/7/3K3 w - 0 1", ""), Some(("dead material", 0.0)));
    assert_eq!(ending::<MiniHexchess>("k/3/5/7/7/7/2BK3 w - 0 1", ""), None);
    for mate in ["1/3/5/7/9/8K1k/9B1/11/11/11/11 b - 0 1", "1/3/5/7/9/8K1k/11/9N1/11/11/11 b - 0 1"] {
        assert_eq!(ending::<McCooey>(mate, ""), Some(("checkmate", -1.0)));
    }
}

#[test]
fn outside_cescacs_a_double_step_counts_for_repetition_only_if_it_can_be_captured() {
    let twice = |shuffle: &str| format!("{shuffle} {shuffle}");
    let shuffle = twice("f1f2 f11f10 f2f1 f10f11");
    assert_eq!(
        ending::<Glinski>("k/3/5/7/9/11/2p8/11/11/11/5K5 w c6 0 1", &shuffle),
        Some(("repetition", 0.0))
    );
    assert_eq!(ending::<Glinski>("k/3/5/7/9/11/1Pp8/11/11/11/5K5 w c6 0 1", &shuffle), None);
    let shuffle = twice("a5a6 h1h2 a6a5 h2h1");
    assert_eq!(ending::<Chess>("8/8/8/KPp4r/8/8/8/7k w - c6 0 1", &shuffle), Some(("repetition", 0.0)));
    assert_eq!(ending::<Chess>("8/8/8/KPp5/8/8/8/7k w - c6 0 1", &shuffle), None);
}

#[test]
fn chess_is_dead_with_one_knight_or_with_bishops_on_one_colour() {
    let with = |rank: &str| ending::<Chess>(&format!("7k/8/8/8/8/8/{rank}/K7 w - - 0 1"), "");
    for dead in ["8", "4N3", "4b3", "2B1b3", "2B1B1B1"] {
        assert_eq!(with(dead), Some(("dead material", 0.0)), "{dead}");
    }
    for alive in ["4P3", "4R3", "3NN3", "3Nn3", "3Bb3", "3Nb3"] {
        assert_eq!(with(alive), None, "{alive}");
    }
}

#[test]
fn finished_ultimate_games_have_the_results_of_codingame_s_referee() {
    for (moves, cause, for_x) in [
        (
            "f8h4e1d2c5i6h8d4b2f4h2e5e4d1b3e8d6a7a3b8d5b4f2i5g5c6g8c4g1a2a6a8b5f5h5f6g7c2g6b9e9f7h1f1i2h6e7d3c9i8g4b1i1d8a5g9a9c8d9h7i7c1f9i9h9c3",
            "equal boards",
            0.0,
        ),
        (
            "g1b3e9e8f4g3c8h6f8g4a3b9f9g9a8b4f3i7h3f7h2e4d2b6d8a5a4c3g7c2h4f1i3i8i4a7c1f6h9e7e3d9b8e5d5b5f5h5e6g5b2d6d1h7f2i6h8d4",
            "three boards in a line",
            -1.0,
        ),
        (
            "h4d1a1b1e1d3b9f8g5a5b5d6c8g6a8b6d9b7f2i5h5f5i6i8i4h2f4g3c7h3e7f1i1g2c5g4b3e9f9g7c3i7h1e3d7a2c6g8a4c2h6d8g1a3a7b2f6g9a9e2e4d5e6f7e8d4",
            "three boards in a line",
            -1.0,
        ),
        (
            "h1f2g4c1h2e6d8a4b1e2e4d1a2c6g9c7i1g3b7d3b9f8h5d5a6c8g5b6f7g2a5b5f4i2i4g1a3a9b8f5h6e9f9h8f6i9h7e1f3i8i6h9d7b3e8e5d2g8f1b2c3e3a1",
            "more boards",
            -1.0,
        ),
        (
            "d7b3f8h5d4a3a7b1f1g3c9i9i8g6c8h4f3h9e8f6g9b7e2d6a8c6g8c5i5i6h8e4d2c4i2g5a9g4c2f5a2d9f4h3f9",
            "three boards in a line",
            1.0,
        ),
        (
            "i6i8i5h4e1d3b7f1i3g8c5g5b5e5f4h3d9b9e8d5a5a2a9c9h9f7g2e9e7d1c2g6c8h6f9h7e2e4f2g4b1e3d8f3i7h2d4a3b8d6a8f8g3f5i1h1b2g9b3",
            "three boards in a line",
            1.0,
        ),
        (
            "e7d1b2f5g4a3b9d7a2a4a1c1g1b1e1d2b4f3g8a6b7e3e8e6d8b5e5d5c6i9h7f2h5f4g3a7b3d9c9h9e9i7h2e4e2d4c3h8i2i4g2a5i8g5d3c7a8i5g6c8i6g9a9f1",
            "more boards",
            1.0,
        ),
    ] {
        let history = History::<UltimateTicTacToe>::parse(moves).unwrap();
        let ending = history.ending().unwrap();
        let mover = history.position().side_to_move();
        assert_eq!((ending.cause, ending.value.for_white(mover).for_side(Side::White).0), (cause, for_x));
    }
}
