//! A run's folder, and stopping and resuming it.

use std::fs;
use std::io::Read;

use vibria_rules::{Connect4, TicTacToe};
use vibria_storage::run::Shard;

use crate::sandbox::{Sandbox, number, wait_until};

pub const SMALL: &str = "--threads 1 --set selfplay.games_per_iteration=32 --set replay.least_positions=600 \
                     --set training.batch_size=64 --set gate.most_openings=2 --set gate.simulations=4";

pub fn assert_same_net(sandbox: &Sandbox, runs: [&str; 2]) {
    let [first, second] = runs.map(|run| sandbox.checkpoint::<Connect4>(run, "latest"));
    assert!(first.provenance.steps > 0 && first.provenance.steps == second.provenance.steps);
    assert!(first.weights == second.weights && first.optimiser == second.optimiser);
}

#[test]
fn a_run_has_the_documented_files_and_says_what_to_do_next() {
    let sandbox = Sandbox::new();
    let output = sandbox.output("train tictactoe --run my~run --iterations 3 --threads 2 --device cpu", "");
    let [results, progress] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(
        results.contains("play tictactoe 'net:my run'") && results.contains("eval tictactoe 'net:my run'"),
        "{results}"
    );
    assert!(
        progress.contains("Device: cpu") && progress.contains(" gate ") && !progress.contains('\x1b'),
        "{progress}"
    );

    assert!(fs::read_to_string(sandbox.path("my run/config.toml")).unwrap().contains("horizon = 3"));
    assert_eq!(sandbox.path("my run/games").read_dir().unwrap().count(), 3);
    let events = sandbox.path("my run/tensorboard").read_dir().unwrap().next().unwrap().unwrap().path();
    assert!(String::from_utf8_lossy(&fs::read(events).unwrap()).contains("gate/best_elo"));
    let games: Vec<_> =
        sandbox.metrics("my run", "iteration").iter().map(|line| number(&line["games"])).collect();
    assert_eq!(games, [256.0, 512.0, 768.0]);
    assert_eq!(sandbox.metrics("my run", "gate").pop().unwrap()["iteration"], 3);
    assert_eq!(sandbox.checkpoint::<TicTacToe>("my run", "000003").provenance.games, 768);
}

#[test]
fn two_and_two_iterations_equal_four() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("train connect4 --run whole --iterations 4 {SMALL}"));
    sandbox.run(&format!("train connect4 --run halves --iterations 2 --set training.horizon=4 {SMALL}"));
    sandbox.run("train --run halves --iterations 2 --threads 1");
    assert_same_net(&sandbox, ["whole", "halves"]);

    sandbox.run(&format!("train connect4 --run other --iterations 4 --seed 2 {SMALL}"));
    assert!(
        sandbox.checkpoint::<Connect4>("other", "latest").weights
            != sandbox.checkpoint::<Connect4>("whole", "latest").weights
    );
}

#[test]
fn old_games_lose_only_their_policies_unless_they_may_be_deleted_and_resuming_needs_neither() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("train connect4 --run whole --iterations 12 {SMALL}"));
    for (run, deletes_games) in [("thinned", false), ("pruned", true)] {
        let pruning = format!("--set replay.kept_megabytes=0 --set replay.deletes_games={deletes_games}");
        sandbox.run(&format!(
            "train connect4 --run {run} --iterations 10 --set training.horizon=12 {pruning} {SMALL}"
        ));
        sandbox.run(&format!("train --run {run} --iterations 2 --threads 1"));
        assert_same_net(&sandbox, ["whole", run]);
    }
    assert!(!sandbox.path("pruned/games/000005.games").exists());

    let old_games =
        |run: &str| Shard::read(&sandbox.path(run).join("games/000005.games"), "connect4").unwrap().games;
    let mut expected = old_games("whole");
    for turn in expected.iter_mut().flat_map(|game| &mut game.turns) {
        assert!(!turn.policy.is_empty());
        turn.policy.clear();
    }
    assert!(old_games("thinned") == expected);
    sandbox.run(&format!("train --run student --data thinned --no-selfplay --epochs 1 {SMALL}"));
    assert!(sandbox.checkpoint::<Connect4>("student", "latest").provenance.steps > 0);
}

