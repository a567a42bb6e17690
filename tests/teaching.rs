//! Warm starts and reanalyse.

use std::fs;

use vibria_rules::Connect4;

use crate::learning::connect4_accuracy;
use crate::resnet::TINY_RESNET;
use crate::runs::{SMALL, assert_same_net};
use crate::sandbox::{Sandbox, number};

fn column(sandbox: &Sandbox, run: &str, key: &str) -> Vec<f64> {
    sandbox.metrics(run, "iteration").iter().map(|line| number(&line[key])).collect()
}

#[test]
fn a_teacher_fades_out_and_every_checkpoint_names_it() {
    let sandbox = Sandbox::new();
    let teacher = "--teacher alphabeta,nodes=50 --set teacher.games=32 --set teacher.fade_games=64";
    sandbox.run(&format!("train connect4 --run taught --iterations 4 {SMALL} {teacher}"));
    let games = column(&sandbox, "taught", "teacher_games");
    assert!(games[0] == 32.0 && games[1] > games[2] && games[2] > 0.0 && games[3] == 0.0, "{games:?}");
    sandbox.run(&format!("train connect4 --run alone --iterations 1 {SMALL}"));
    for name in ["latest", "best"] {
        let teacher = |run| sandbox.checkpoint::<Connect4>(run, name).provenance.teacher;
        assert_eq!([teacher("taught"), teacher("alone")], [Some("alphabeta,nodes=50".into()), None]);
    }
}

#[test]
fn knowledge_passes_from_alphabeta_to_a_resnet_and_on_to_a_sparse_net() {
    let sandbox = Sandbox::new();
    let only_taught = "--threads 1 --set teacher.games=1000000 --set gate.work_share=0 --set gate.most_openings=1 \
                       --set replay.least_positions=1000 --set training.batch_size=128";
    let resnet = format!("{TINY_RESNET} --set optimiser.epsilon=1e-8");
    sandbox.run(&format!(
        "train connect4 --run resnet --iterations 8 --teacher alphabeta {only_taught} {resnet}"
    ));
    sandbox.run(&format!("train connect4 --run sparse --iterations 3 --teacher net:resnet/checkpoints/latest.safetensors {only_taught}"));
    for run in ["resnet", "sparse"] {
        assert_eq!(column(&sandbox, run, "teacher_games"), column(&sandbox, run, "new_games"));
        assert!(
            connect4_accuracy(&sandbox, &format!("{run}/checkpoints/latest.safetensors"), 1) >= 0.66,
            "{run}"
        );
    }
}

#[test]
fn a_teacher_that_has_finished_is_not_needed_again() {
    let sandbox = Sandbox::new();
    sandbox.run("train connect4 --run teacher --iterations 0");
    let settings = format!("{} {TINY_RESNET}", SMALL.replace("threads 1", "threads 2"));
    let teacher = "--teacher net:teacher --set teacher.games=16 --set teacher.fade_games=16";
    sandbox.run(&format!("train connect4 --run run --iterations 3 {settings} {teacher}"));
    assert!((16.0..32.0).contains(&column(&sandbox, "run", "teacher_games").iter().sum::<f64>()));
    fs::remove_dir_all(sandbox.path("teacher")).unwrap();
    sandbox.run("train --run run --iterations 1");
}

#[test]
fn reanalyse_takes_its_share_of_the_search_and_calls_for_steps() {
    for threads in ["threads 1", "threads 2"] {
        let sandbox = Sandbox::new();
        let settings = SMALL.replace("threads 1", threads);
        sandbox.run(&format!("train connect4 --run run --iterations 60 --set replay.reanalyse_share=0.25 --set gate.work_share=0 {settings}"));
        let [new, again] = ["simulations", "refresh_simulations"]
            .map(|key| column(&sandbox, "run", key).iter().sum::<f64>());
        assert!((again / (new + again) - 0.25).abs() < 0.05, "{again} and {new}");
        let [steps, positions] = ["steps", "positions"].map(|key| column(&sandbox, "run", key)[59]);
        assert!(steps * 64.0 > 1.2 * 2.0 * positions);
    }
}

#[test]
fn a_taught_and_reanalysed_run_resumes_to_the_same_weights() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("train connect4 --run teacher --iterations 0 {TINY_RESNET}"));
    for (name, net) in [("sparse", ""), ("resnet", TINY_RESNET)] {
        let settings = format!(
            "{SMALL} {net} --device cpu --set training.horizon=6 --set replay.reanalyse_share=0.6 \
             --teacher net:teacher --set teacher.games=32 --set teacher.fade_games=128"
        );
        sandbox.run(&format!("train connect4 --run {name}-whole --iterations 6 {settings}"));
        sandbox.run(&format!("train connect4 --run {name}-halves --iterations 3 {settings}"));
        sandbox.run(&format!("train --run {name}-halves --iterations 3 --threads 1 --device cpu"));
        assert_same_net(&sandbox, [&format!("{name}-whole"), &format!("{name}-halves")]);
    }
}
