//! The CodinGame bot, against a referee that plays the first legal move.

use std::io::{BufRead, BufReader, Write};

use vibria_rules::{Game, History, Side, TicTacToe, UltimateTicTacToe};

use crate::sandbox::Sandbox;

/// The bot's result. It moves second if the referee has an opening.
fn referee<G: Game>(sandbox: &Sandbox, player: &str, rows: u8, opening: Option<&str>) -> f32 {
    let mut process = sandbox.start(&format!("codingame {player}"));
    let mut input = process.0.stdin.take().unwrap();
    let mut output = BufReader::new(process.0.stdout.take().unwrap()).lines();
    let place = |played: G::Move| {
        let name = G::move_text(played).into_bytes();
        format!("{} {}", rows - (name[1] - b'0'), name[0] - b'a')
    };
    let mut history = History::<G>::parse(opening.unwrap_or("startpos")).unwrap();
    let bot: Side = history.position().side_to_move();
    while history.ending().is_none() {
        let legal = history.position().legal_moves();
        if history.position().side_to_move() != bot {
            history.play(legal[0]);
            continue;
        }
        let offered: Vec<_> = legal.iter().rev().map(|&legal| place(legal)).collect();
        let last = history.moves().last().map_or("-1 -1".into(), |&played| place(played));
        writeln!(input, "{last}\n{}\n{}", legal.len(), offered.join("\n")).unwrap();
        let answer = output.next().unwrap().unwrap();
        history.play(legal.into_iter().find(|&legal| place(legal) == answer).unwrap());
    }
    drop(input);
    assert!(process.0.wait().unwrap().success());
    history.ending().unwrap().value.for_white(history.position().side_to_move()).for_side(bot).0
}

#[test]
fn it_finds_out_which_game_it_is_playing_even_after_an_opening_that_fits_both() {
    let sandbox = Sandbox::new();
    for opening in [None, Some("a3"), Some("b2")] {
        assert!(referee::<TicTacToe>(&sandbox, "", 3, opening) >= 0.0);
    }
    for opening in [None, Some("a9"), Some("b8")] {
        assert_eq!(referee::<UltimateTicTacToe>(&sandbox, "alphabeta,depth=4", 9, opening), 1.0);
    }
}

#[test]
fn a_net_for_one_game_does_not_fail_in_the_other() {
    let sandbox = Sandbox::new();
    sandbox.run("train ultimate-tictactoe --run run --iterations 0");
    assert!(referee::<TicTacToe>(&sandbox, "net:run", 3, Some("a3")) >= 0.0);
}

#[test]
fn a_turn_that_fits_no_game_is_an_error() {
    for (input, expected) in
        [("x\n", "turn 1: 'x' is not"), ("-1 -1\n1\n4 4\n", "fit neither game"), ("-1 -1\n9\n", "input ends")]
    {
        let output = Sandbox::new().output("codingame", input);
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(expected)
        );
    }
}
