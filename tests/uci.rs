//! The UCI protocol, its races and its notation.

use std::fs;
use std::io::{BufRead, BufReader, Write};

use vibria_rules::{Chess, History};

use crate::sandbox::{Sandbox, wait_until};

fn best_moves(output: &str) -> Vec<&str> {
    output.lines().filter_map(|line| line.strip_prefix("bestmove ")).collect()
}

#[test]
fn every_player_answers_every_kind_of_go_with_a_legal_move() {
    let sandbox = Sandbox::new();
    sandbox.run("train --run run --iterations 0");
    let legal = sandbox.run("moves cescacs");
    let limits = [
        "depth 2",
        "nodes 1",
        "nodes 0",
        "movetime 5",
        "wtime 300 btime 1 winc 2 binc 0",
        "wtime -5 btime 9",
    ];
    let input =
        format!("uci\nisready\nposition startpos\n{}", limits.map(|limit| format!("go {limit}\n")).concat());
    for player in [
        "random",
        "minimax",
        "alphabeta",
        "alphabeta,threads=3",
        "rollouts",
        "net:run",
        "net:run,threads=3",
        "hybrid:run",
    ] {
        let output = sandbox.converse(&format!("uci cescacs {player}"), &input);
        assert!(output.contains("uciok\nreadyok\n"));
        let answers = best_moves(&output);
        assert_eq!(answers.len(), limits.len(), "{output}");
        assert!(
            answers.iter().all(|&answer| legal.split_whitespace().any(|text| text == answer)),
            "{output}"
        );
    }
}

#[test]
fn stop_then_go_at_once_gives_one_best_move_for_each_go() {
    let output =
        Sandbox::new().converse("uci cescacs", &"go infinite\nstop\ngo depth 60\nstop\nstop\n".repeat(50));
    assert_eq!(best_moves(&output).iter().filter(|&&answer| answer != "0000").count(), 100);
}

#[test]
fn infinite_and_pondering_searches_hold_their_move_and_a_closed_input_ends_any_search() {
    let sandbox = Sandbox::new();
    let mut engine = sandbox.start("uci connect4 alphabeta");
    let mut input = engine.0.stdin.take().unwrap();
    let mut output = BufReader::new(engine.0.stdout.take().unwrap()).lines();
    let mut ask = |command: &str, answer: &str| {
        writeln!(input, "{command}").unwrap();
        let line = output
            .by_ref()
            .map(Result::unwrap)
            .find(|line| line.contains(answer) || line.starts_with("bestmove"))
            .unwrap();
        assert!(line.contains(answer), "{line}");
    };
    ask("position fen 121212\ngo infinite", "score mate 1");
    for _ in 0..20 {
        ask("isready", "readyok");
    }
    ask("stop", "bestmove 1");
    ask("position fen 121212\ngo ponder wtime 50 btime 50", "score mate 1");
    for _ in 0..20 {
        ask("isready", "readyok");
    }
    ask("ponderhit", "bestmove 1");
    ask("position fen 44\ngo ponder movetime 1", "depth 12");
    ask("ponderhit", " ponder ");
    ask("position startpos\ngo depth 100\nisready", "readyok");
    drop(input);
    wait_until(|| engine.0.try_wait().unwrap().is_some());
}

#[test]
fn castling_is_named_and_a_finished_game_gets_0000() {
    let input = "position fen /28:k/3:R2R/1:1K/ w RKR - 0 1 moves krr-hgg\ngo depth 1\n\
                 position fen /28:k/24:2K2/19:R7/ w - - 0 60\ngo depth 1\n\
                 position fen /28:k/24:2K2/19:R7/ w - - 0 60 moves p19p21\ngo depth 1\n";
    let output = Sandbox::new().converse("uci cescacs", input);
    let answers = best_moves(&output);
    assert!(answers[0].starts_with("f28") && answers[1] != "0000" && answers[2] == "0000", "{output}");
    assert!(!output.contains("error"));
}

#[test]
fn bad_commands_are_explained_and_the_engine_carries_on() {
    let input = "fly\nposition startpos moves 4 9\ngo depth 1\nposition startpos moves 1 2 1 2 1 2\ngo nodes x depth 1\n";
    let output = Sandbox::new().converse("uci connect4", input);
    for expected in ["unknown command 'fly'", "move 2: '9' is not a legal move", "nodes is 'x'"] {
        assert!(output.contains(expected), "{output}");
    }
    assert_eq!(best_moves(&output), ["0000", "1"]);
}

