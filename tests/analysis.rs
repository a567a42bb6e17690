//! `analyse`.

use std::fs;

use crate::sandbox::{Sandbox, number};

#[test]
fn every_searching_player_shows_its_best_lines() {
    let sandbox = Sandbox::new();
    sandbox.run("train connect4 --run run --iterations 0");
    for player in [
        "minimax,depth=3",
        "alphabeta,depth=5",
        "hybrid:run,depth=5",
        "net:run,nodes=500",
        "rollouts,nodes=500",
    ] {
        let output = sandbox.run(&format!("analyse connect4 {player} --position 4455 --lines 2"));
        assert!(output.lines().next().unwrap().ends_with("Values are for X."), "{output}");
        let rows: Vec<_> = output.lines().filter(|line| line.contains("  3. ")).collect();
        assert_eq!(rows.len(), 2, "{output}");
        assert!(["wins in 2  3. 3", "wins in 2  3. 6"].iter().any(|best| rows[0].contains(best)), "{output}");
    }
    assert!(sandbox.run("analyse tictactoe minimax,depth=9").ends_with("It played out all 255168 games.\n"));
    assert_eq!(sandbox.run("analyse connect4 --position 1212121"), "Game over (four in a line): X wins.\n");
}

#[test]
fn the_priors_sum_to_one_and_the_visits_to_the_simulations() {
    let sandbox = Sandbox::new();
    for (game, legal_moves) in [("connect4", 7), ("cescacs", 68)] {
        let table = sandbox.json(&format!("analyse {game} net,nodes=400 --json"));
        let moves = table["moves"].as_array().unwrap();
        let sum = |key: &str| moves.iter().map(|row| number(&row[key])).sum::<f64>();
        assert_eq!(moves.len(), legal_moves);
        assert!((sum("prior") - 1.0).abs() < 1e-4, "{table}");
        assert_eq!(sum("visits"), 400.0);
        assert!(moves.iter().all(|row| number(&row["value"]).abs() <= 1.0 && row["line"][0] == row["move"]));
    }
}

#[test]
fn values_are_for_the_side_to_move_in_the_table_the_picture_and_uci() {
    let sandbox = Sandbox::new();
    let position = "--position startpos~moves~f2f3~e7e5~g2g4";
    let table = sandbox.json(&format!("analyse chess net,nodes=2000 {position} --json --svg moves.svg"));
    assert_eq!(table["side_to_move"], "Black");
    assert_eq!(table["moves"][0]["move"], "d8h4");
    assert_eq!(number(&table["moves"][0]["value"]), 1.0);
    let picture = fs::read_to_string(sandbox.path("moves.svg")).unwrap();
    assert!(picture.contains("Black to move") && picture.contains(">+1.00<"), "{picture}");

    let script = "setoption name VerboseMoveStats value true\nposition startpos\ngo nodes 100\n";
    let answer = sandbox.converse("uci connect4 net", script);
    assert_eq!(answer.matches("(P: ").count(), 7, "{answer}");
    assert!(answer.contains("info string node     N:      100 (V: "), "{answer}");
}

#[test]
fn a_tree_shows_backed_up_values_and_cut_offs() {
    let draw = |player| {
        Sandbox::new().run(&format!("analyse tictactoe {player},depth=3 --tree --position a1b1a2b2c1c2"))
    };
    let pruned = draw("alphabeta");
    let whole = draw("minimax");
    assert!(pruned.contains("\nwins in 1\n├─ X a3: wins in 1 *\n"), "{pruned}");
    assert!(pruned.contains("≤") && pruned.contains("cut-off, not searched: "), "{pruned}");
    assert!(!whole.contains(['≤', '≥']) && !whole.contains("cut-off") && whole.len() > 100, "{whole}");
}

#[test]
fn an_annotated_record_names_the_blunder_and_is_still_the_same_game() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("game.pgn"), "1. e4 e5 {Open game} 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0\n").unwrap();
    let annotated = sandbox.run("analyse chess alphabeta,depth=6 --record game.pgn");
    let text = annotated.replace('\n', " ");
    assert!(
        text.contains("Nf6 { blunder (White wins in 1); best: 3... ") && text.contains("{ Open game }"),
        "{annotated}"
    );
    assert!(text.contains("White: 0 blunders") && text.contains("Black: 1 blunder,"), "{annotated}");
    fs::write(sandbox.path("annotated.pgn"), annotated).unwrap();
    assert_eq!(sandbox.run("replay chess annotated.pgn"), sandbox.run("replay chess game.pgn"));
}

#[test]
fn annotating_keeps_the_authors_tags_marks_and_variations_and_needs_no_book_move() {
    let sandbox = Sandbox::new();
    let game = "[Annotator \"Ann\"]\n1. e4 e5 2. Qh5?! (2. Nf3 {Prepared} Nc6) Qg5 $4 3. Qxg5 1-0\n";
    fs::write(sandbox.path("game.pgn"), game).unwrap();
    sandbox.run("book build chess game.pgn --output book");
    let annotated = sandbox.run("analyse chess alphabeta,depth=4,book=book --record game.pgn");
    assert!(annotated.lines().all(|line| line.len() <= 79), "{annotated}");
    let text = annotated.replace('\n', " ");
    for expected in ["[Annotator \"Ann\"]", "Qh5?! (2. Nf3 {Prepared} Nc6)", "Qg5 $4 { blunder (+"] {
        assert!(text.contains(expected), "{annotated}");
    }
}

#[test]
fn a_tree_search_gives_as_many_lines_as_are_asked_for() {
    let output = Sandbox::new().run("analyse connect4 net,nodes=20 --position 4453 --lines 9");
    assert_eq!(output.lines().filter(|line| line.contains("  3. ")).count(), 7, "{output}");
}
