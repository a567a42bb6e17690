//! The UCI protocol, its races and its notation.

use std::io::{BufRead, BufReader, Write};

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
    for player in ["random", "alphabeta", "rollouts", "net:run"] {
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
fn an_infinite_search_answers_isready_and_waits_for_stop_even_when_it_has_a_proof() {
    let sandbox = Sandbox::new();
    let mut engine = sandbox.start("uci connect4");
    let (mut input, mut output) =
        (engine.0.stdin.take().unwrap(), BufReader::new(engine.0.stdout.take().unwrap()).lines());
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
    (0..20).for_each(|_| ask("isready", "readyok"));
    ask("stop", "bestmove 1");
    ask("position startpos\ngo infinite\nisready", "readyok");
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
