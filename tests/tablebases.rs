//! Building endgame tables, and all that uses them.

use std::fs;

use crate::bad_input::check_refused;
use crate::sandbox::{Sandbox, number};

#[test]
fn both_searches_mate_with_king_and_rook_in_the_fewest_moves() {
    let sandbox = Sandbox::new();
    for game in ["chess", "cescacs"] {
        let report = sandbox.json(&format!("tablebase build {game} KRvK --dir tables --json"));
        let white = &report["white_to_move"];
        let black = &report["black_to_move"];
        assert_eq!([&white["win_share"], &white["draw_share"], &white["loss_share"]], [1.0, 0.0, 0.0]);
        assert!((number(&black["draw_share"]) + number(&black["loss_share"]) - 1.0).abs() < 1e-9);
        fs::write(sandbox.path("start.fen"), white["longest_mate_position"].as_str().unwrap()).unwrap();
        let players = "alphabeta,tables=tables net,tables=tables --nodes 100 --openings start.fen";
        let played = sandbox.json(&format!("eval {game} {players} --record {game}.fen --json"));
        assert_eq!([&played["wins"], &played["losses"], &played["endings"]["checkmate"]], [1, 1, 2]);
        let ends = fs::read_to_string(sandbox.path(&format!("{game}.fen"))).unwrap();
        let last_moves: Vec<_> = ends.lines().map(|end| end.rsplit(' ').next().unwrap()).collect();
        assert_eq!(last_moves, [white["longest_mate"].to_string().as_str(); 2]);
    }
}

#[test]
fn searches_see_a_table_beyond_a_capture_and_matches_can_end_at_one() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("tablebase build chess KRvK").contains("The longest mate: "));
    let position = "8/8/8/3k4/8/8/8/K1R4n~w~-~-~0~1";
    for player in ["alphabeta,nodes=2000", "hybrid,nodes=2000", "net,nodes=2000"] {
        let answer =
            sandbox.run(&format!("analyse chess {player} --lines 1 --position {position} --tables tables"));
        assert!(answer.contains("wins in 1") && answer.contains("  1. Rxh1"), "{answer}");
    }
    let commands = "setoption name TablebasePath value tables\nposition fen 8/6R1/5k2/8/8/8/8/1K6 w - - 0 1\ngo depth 1\n";
    assert!(sandbox.converse("uci chess", commands).contains("score mate 16 "));

    fs::write(sandbox.path("start.fen"), "8/6R1/5k2/8/8/8/8/1K6 w - - 0 1").unwrap();
    let report = sandbox.json("eval chess random random --openings start.fen --tables tables --json");
    assert_eq!([&report["wins"], &report["losses"], &report["endings"]["endgame table"]], [1, 1, 2]);
}

#[test]
fn self_play_games_end_where_the_tables_begin() {
    let sandbox = Sandbox::new();
    sandbox.run("tablebase build mini-hexchess KPvK");
    let settings = "--set selfplay.tables=tables --set selfplay.games_per_iteration=64 --set selfplay.simulations=2 \
        --set gate.simulations=1 --set gate.most_openings=1";
    sandbox.run(&format!("train mini-hexchess --run run --iterations 1 {settings}"));
    sandbox.run("export-games run games.pgn");
    let games = fs::read_to_string(sandbox.path("games.pgn")).unwrap();
    let ends = sandbox.run("replay mini-hexchess games.pgn");
    let men = |end: &str| end.split(' ').next().unwrap().matches(char::is_alphabetic).count();
    let cut: Vec<_> = games
        .split("[Event ")
        .skip(1)
        .zip(ends.lines())
        .filter(|game| game.0.contains("endgame table"))
        .collect();
    assert!(
        cut.len() > 5 && cut.iter().all(|(game, end)| men(end) == 3 && !game.contains("\"*\"")),
        "{ends}"
    );
    assert!(ends.lines().all(|end| men(end) >= 3));
}

#[test]
fn bad_names_folders_and_tables_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("tablebase build chess KQvK");
    fs::write(sandbox.path("tables/chess-KQvK.table"), "VIBTABLE").unwrap();
    for (arguments, status, expected) in [
        ("tablebase build connect4 KRvK", 2, "connect4 has no endgame tables"),
        ("tablebase build mini-hexchess KQvK", 2, "'Q' is no man of this game"),
        ("tablebase build cescacs KDvKR --dir new --memory 100", 1, "KDvKR needs about"),
        ("tablebase build chess KQvKR", 1, "chess-KQvK.table: it is damaged"),
        ("analyse chess --tables tables", 1, "chess-KQvK.table: it is damaged"),
        ("uci glinski net,tables=tables", 1, "tables: it holds no endgame table of glinski"),
        ("train chess --set selfplay.tables=gone", 1, "/gone: No such file"),
    ] {
        check_refused(&sandbox, arguments, status, expected);
    }
}
