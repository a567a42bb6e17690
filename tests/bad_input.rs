//! Bad input gets one message that names it, and changes nothing on disk.

use std::fs;

use crate::sandbox::Sandbox;

pub fn check_refused(sandbox: &Sandbox, arguments: &str, status: i32, expected: &str) {
    let before = sandbox.contents();
    let output = sandbox.output(arguments, "");
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{arguments}: {message}");
    assert!(
        message.starts_with("error: ") && message.matches("error:").count() == 1,
        "{arguments}: {message}"
    );
    assert!(message.contains(expected) && output.stdout.is_empty(), "{arguments}: {message}");
    assert!(sandbox.contents() == before, "{arguments} changed files");
}

#[test]
fn a_bad_command_line_is_status_2() {
    let sandbox = Sandbox::new();
    for (arguments, expected) in [
        ("train conect4", "did you mean 'connect4'?"),
        ("train --set selfplay.simulatons=8", "did you mean 'selfplay.simulations'?"),
        ("train --set training.batch_size=0", "training.batch_size cannot be 0: it must be from 1 to 65536"),
        ("train --time 30", "such as 30s"),
        ("train --threads 0", "--threads"),
        ("train --device tpu", "unknown device 'tpu'"),
        ("doctor --device cpu,", "unknown device ''"),
        ("train --teacher rollouts", "a teacher is alphabeta, net:PATH or none"),
        ("moves connect4 --position 48", "move 2, at '8', is not legal"),
        ("perft cescacs 1 --position /28:k/~w~-~-~0~1", "White has 0 kings"),
        ("eval connect4 alphabeta,dept=3 random", "did you mean 'depth'?"),
        ("eval connect4 alphabeta random --sprt 20,0", "the lower first"),
        ("eval connect4 alphabeta --sprt 0,20", "name an opponent"),
        ("eval connect4 alphabeta random --clock soon", "as in 10+0.1"),
        ("eval connect4 alphabeta --checkpoints", "needs a player with a run"),
        ("analyse connect4 rollouts --tree", "alphabeta or minimax"),
        ("analyse chess minimax,depth=5 --tree", "give a smaller depth="),
        ("train --no-selfplay", "--nats"),
        ("train --no-selfplay --nats 127.0.0.1 --teacher alphabeta", "played by the trainer alone"),
        ("worker --nats 127.0.0.1 --run a.b", "'a.b' cannot name a run"),
        ("bench --set net.move_width=5", "multiple of 16"),
    ] {
        check_refused(&sandbox, arguments, 2, expected);
    }
}

#[test]
fn a_bad_file_folder_or_device_is_named() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("typo.toml"), "[gate]\nstrikt = true\n").unwrap();
    fs::write(sandbox.path("broken.toml"), "seed = 1\n[gate\n").unwrap();
    fs::write(sandbox.path("escape.pgn"), "1. e4 \u{1b}c *").unwrap();
    fs::write(sandbox.path("other.toml"), "game = \"connect4\"\n").unwrap();
    for (arguments, expected) in [
        ("train --config typo.toml", "typo.toml: unknown setting 'gate.strikt'; did you mean 'gate.strict'?"),
        ("train --config broken.toml", "broken.toml: line 2"),
        ("train --config absent.toml", "absent.toml: No such file"),
        ("train tictactoe --config other.toml", "other.toml: these settings are for connect4, not tictactoe"),
        ("train --run .", "it holds other files and no run"),
        ("train --run typo.toml", "typo.toml: Not a directory"),
        ("train --device cuda:99", "device 'cuda:99' is not available"),
        ("bench --device cpu,cuda:99", "device 'cuda:99' is not available"),
        ("train --teacher net:absent", "/absent: No such file"),
        ("board chess --svg board.png", "vibria cannot write .png here"),
        ("eval chess random random --record games.npz", "vibria cannot write .npz here"),
        ("replay chess escape.pgn", "'\u{fffd}c' is not a legal move"),
        ("play cescacs net:absent", "cannot load the net 'absent'"),
        ("uci cescacs net:.", "it is not a run folder"),
        ("eval cescacs net:typo.toml", "not a vibria checkpoint"),
    ] {
        check_refused(&sandbox, arguments, 1, expected);
    }
}

#[test]
fn a_run_refuses_settings_and_games_that_are_not_its_own() {
    let sandbox = Sandbox::new();
    sandbox.run("train tictactoe --run run --iterations 1");
    check_refused(
        &sandbox,
        "train --run run --set net.position_width=32",
        2,
        "net.position_width is 64 in this run",
    );
    check_refused(&sandbox, "train --run run --set net.architecture=resnet", 2, "is \"nnue\" in this run");
    check_refused(
        &sandbox,
        "train --run run --teacher alphabeta",
        2,
        "teacher.player is \"none\" in this run",
    );
    check_refused(&sandbox, "train connect4 --teacher net:run", 1, "it is a net for tictactoe, not connect4");
    check_refused(&sandbox, "train --run run --seed 5", 2, "seed is 1 in this run");
    check_refused(&sandbox, "train connect4 --run run", 1, "these settings are for tictactoe, not connect4");
    check_refused(&sandbox, "play connect4 net:run", 1, "it is a net for tictactoe, not connect4");

    let config = fs::read_to_string(sandbox.path("run/config.toml")).unwrap();
    fs::write(sandbox.path("run/config.toml"), config.replace("position_width = 64", "position_width = 32"))
        .unwrap();
    check_refused(
        &sandbox,
        "train --run run",
        1,
        "run/config.toml: net.position_width is 64 in this run and cannot become 32",
    );
}

#[test]
fn a_damaged_net_and_a_run_with_no_good_checkpoint_are_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.run("train tictactoe --run run --iterations 1");
    for entry in sandbox.path("run/checkpoints").read_dir().unwrap().map(Result::unwrap) {
        let whole = fs::read(entry.path()).unwrap();
        fs::write(entry.path(), &whole[..whole.len() / 2]).unwrap();
    }
    for (file, arguments) in [
        ("run/checkpoints/latest.safetensors", "train --run run"),
        ("run/checkpoints/000001.safetensors", "eval tictactoe net:run/checkpoints/000001.safetensors"),
    ] {
        check_refused(&sandbox, arguments, 1, file);
        check_refused(&sandbox, arguments, 1, "damaged");
    }
}

#[test]
fn a_run_in_use_is_refused() {
    let sandbox = Sandbox::new();
    let _first = sandbox.start("train tictactoe --run run --time 100h --threads 1");
    sandbox.wait_for_iteration("run", 1);
    let second = sandbox.output("train --run run", "");
    assert_eq!(second.status.code(), Some(1));
    assert_eq!(
        String::from_utf8_lossy(&second.stderr),
        "error: run: this run is in use by another 'vibria train'\n"
    );
}
