//! Making, showing and playing from opening books.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::bad_input::check_refused;
use crate::sandbox::{Sandbox, number};

const GAMES: &str = "1. e4 e5 2. Nf3 Nc6 3. Bb5 1-0\n\n1. Nf3 Nc6 2. e4 e5 3. Bc4 1/2-1/2\n\n\
    1. e4 c5 0-1\n\n1. e4 e5 *\n\n1. h4 e5 0-1\n\n[FEN \"4k3/8/8/8/8/8/8/4K2R w K - 0 1\"]\n1. O-O 1-0\n";

fn with_book() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("games.pgn"), GAMES).unwrap();
    sandbox.run("book build chess games.pgn --output a.book");
    sandbox
}

fn listed(sandbox: &Sandbox, arguments: &str) -> Value {
    let report = sandbox.json(&format!("book show chess {arguments} --json"));
    report["moves"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["text"], row["games"], row["score"]]))
        .collect()
}

#[test]
fn a_book_counts_games_and_scores_and_joins_transpositions() {
    let sandbox = with_book();
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data/formats-1/chess.book");
    fs::copy(stored, sandbox.path("format-1.book")).unwrap();
    for book in ["a.book", "format-1.book"] {
        assert_eq!(listed(&sandbox, book), json!([["e4", 3, 0.5], ["Nf3", 1, 0.5], ["h4", 1, 0.0]]));
        assert_eq!(listed(&sandbox, &format!("{book} e2e4")), json!([["e5", 2, 0.0], ["c5", 1, 1.0]]));
        let joined = listed(&sandbox, &format!("{book} 1.~Nf3~Nc6 e4 e5"));
        assert_eq!(joined, json!([["Bc4", 1, 0.5], ["Bb5", 1, 1.0]]));
    }
    assert!(sandbox.run("book show chess a.book --depth 2").contains("\n  c5         1    33%   100%"));
    sandbox.run("book build chess games.pgn --output a.book --min-games 2 --plies 1");
    assert_eq!(listed(&sandbox, "a.book"), json!([["e4", 3, 0.5]]));
    assert_eq!(listed(&sandbox, "a.book e4"), json!([]));
}

#[test]
fn any_player_follows_a_book_but_not_its_losing_moves_and_then_plays_on() {
    let sandbox = with_book();
    for player in ["random,book=a.book", "net,book=a.book", "alphabeta"] {
        let option = if player == "alphabeta" { "setoption name BookFile value a.book\n" } else { "" };
        let games = "ucinewgame\nposition startpos\ngo nodes 1\n".repeat(100);
        let answer = sandbox.converse(
            &format!("uci chess {player}"),
            &format!("{option}{games}position startpos moves a2a3\ngo nodes 1\n"),
        );
        let moves: Vec<_> = answer.lines().filter_map(|line| line.strip_prefix("bestmove ")).collect();
        assert_eq!(moves[..100].iter().copied().collect::<HashSet<_>>(), ["e2e4", "g1f3"].into(), "{player}");
        assert!(moves.len() == 101 && moves[100] != "0000");
    }
}

#[test]
fn a_runs_book_gives_distinct_openings_for_matches_and_gates() {
    let sandbox = Sandbox::new();
    let train = "train connect4 --run run --iterations 1 --set selfplay.games_per_iteration=32 --set gate.simulations=4";
    sandbox.run(train);
    sandbox.run("book build connect4 run --output run.book");
    let first_moves = sandbox.json("book show connect4 run.book --json");
    assert_eq!(
        first_moves["moves"].as_array().unwrap().iter().map(|row| number(&row["games"])).sum::<f64>(),
        32.0
    );

    sandbox.run("book openings connect4 --book run.book --count 3 --plies 4 --nodes 500 --output three.pgn");
    let report = sandbox.json("eval connect4 random random --openings three.pgn --json");
    assert_eq!([&report["games"], &report["distinct_games"]], [6, 6]);
    sandbox.run(&format!("{train} --set gate.openings=three.pgn"));
    assert_eq!(sandbox.metrics("run", "gate").last().unwrap()["gate_games"], 6);

    // X has three first moves that are not mirror images, and none loses.
    sandbox.run("book openings tictactoe --count 3 --plies 1 --output first.fen");
    let kind = |cell: &str| cell.matches(['b', '2']).count();
    assert_eq!(
        sandbox.run("replay tictactoe first.fen").lines().map(kind).collect::<HashSet<_>>(),
        [0, 1, 2].into()
    );
}

#[test]
fn a_bad_book_or_source_is_named_and_no_other_file_is_replaced() {
    let sandbox = with_book();
    let bytes = fs::read(sandbox.path("a.book")).unwrap();
    fs::write(sandbox.path("cut.book"), &bytes[..bytes.len() - 1]).unwrap();
    for (arguments, status, expected) in [
        ("book show glinski a.book", 1, "a.book: it is a book of chess, not glinski"),
        ("book show chess games.pgn", 1, "games.pgn: it is not one of vibria's books"),
        ("book show chess a.book e5", 2, "e5"),
        ("eval chess random,book=cut.book random", 1, "cut.book: it is damaged"),
        ("book build chess games.pgn --output games.pgn", 1, "games.pgn: it already exists"),
        ("book build chess games.pgn gone.pgn --output a.book", 1, "gone.pgn"),
        ("book build chess games.pgn --output a.book --min-games 9", 1, "lower --min-games"),
        ("book openings chess --output games.pgn", 1, "games.pgn: it already exists"),
        ("train chess --set gate.openings=gone.pgn", 1, "/gone.pgn: No such file"),
    ] {
        check_refused(&sandbox, arguments, status, expected);
    }
}
