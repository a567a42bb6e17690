//! The path that a GPU takes, on the CPU.

use std::fs;
use std::process::Command;

use vibria_rules::Connect4;

use crate::learning::connect4_accuracy;
use crate::runs::{SMALL, assert_same_net, check_divergence};
use crate::sandbox::{Sandbox, number, wait_until};

pub const TINY_RESNET: &str = "--set net.architecture=resnet --set net.blocks=2 --set net.channels=16 \
                               --set batching.batch_size=8 --set selfplay.simulations=8";

#[test]
fn a_connect4_resnet_learns_to_pick_solved_moves() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("resnet.toml"), include_str!("../configs/connect4-resnet.toml")).unwrap();
    let settings = "--config resnet.toml --set net.blocks=2 --set net.channels=16 --set gate.work_share=0";
    sandbox.run(&format!("train --run untrained --iterations 0 {settings}"));
    sandbox.run(&format!("train --run trained --iterations 12 --threads 1 {settings}"));
    assert!(connect4_accuracy(&sandbox, "untrained", 1) < 0.55);
    assert!(connect4_accuracy(&sandbox, "trained", 1) >= 0.66);
    assert!(connect4_accuracy(&sandbox, "trained", 100) >= 0.8);
    assert!(number(&sandbox.metrics("trained", "iteration")[11]["live_units"]) >= 0.75);
}

#[test]
fn two_and_two_iterations_of_a_resnet_equal_four() {
    let sandbox = Sandbox::new();
    let settings = format!("{SMALL} {TINY_RESNET} --device cpu --set training.horizon=4");
    sandbox.run(&format!("train connect4 --run whole --iterations 4 {settings}"));
    sandbox.run(&format!("train connect4 --run halves --iterations 2 {settings}"));
    sandbox.run("train --run halves --iterations 2 --threads 1 --device cpu");
    assert_same_net(&sandbox, ["whole", "halves"]);
}

#[test]
fn a_run_moves_between_devices_and_precisions_and_reports_its_batches() {
    let sandbox = Sandbox::new();
    let settings = format!("{} {TINY_RESNET}", SMALL.replace("threads 1", "threads 3"));
    let output = sandbox.output(
        &format!(
            "train connect4 --run run --iterations 3 --device cpu,cpu --set net.precision=bf16 {settings}"
        ),
        "",
    );
    let progress = String::from_utf8(output.stderr).unwrap();
    for expected in [
        "2×16 resnet",
        "Settings: configs/connect4.toml, because",
        "Device: cpu,cpu",
        "mean batch",
        "bottleneck",
    ] {
        assert!(progress.contains(expected), "{progress}");
    }
    sandbox.run("train --run run --iterations 1 --device cpu --set net.precision=f32");

    let lines = sandbox.metrics("run", "iteration");
    assert!(lines.iter().map(|line| number(&line["games"])).eq([32.0, 64.0, 96.0, 128.0]));
    assert!(number(&lines[0]["mean_batch_size"]) > 4.0 && number(&lines[0]["evaluations_per_s"]) > 0.0);
    assert!(number(&lines[3]["moves_left_loss"]) > 0.0 && lines[3]["bottleneck"].is_string());
    assert!(
        sandbox.run("eval connect4 net:run,nodes=50,batch=4,device=cpu random --games 10").contains("score")
    );
    assert!(
        sandbox.converse("play connect4 net:run,ms=50 --position 121212 --side o", "").contains("X wins.")
    );
}

#[test]
fn the_gpu_preset_learns_from_cescacs_games_and_its_net_speaks_uci() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("gpu.toml"), include_str!("../configs/cescacs-gpu.toml")).unwrap();
    sandbox.run(
        "train --config gpu.toml --run run --iterations 2 --device cpu --set selfplay.games_per_iteration=2 \
         --set selfplay.most_plies=4 --set selfplay.simulations=2 --set replay.least_positions=1 \
         --set training.batch_size=8 --set gate.most_openings=1 --set gate.simulations=1",
    );
    assert!(number(&sandbox.metrics("run", "iteration")[1]["steps"]) > 0.0);
    let answers = sandbox.converse("uci cescacs net:run", "go nodes 40\ngo infinite\nstop\n");
    assert!(answers.contains(" nodes 40 ") && answers.matches("bestmove").count() == 2, "{answers}");
    assert!(!answers.contains("0000\n"), "{answers}");
}

