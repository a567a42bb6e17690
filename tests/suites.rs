//! `eval --suite`.

use std::fs;

use crate::sandbox::Sandbox;

const SOLVED: &str = include_str!("data/connect4.solved");

fn right_and_total(game_and_player: &str, suite: &str) -> (u64, u64) {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("suite"), suite).unwrap();
    let report = sandbox.json(&format!("eval {game_and_player} --suite suite --json"));
    (report["right"].as_u64().unwrap(), report["total"].as_u64().unwrap())
}

#[test]
fn a_table_of_solved_moves_gives_the_same_score_as_asking_through_uci() {
    let rows: Vec<_> = SOLVED.lines().filter_map(|line| line.split_once(';')).collect();
    let rows: Vec<_> = rows.into_iter().filter(|(moves, _)| !moves.starts_with('#')).collect();
    let mut script = String::new();
    for (moves, _) in &rows {
        script += &format!("ucinewgame\nposition fen {moves}\ngo nodes 1\n");
    }
    let answers = Sandbox::new().converse("uci connect4 net", &script);
    let columns = answers.lines().filter_map(|line| line.strip_prefix("bestmove "));
    let mut right = 0;
    for ((_, results), column) in rows.iter().zip(columns) {
        let results: Vec<_> = results.split_whitespace().collect();
        let best = ["W", "D", "L"].into_iter().find(|result| results.contains(result)).unwrap();
        right += u64::from(results[column[..1].parse::<usize>().unwrap() - 1] == best);
    }
    assert_eq!(right_and_total("connect4 net,nodes=1", SOLVED), (right, 1000));
}

#[test]
fn epd_has_best_moves_moves_to_avoid_and_mates() {
    let back_rank = "6k1/5ppp/8/8/8/8/8/R3K3 w - -";
    for (operations, right) in [
        ("bm Ra8#; id \"a; b\";", 1),
        ("bm Kd2 Ra7;", 0),
        ("am Ra8+;", 0),
        ("id \"x\"; am Kd2, a1a7", 1),
        ("dm 1;", 1),
    ] {
        let suite = format!("\u{feff}My tests\r\n\r\n{back_rank} {operations}\r\n");
        assert_eq!(right_and_total("chess alphabeta,depth=3", &suite), (right, 1), "{operations}");
    }
    let no_mate = "6k1/5pp1/8/8/8/8/8/R3K3 w - - dm 1;";
    assert_eq!(right_and_total("chess alphabeta,depth=3", no_mate), (0, 1));
}

#[test]
fn a_move_in_a_set_of_pons_is_right_if_it_keeps_the_result() {
    // Late positions, where the solver is quick. The table knows each move's result, and the set only the position's.
    let mut table = String::new();
    let mut set = String::new();
    for (moves, results) in SOLVED.lines().filter_map(|line| line.split_once(';')) {
        if !moves.starts_with('#') && moves.len() > 24 {
            let score =
                ["L", "D", "W"].iter().rposition(|result| results.contains(result)).unwrap() as i32 - 1;
            table += &format!("{moves};{results}\n");
            set += &format!("{} {}\n", moves.trim(), 3 * score);
        }
    }
    let (right, total) = right_and_total("connect4 random", &set);
    assert!(right > 0 && right < total);
    assert_eq!(right_and_total("connect4 random", &table), (right, total));
}

#[test]
fn a_bad_line_is_named_and_gives_no_score() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("a.epd"), "7k/8/8/8/8/8/8/R3K3 w - - bm Ra8+;\n7k/8/8/8/8/8/8/R3K3 w - - bm Qa8;")
        .unwrap();
    let output = sandbox.output("eval chess random --suite a.epd", "");
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && message.contains("line 2") && message.contains("Qa8"), "{message}");
}
