//! Studying a game: other starts, varied play, results by colour, and `stats`.

use std::fs;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use vibria_players::built_in_game;

use crate::sandbox::{Sandbox, number};

const QUEEN_ODDS: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNB1KBNR~w~KQkq~-~0~1";

#[test]
fn moves_may_follow_a_position_in_every_game() {
    let sandbox = Sandbox::new();
    for name in [
        "cescacs",
        "grand-cescacs",
        "glinski",
        "mccooey",
        "mini-hexchess",
        "chess",
        "ultimate-tictactoe",
        "connect4",
        "tictactoe",
    ] {
        let mut history = built_in_game(name).unwrap().rules().start();
        let first = history.legal_moves()[0];
        history.play(first);
        let position = history.to_string().replace(' ', "~");
        let moves_after = |text: &str| sandbox.run(&format!("moves {name} --position {text}"));
        assert_eq!(moves_after(&format!("{position}~moves")), moves_after(&position));

        let reply = history.legal_moves()[1];
        let typed = format!("{position}~moves~{}", history.move_text(reply));
        history.play(reply);
        let table = sandbox.json(&format!("analyse {name} net,nodes=1 --json --position {typed}"));
        assert_eq!(table["position"], history.to_string());
    }
}

#[test]
fn varied_players_give_whites_score_at_odds_from_games_that_all_differ() {
    let sandbox = Sandbox::new();
    let player = "alphabeta,nodes=300,variety=0.03";
    let command = format!("eval chess {player} {player} --position {QUEEN_ODDS} --plies 0 --games 40 --json");
    let report = sandbox.json(&format!("{command} --record odds.pgn"));
    assert_eq!(report["distinct_games"], 40);
    assert!(number(&report["white_score"]) + number(&report["white_score_error"]) < 0.4, "{report}");
    assert_eq!(sandbox.json(&command)["endings"], report["endings"]);

    let stats = sandbox.json("stats chess odds.pgn --json --svg odds.svg");
    assert_eq!((&stats["games"], &stats["distinct_games"]), (&40.into(), &40.into()));
    assert!((number(&stats["white_score"]) - number(&report["white_score"])).abs() < 1e-9);
    assert!(fs::read_to_string(sandbox.path("odds.svg")).unwrap().contains("queen"));
}

#[test]
fn a_run_keeps_its_position_and_its_metrics_agree_with_stats() {
    let sandbox = Sandbox::new();
    sandbox.run("train connect4 --run run --position 4455 --iterations 1 --threads 1");
    let stats = sandbox.json("stats connect4 run --json");
    let metrics = &sandbox.metrics("run", "iteration")[0];
    for key in ["games", "white_score", "draw_share"] {
        assert!((number(&stats[key]) - number(&metrics[key])).abs() < 1e-6, "{key}: {stats} {metrics}");
    }
    // Games that repeat widen the error of `stats`.
    let error = number(&metrics["white_score_error"]);
    assert!(error > 0.0 && error < number(&stats["white_score_error"]));

    sandbox.run("train --run run --iterations 1 --threads 1");
    let first_moves = &sandbox.json("stats connect4 run --json")["first_moves"];
    assert_eq!(first_moves.as_array().unwrap().len(), 1, "{first_moves}");
    for refused in ["--run run --position 11", "connect4 --run over --position 1212121"] {
        let output = sandbox.output(&format!("train {refused} --iterations 1"), "");
        assert!(!output.status.success() && String::from_utf8(output.stderr).unwrap().contains("position"));
    }
}

#[test]
fn openings_are_made_from_a_given_position() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("book openings chess --position {QUEEN_ODDS} --count 4 --output openings.pgn"));
    sandbox.run("eval chess random random --openings openings.pgn --games 8 --record games.pgn");
    let games = fs::read_to_string(sandbox.path("games.pgn")).unwrap();
    assert_eq!(games.matches(&QUEEN_ODDS.replace('~', " ")).count(), 8, "{games}");
}

/// Each side has a random army, and the result is drawn by lot with the chances that `values` give.
fn games_with_known_values(values: &[(char, f64)], games: usize) -> String {
    const LOG_ODDS_PER_PAWN: f64 = 0.3;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut text = String::new();
    for _ in 0..games {
        let mut lead = 0.0;
        let mut ranks = Vec::new();
        for sign in [1.0, -1.0] {
            // The kings stand apart on the a-file, where nothing attacks them.
            let mut rank = vec!['1'; 5];
            for (square, &(letter, value)) in rank.iter_mut().zip(values) {
                if random.random_bool(0.5) {
                    *square = if sign > 0.0 { letter } else { letter.to_ascii_lowercase() };
                    lead += sign * value;
                }
            }
            rank.shuffle(&mut random);
            let mut squares = format!("111{}", String::from_iter(rank));
            for empty in (2..=8).rev() {
                squares = squares.replace(&"1".repeat(empty), &empty.to_string());
            }
            ranks.push(squares);
        }
        let wins = random.random_bool(1.0 / (1.0 + (-LOG_ODDS_PER_PAWN * lead).exp()));
        let result = if wins { "1-0" } else { "0-1" };
        let position = format!("kb6/pp6/{}/8/8/{}/PP6/KB6 w - - 0 1", ranks[1], ranks[0]);
        text += &format!("[FEN \"{position}\"]\n[Result \"{result}\"]\n\n1. a3 a6 {result}\n\n");
    }
    text
}

#[test]
fn stats_recovers_known_piece_values_within_its_errors() {
    let values = [('P', 1.0), ('N', 2.0), ('B', 4.0), ('R', 3.0), ('Q', 7.0)];
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("games.pgn"), games_with_known_values(&values, 30_000)).unwrap();
    let stats = sandbox.json("stats chess games.pgn --json");
    assert_eq!(stats["games"], 30_000);
    for (letter, value) in values {
        let fitted = &stats["piece_values"][letter.to_string()];
        let error = number(&fitted["error"]);
        assert!((number(&fitted["value"]) - value).abs() <= error && error < 0.2 * value, "{fitted}");
    }
}