#[test]
fn a_signal_with_games_in_flight_saves_and_no_game_is_played_twice() {
    let sandbox = Sandbox::new();
    let settings = format!("{} {TINY_RESNET}", SMALL.replace("threads 1", "threads 2"));
    let mut process = sandbox.start(&format!("train connect4 --run run --time 100h {settings}"));
    sandbox.wait_for_iteration("run", 3);
    assert!(Command::new("sh").args(["-c", &format!("kill {}", process.0.id())]).status().unwrap().success());
    wait_until(|| process.0.try_wait().unwrap().is_some());
    assert!(process.0.wait().unwrap().success());

    let counters = || {
        let state = sandbox.checkpoint::<Connect4>("run", "latest").run_state.unwrap();
        let state: serde_json::Value = serde_json::from_str(&state).unwrap();
        ["games", "next_game_id"].map(|key| number(&state["counters"][key]))
    };
    let [games, next_id] = counters();
    assert!(games >= 96.0 && next_id >= games);
    sandbox.run("train --run run --iterations 1");
    assert_eq!(counters(), [games + 32.0, next_id + 32.0]);
}

#[test]
fn a_diverging_resnet_stops_the_run_and_leaves_the_last_good_checkpoint() {
    check_divergence(&Sandbox::new(), TINY_RESNET);
}

#[cfg(target_os = "linux")]
#[test]
fn a_batch_too_large_for_the_memory_is_refused_by_name_and_a_smaller_one_trains() {
    let sandbox = Sandbox::new();
    // One layer of this batch takes 11 GB, and the process may have 8.
    let train = "train connect4 --run run --iterations 1 --threads 1 --device cpu --set net.architecture=resnet \
                 --set net.blocks=1 --set net.channels=1024 --set net.precision=f32 --set replay.least_positions=1 \
                 --set selfplay.games_per_iteration=1 --set selfplay.simulations=1 --set gate.simulations=1 \
                 --set gate.most_openings=1";
    let script = format!("ulimit -v 8000000; exec \"$0\" {train} --set training.batch_size=65536");
    let mut command = Command::new("sh");
    let output = command
        .args(["-c", &script, env!("CARGO_BIN_EXE_vibria")])
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    let expected = "MB are at hand; lower training.batch_size\n";
    assert!(output.status.code() == Some(1) && message.ends_with(expected), "{message}");

    assert!(!sandbox.path("run").exists());
    sandbox.run(&format!("{train} --set training.batch_size=4"));
    assert!(sandbox.checkpoint::<Connect4>("run", "latest").provenance.steps > 0);
}

#[test]
fn bench_sets_self_play_beside_the_bare_net_and_a_mock_gpu_gets_full_batches() {
    let sandbox = Sandbox::new();
    let report = sandbox.json(&format!("bench connect4 --time 300ms --device cpu --json {TINY_RESNET}"));
    for rate in ["forward_evaluations", "selfplay_evaluations", "training_samples"] {
        assert!(number(&report[format!("{rate}_per_s")]) > 0.0, "{report}");
    }
    let report = sandbox.json("bench --mock-gpu --threads 1 --time 300ms --json");
    assert!(
        number(&report["batch_size"]) >= 256.0
            && number(&report["mean_batch_size"]) == number(&report["batch_size"]),
        "{report}"
    );
}

#[test]
fn doctor_describes_the_machine_checks_the_device_and_suggests_settings() {
    let report = Sandbox::new().run("doctor --device cpu");
    for expected in
        ["built for 2.11.0", "cores, with", "NVIDIA driver", "usable GPUs", "--set batching.batch_size="]
    {
        assert!(report.contains(expected), "{report}");
    }
    assert_eq!(report.matches(" ok ").count(), 12, "{report}");
}

#[test]
fn a_batched_search_keeps_to_searchmoves_and_lists_each_move_once() {
    for preset in ["resnet", "muzero"] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("train connect4 --run run --preset {preset} --iterations 0"));
        for column in [1, 7] {
            let answer =
                sandbox.converse("uci connect4 net:run", &format!("go nodes 20 searchmoves {column}\n"));
            assert!(answer.contains(&format!("bestmove {column}")), "{answer}");
        }
        let table = sandbox.json("analyse connect4 net:run,nodes=1 --json");
        let mut moves: Vec<_> =
            table["moves"].as_array().unwrap().iter().map(|row| row["move"].as_str().unwrap()).collect();
        moves.sort_unstable();
        assert_eq!(moves, ["1", "2", "3", "4", "5", "6", "7"]);
    }
}
