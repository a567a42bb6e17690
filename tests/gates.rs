//! Gates in real runs, and what a run says of its strength: the closing lines, `status`, `--until` and `--dry-run`.

use std::fs;

use serde_json::Value;
use vibria_rules::Connect4;

use crate::sandbox::{Sandbox, number, wait_until};

const QUICK: &str =
    "--threads 1 --set gate.work_share=0 --set gate.most_openings=12 --set gate.simulations=8";

fn last_gate(sandbox: &Sandbox, run: &str) -> Value {
    sandbox.metrics(run, "gate").pop().unwrap()
}

#[test]
fn a_gate_with_no_time_keeps_the_best_net_and_goes_on_when_the_run_is_resumed() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!("train connect4 --run run --init net --iterations 1 {QUICK} --set training.reuse=0"));
    let best = sandbox.checkpoint::<Connect4>("run", "best").weights;

    // The rate ruins the net, and a millisecond of gate is too short to find that out.
    let ruin = "--set optimiser.learning_rate=3.6 --set training.reuse=8 --set optimiser.warmup_steps=0";
    let mut trainer = sandbox.start(&format!("train --run run --time 100h --threads 1 {ruin}"));
    wait_until(|| {
        sandbox.metrics("run", "iteration").iter().filter(|line| number(&line["steps"]) > 0.0).count() > 1
    });
    trainer.signal("INT");
    trainer.0.wait().unwrap();
    let closing = sandbox.run("train --run run --time 1ms");
    let gate = last_gate(&sandbox, "run");
    assert!(gate["waiting"] == true && gate["promoted"] == false, "{gate}");
    assert!(closing.contains("train --run run --iterations 0"), "{closing}");

    let closing = sandbox.run("train --run run --iterations 0");
    let resumed = last_gate(&sandbox, "run");
    assert!(resumed["iteration"] == gate["iteration"] && resumed["waiting"] == false, "{resumed}");
    assert!(resumed["promoted"] == false && !closing.contains("--iterations 0"), "{resumed}");
    assert!(sandbox.checkpoint::<Connect4>("run", "best").weights == best);
}

#[test]
fn with_no_learning_the_rating_stays_flat() {
    let sandbox = Sandbox::new();
    let settings =
        "--set optimiser.learning_rate=0 --set selfplay.games_per_iteration=8 --set gate.simulations=16";
    for _ in 0..6 {
        sandbox.run(&format!("train connect4 --run run --iterations 1 --threads 1 {settings}"));
    }
    let gates = sandbox.metrics("run", "gate");
    let ratings: Vec<_> = gates.iter().map(|gate| &gate["candidate"]).collect();
    let mean = ratings.iter().map(|rating| number(&rating["elo"])).sum::<f64>() / 6.0;
    assert_eq!(gates.len(), 6);
    for rating in ratings {
        let three_sigma = 1.5 * number(&rating["elo_error"]);
        assert!((number(&rating["elo"]) - mean).abs() < three_sigma, "{rating} against {mean}");
    }
    assert!(gates.iter().all(|gate| gate["verdict"] == "undecided" && gate["candidate_score"] == 0.5));
}

#[test]
fn status_tells_of_several_runs_on_one_scale_and_changes_none() {
    let sandbox = Sandbox::with_stored_files();
    let closing = sandbox.run(&format!("train connect4 --run <a> --iterations 8 {QUICK}"));
    assert!(closing.contains("the classical engine at") && closing.contains("ms a move each"), "{closing}");
    sandbox.run(&format!("train connect4 --run b --iterations 1 --seed 2 {QUICK}"));
    let [of_a, of_b] = ["<a>", "b"].map(|run| last_gate(&sandbox, run));
    assert!(of_a["rung_elos"][1] == of_b["rung_elos"][1] && number(&of_a["first"]["elo"]) > 0.0, "{of_a}");

    let before = sandbox.contents();
    let report = sandbox.json("status <a> b old/sparse --json");
    assert!(sandbox.contents() == before);
    let [a, b, old] = [0, 1, 2].map(|place| &report["runs"][place]);
    assert!(a["run"] == "<a>" && a["game"] == "connect4" && a["state"] == "stopped", "{a}");
    assert!(a["games"] == 2048 && b["games"] == 256 && number(&a["core_seconds"]) > 0.0, "{report}");
    assert!((number(&a["elo"]) - number(&of_a["best"]["elo"])).abs() < 1e-6 && number(&a["elo_error"]) > 0.0);
    assert!(number(&old["games"]) > 0.0 && old["elo"].is_number(), "{old}");
    assert!(sandbox.run("status old/sparse").contains("older ladder"));

    sandbox.run("status <a> b --svg runs.svg");
    let picture = fs::read_to_string(sandbox.path("runs.svg")).unwrap();
    assert_eq!(picture.matches("<circle").count(), 4);
    assert!(picture.contains("&lt;a&gt;") && !picture.contains("NaN"), "{picture}");

    let _trainer = sandbox.start("train --run b --time 1h --threads 1");
    sandbox.wait_for_iteration("b", 2);
    assert_eq!(sandbox.json("status b --json")["runs"][0]["state"], "training");
}

#[test]
fn a_run_ends_once_it_is_shown_to_be_strong_enough() {
    let sandbox = Sandbox::new();
    let train = "train connect4 --run run --threads 1 --iterations 400 --set gate.work_share=0.5 --set gate.simulations=16";
    let closing = sandbox.run(&format!("{train} --until 900"));
    let iterations = sandbox.metrics("run", "iteration").len();
    assert!(iterations < 400 && !closing.contains("has not reached"), "{closing}");
    assert!(number(&last_gate(&sandbox, "run")["best"]["elo"]) > 900.0);

    sandbox.run(&format!("{train} --until 600"));
    assert_eq!(sandbox.metrics("run", "iteration").len(), iterations);
    assert!(
        sandbox
            .run(&format!("train --run run --iterations 0 --until 5000 {QUICK} --set gate.simulations=16"))
            .contains("has not reached 5000")
    );
}

#[test]
fn a_dry_run_tries_every_stage_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("train connect4 --run run --iterations 1 {QUICK}"));
    let before = sandbox.contents();
    for arguments in ["connect4 --preset alphazero", "--run run", "--run new --data run", "cescacs"] {
        let output = sandbox.run(&format!("train {arguments} --dry-run --time 100h"));
        for stage in
            ["Settings:", "Net:", "Self-play: 2 games", "Learning:", "Gate:", "Saving:", "wrote nothing"]
        {
            assert!(output.contains(stage) && !output.contains("Learning: 0"), "{arguments}: {output}");
        }
        assert!(!output.contains("and is now"), "{arguments}: {output}");
    }
    for arguments in
        ["--run run --set net.position_width=16", "--run run/games", "chess --set gate.openings=gone.pgn"]
    {
        assert!(!sandbox.output(&format!("train {arguments} --dry-run"), "").status.success(), "{arguments}");
    }
    assert!(sandbox.contents() == before);
}
