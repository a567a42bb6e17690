//! The `vibria-engine` program. The end-to-end tests of `vibria` cover what its commands do.

use std::process::{Command, Output};

use vibria_players::BUILT_IN_GAMES;

const PROGRAM: &str = env!("CARGO_BIN_EXE_vibria-engine");

fn run(arguments: &str) -> Output {
    let mut command = Command::new(PROGRAM);
    command.args(arguments.split(' ')).current_dir(env!("CARGO_MANIFEST_DIR")).env_clear();
    command.output().unwrap()
}

#[test]
fn it_plays_every_shipped_net() {
    for game in BUILT_IN_GAMES {
        let output = run(&format!("eval {} net,nodes=8 random --games 6 --json", game.name()));
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(report["score"].as_f64().unwrap() > 0.7, "{report}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn it_does_not_link_libtorch() {
    let libraries = String::from_utf8(Command::new("ldd").arg(PROGRAM).output().unwrap().stdout).unwrap();
    assert!(libraries.contains("libc.so") && !libraries.contains("torch"), "{libraries}");
}

#[test]
fn what_needs_libtorch_is_refused_with_the_program_that_has_it() {
    let resnet = "uci tictactoe net:../../tests/data/formats-1/resnet.safetensors";
    for (arguments, status) in [("train --time 1m", 2), ("worker --help", 2), ("doctor", 2), (resnet, 1)] {
        let output = run(arguments);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{message}");
        assert!(message.contains("needs libtorch; the vibria program"), "{message}");
    }
}
