//! The program learns its game with nothing but the defaults.

use std::path::Path;
use std::process::Command;

fn run(arguments: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_breakthrough"));
    let output =
        command.args(arguments.split(' ')).current_dir(env!("CARGO_TARGET_TMPDIR")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_trained_net_beats_an_untrained_one_and_a_resnet_trains_too() {
    let _ = std::fs::remove_dir_all(Path::new(env!("CARGO_TARGET_TMPDIR")).join("runs"));
    let quick =
        "--threads 1 --set gate.work_share=0 --set gate.most_openings=1 --set replay.least_positions=100";
    run(&format!("train --run runs/untrained --iterations 0 {quick}"));
    run(&format!("train --run runs/trained --iterations 12 {quick}"));
    let report = run("eval breakthrough net:runs/trained,nodes=50 net:runs/untrained,nodes=50 --json");
    let wins: u32 = report.split("\"wins\":").nth(1).unwrap().split(',').next().unwrap().parse().unwrap();
    assert!(wins >= 85, "{report}");

    let resnet = "--set net.architecture=resnet --set net.blocks=1 --set selfplay.games_per_iteration=8 \
                  --set gate.simulations=4";
    assert!(run(&format!("train --run runs/resnet --iterations 1 {quick} {resnet}")).contains("8 games"));
}