#[test]
fn a_signal_saves_and_exits_in_any_stage() {
    for (signal, endless_stage) in [
        ("INT", "selfplay.simulations=8"),
        ("TERM", "selfplay.simulations=1000000"),
        ("INT", "training.reuse=1000"),
        ("TERM", "gate.simulations=1000000"),
    ] {
        let sandbox = Sandbox::new();
        let settings =
            "--set selfplay.games_per_iteration=8 --set replay.least_positions=1 --set training.horizon=10";
        let mut process = sandbox
            .start(&format!("train --run run --time 100h --threads 2 {settings} --set {endless_stage}"));
        let first_file = if endless_stage == "selfplay.simulations=1000000" {
            "run/tensorboard"
        } else {
            "run/games/000001.games"
        };
        wait_until(|| sandbox.path(first_file).exists());
        if endless_stage.starts_with("gate") {
            sandbox.wait_for_iteration("run", 2);
        }
        process.signal(signal);
        wait_until(|| process.0.try_wait().unwrap().is_some());

        let mut results = String::new();
        process.0.stdout.take().unwrap().read_to_string(&mut results).unwrap();
        assert!(process.0.wait().unwrap().success() && results.contains("Play it"), "{endless_stage}");
        let games = sandbox.metrics("run", "iteration").last().map_or(0.0, |line| number(&line["games"]));
        assert_eq!(
            sandbox.checkpoint::<vibria_rules::Cescacs>("run", "latest").provenance.games as f64,
            games
        );
    }
}

pub fn check_divergence(sandbox: &Sandbox, net_settings: &str) {
    sandbox.run(&format!("train connect4 --run run --iterations 2 {SMALL} {net_settings}"));
    let good = ["latest", "best"].map(|name| sandbox.checkpoint::<Connect4>("run", name));
    let output = sandbox.output("train --run run --iterations 5 --set optimiser.learning_rate=1e9", "");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("error: training diverged"));
    assert!(good == ["latest", "best"].map(|name| sandbox.checkpoint::<Connect4>("run", name)));
}

#[test]
fn divergence_stops_the_run_and_leaves_the_last_good_checkpoint() {
    let sandbox = Sandbox::new();
    check_divergence(&sandbox, "");
    sandbox.run("train --run run --iterations 1 --set optimiser.learning_rate=0.001");
}

#[test]
fn reuse_follows_its_setting_however_slow_self_play_is() {
    for simulations in [2, 200] {
        let sandbox = Sandbox::new();
        let settings = format!(
            "--set training.reuse=3 --set selfplay.simulations={simulations} --set replay.least_positions=1"
        );
        sandbox.run(&format!(
            "train connect4 --run run --iterations 4 {} {settings}",
            SMALL.replace("threads 1", "threads 3")
        ));
        let last = sandbox.metrics("run", "iteration").pop().unwrap();
        assert_eq!(number(&last["steps"]), (3.0 * number(&last["positions"]) / 64.0).floor());
        assert!(number(&last["held_out_value_loss"]) > 0.0);
    }
}

#[test]
fn one_game_an_iteration_with_a_large_batch_and_many_threads_finishes() {
    let sandbox = Sandbox::new();
    let settings = "--set selfplay.games_per_iteration=1 --set training.batch_size=4096 --set replay.least_positions=1 --set training.reuse=1000";
    sandbox.run(&format!("train tictactoe --run run --iterations 3 --threads 8 {settings}"));
    assert!(sandbox.checkpoint::<TicTacToe>("run", "latest").provenance.steps > 0);
}

#[test]
fn self_play_can_be_held_to_the_best_net() {
    let sandbox = Sandbox::new();
    for (run, settings) in
        [("best", "selfplay.weights=best"), ("frozen", "optimiser.learning_rate=0"), ("newest", "seed=1")]
    {
        sandbox.run(&format!(
            "train connect4 --run {run} --iterations 3 {SMALL} --set gate.work_share=0 --set {settings}"
        ));
    }
    let [best, frozen, newest] = ["best", "frozen", "newest"]
        .map(|run| fs::read(sandbox.path(run).join("games/000003.games")).unwrap());
    assert!(best == frozen && best != newest);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_levels_off_and_libtorch_is_fully_linked() {
    let sandbox = Sandbox::new();
    let settings =
        "--set replay.most_positions=5000 --set gate.most_openings=2 --set selfplay.games_per_iteration=64";
    let process = sandbox.start(&format!("train connect4 --run run --time 100h --threads 2 {settings}"));
    let about_process = |file: &str| fs::read_to_string(format!("/proc/{}/{file}", process.0.id())).unwrap();
    let [early, late] = [60, 240].map(|iteration| {
        sandbox.wait_for_iteration("run", iteration);
        let status = about_process("status");
        status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1).unwrap().parse::<f64>().unwrap()
    });
    assert!(late < 1.15 * early, "{early} kB grew to {late} kB");
    // This library is what loads CUDA, and the linker drops it unless told not to.
    assert!(about_process("maps").contains("/libtorch.so"));
}
