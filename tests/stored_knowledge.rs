//! Starting from a stored net with `--init`, and learning from stored games with `--data`.

use std::fs;

use vibria_rules::Connect4;

use crate::bad_input::check_refused;
use crate::learning::connect4_accuracy;
use crate::resnet::TINY_RESNET;
use crate::runs::SMALL;
use crate::sandbox::{Sandbox, number};

const NO_GATE: &str = "--threads 1 --set gate.work_share=0 --set gate.most_openings=1";

#[test]
fn a_run_that_starts_from_the_shipped_net_plays_as_it_does_and_trains_on() {
    let sandbox = Sandbox::new();
    sandbox.run("train connect4 --run run --init net --iterations 0");
    let answer = |net: &str| {
        let output = sandbox.converse(&format!("uci connect4 {net}"), "position fen 4453\ngo nodes 300\n");
        let words = output.split_whitespace().skip_while(|&word| word != "pv");
        words.collect::<Vec<_>>().join(" ")
    };
    assert!(answer("net").contains("bestmove"));
    assert_eq!(answer("net:run"), answer("net"));

    sandbox.run("train connect4 --run run --init net --iterations 2 --threads 1");
    assert_eq!(sandbox.checkpoint::<Connect4>("run", "latest").provenance.learned_from, ["net"]);
    assert!(connect4_accuracy(&sandbox, "run", 1) > 0.75);
}

#[test]
fn nets_of_other_sizes_and_architectures_learn_from_a_run_s_games_alone() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("train connect4 --run source --iterations 24 {NO_GATE}"));
    let resnet = format!("{TINY_RESNET} --set optimiser.epsilon=1e-8 --set training.batch_size=128");
    for (run, net, iterations) in [
        ("wide", "--epochs 2 --set net.position_width=256", 48),
        ("resnet", &format!("--iterations 6 {resnet}"), 6),
    ] {
        sandbox.run(&format!("train --run {run} --data source --no-selfplay {net} {NO_GATE}"));
        let lines = sandbox.metrics(run, "iteration");
        assert_eq!(lines.len(), iterations);
        assert!(lines.iter().all(|line| line["data_games"] == line["new_games"]));
        let accuracy = connect4_accuracy(&sandbox, &format!("{run}/checkpoints/latest.safetensors"), 1);
        assert!(accuracy >= 0.66, "{run}: {accuracy}");
    }
}

#[test]
fn self_play_follows_the_data_however_often_the_run_is_resumed() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("train connect4 --run source --iterations 4 --seed 7 {SMALL}"));
    let settings = format!("--data source --set training.horizon=6 {SMALL}");
    for iterations in [3, 2, 1] {
        sandbox.run(&format!("train --run parts --iterations {iterations} {settings}"));
    }
    let lines = sandbox.metrics("parts", "iteration");
    let from_data: Vec<_> = lines.iter().map(|line| line["data_games"].as_u64().unwrap_or(0)).collect();
    assert_eq!(from_data, [32, 32, 32, 32, 0, 0]);
}

#[test]
fn a_net_learns_the_moves_of_records() {
    let sandbox = Sandbox::new();
    sandbox.run("eval connect4 alphabeta,nodes=300 alphabeta,nodes=200 --games 600 --record games.pgn");
    sandbox.run(&format!(
        "train connect4 --run run --data games.pgn --no-selfplay --epochs 8 {NO_GATE} --set replay.least_positions=1000 \
         --set training.batch_size=128"
    ));
    assert!(number(&sandbox.metrics("run", "iteration").pop().unwrap()["games"]) == 8.0 * 600.0);
    assert!(connect4_accuracy(&sandbox, "run/checkpoints/latest.safetensors", 1) >= 0.6);
}

#[test]
fn a_source_that_does_not_fit_is_refused_before_anything_is_written() {
    let sandbox = Sandbox::with_stored_files();
    fs::write(sandbox.path("unfinished.pgn"), "1. 4 4 *\n").unwrap();
    sandbox.run("train connect4 --run plain --iterations 0");
    for (arguments, status, expected) in [
        ("connect4 --init net:old/sparse", 1, "tictactoe"),
        ("connect4 --init alphabeta", 2, "expected net for the shipped net"),
        ("connect4 --init net --set net.position_width=256", 2, "--data teaches a net of another size"),
        ("--run plain --init net", 2, "did not start from net"),
        ("connect4 --data old/sparse", 1, "it is a run of tictactoe, not connect4"),
        ("connect4 --data plain", 1, "no stored games yet"),
        ("connect4 --data missing.pgn", 1, "missing.pgn"),
        ("connect4 --data unfinished.pgn", 1, "none of its games has moves and a result"),
        ("connect4 --no-selfplay", 2, "--data"),
    ] {
        check_refused(&sandbox, &format!("train {arguments}"), status, expected);
    }
}