#[test]
fn searchmoves_and_multipv_hold_for_both_searches() {
    for player in ["alphabeta", "rollouts"] {
        let input = "setoption name MultiPV value 3\nposition fen 121212\ngo searchmoves 2 5 9 nodes 2000\n";
        let output = Sandbox::new().converse(&format!("uci connect4 {player}"), input);
        let last: Vec<_> = output.lines().rev().take(3).collect();
        assert!(last[0] == "bestmove 2" && last[2].contains(" multipv 1 "), "{output}");
        assert!(last[1].contains(" multipv 2 score mate -1 ") && last[1].contains(" pv 5"), "{output}");
        assert!(output.contains("searchmoves: '9' is not a legal move"), "{output}");
    }
}

#[test]
fn options_are_declared_and_obeyed_and_a_bad_one_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("train connect4 --run first --iterations 0");
    sandbox.run("train connect4 --run second --iterations 0 --seed 2");
    sandbox.run("export-net second my~net");
    let size = |name| fs::metadata(sandbox.path(name)).unwrap().len() as f64;
    assert!(size("my net") < 0.55 * size("second/checkpoints/best.safetensors"));
    let line = |player: &str, options: &[&str]| {
        let commands: String = options.iter().map(|option| format!("setoption name {option}\n")).collect();
        let output =
            sandbox.converse(&format!("uci connect4 {player}"), &format!("uci\n{commands}go nodes 300\n"));
        (output.rsplit(" pv ").next().unwrap().to_owned(), output)
    };
    let good = ["Hash value 4", "threads value 1", "Move Overhead value 99", "NetFile value my net"];
    let (switched, output) = line("net:first", &good);
    for name in ["Hash", "Threads", "MultiPV", "Move Overhead", "Ponder", "NetFile"] {
        assert!(
            output.contains(&format!("option name {name} type ")) && !output.contains("error"),
            "{output}"
        );
    }
    let (kept, output) = line("net:first", &["NetFile value absent", "MultiPV value 0", "Colour value red"]);
    assert_eq!(output.matches("info string error").count(), 3, "{output}");
    assert!(switched == line("net:my~net", &[]).0 && kept == line("net:first", &[]).0 && kept != switched);
}

#[test]
fn commands_are_heard_while_others_wait_for_a_search_and_unknown_words_are_skipped() {
    let waiting = "setoption name Hash value 2\nucinewgame\ngo depth 60";
    let output = Sandbox::new()
        .converse("uci chess", &format!("go depth 60\n{waiting}\njoho isready\nstop now\nquit\n"));
    assert!(best_moves(&output).len() == 2 && !output.contains("error"), "{output}");
    assert!(output.find("readyok").unwrap() < output.find("bestmove").unwrap(), "{output}");
}

/// The last line of `info` for a search, from its score on.
fn last_info(player: &str, commands: &str) -> String {
    let sandbox = Sandbox::new();
    let mut engine = sandbox.start(&format!("uci chess {player}"));
    writeln!(engine.0.stdin.as_mut().unwrap(), "{commands}").unwrap();
    let lines = BufReader::new(engine.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let line = lines.take_while(|line| !line.starts_with("bestmove")).last().unwrap();
    line.split_once(" score ").unwrap().1.into()
}

fn line_of(info: &str) -> Vec<&str> {
    info.split_once(" pv ").unwrap().1.split(' ').collect()
}

#[test]
fn go_mate_finds_one_that_pruning_hides_and_a_mate_has_its_whole_line() {
    for player in ["alphabeta", "net"] {
        let position = "r3k2r/1b3N2/1p1Pp1p1/1n3pB1/p2PqP1p/P7/Rb6/3K2Q1 b - - 5 34";
        let info = last_info(player, &format!("position fen {position}\ngo mate 2"));
        assert!(info.starts_with("mate 2 ") && line_of(&info).len() == 3, "{info}");
    }
    let info = last_info("alphabeta", "position fen 8/6k1/3K4/3Q4/8/8/8/8 w - - 0 1\ngo nodes 200000");
    let moves: usize = info.strip_prefix("mate ").unwrap().split(' ').next().unwrap().parse().unwrap();
    assert_eq!(line_of(&info).len(), 2 * moves - 1, "{info}");
}

#[test]
fn a_line_ends_at_a_third_repetition() {
    let moves = "d2g5 g8f8 g5d8 f8g7 d8g5 g7f8 g5d8 f8g7 d8g5";
    for player in ["alphabeta", "net"] {
        let info = last_info(
            player,
            &format!("position fen 6k1/5p1p/8/8/8/8/qr1Q2PP/7K w - - moves {moves}\ngo nodes 3000"),
        );
        let mut game =
            History::<Chess>::parse(&format!("6k1/5p1p/8/8/8/8/qr1Q2PP/7K w - - moves {moves}")).unwrap();
        for text in line_of(&info) {
            assert!(game.ending().is_none(), "{info}");
            game.play_text(text).unwrap();
        }
    }
}
