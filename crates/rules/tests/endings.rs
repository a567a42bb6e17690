//! How games end, and what each ending is worth.

use vibria_rules::{Cescacs, Connect4, Game, History, TicTacToe, Value, Wdl};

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
