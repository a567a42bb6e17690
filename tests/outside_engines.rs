//! `uci:COMMAND` players, well-behaved and not.

use std::fs;
use std::path::Path;

use crate::sandbox::{Sandbox, number, wait_until};

/// Writes an engine that runs `on_go`. It notes its own id, and that of a child that it leaves running.
fn write_engine(sandbox: &Sandbox, on_go: &str) {
    let script = format!(
        "sleep 900 >/dev/null & echo $$ $! >>ids
         while read -r command rest; do case $command in
             uci) echo option name Style type string; echo uciok ;;
             isready) echo readyok ;;
             go) {on_go} ;;
         esac; done"
    );
    fs::write(sandbox.path("engine"), script).unwrap();
}

fn assert_nothing_is_left(sandbox: &Sandbox) {
    let is_gone = |id: &str| {
        fs::read_to_string(Path::new("/proc").join(id).join("stat"))
            .ok()
            .is_none_or(|stat| stat.contains(") Z "))
    };
    wait_until(|| fs::read_to_string(sandbox.path("ids")).unwrap().split_whitespace().all(is_gone));
}

#[test]
fn vibria_through_uci_plays_as_it_does_directly() {
    let command = format!("uci:'{}'~uci~mini-hexchess", env!("CARGO_BIN_EXE_vibria"));
    let report = Sandbox::new()
        .json(&format!("eval mini-hexchess {command},hash=2 alphabeta,hash=2 --depth 3 --games 6 --json"));
    assert_eq!([&report["games"], &report["distinct_games"], &report["score"]].map(number), [6.0, 3.0, 0.5]);
}

#[test]
fn an_engine_that_fails_forfeits_with_the_reason_and_leaves_no_process() {
    for (on_go, limit, cause, reason) in [
        ("exit 3", "depth=1", "engine died", "exit status: 3"),
        ("sleep 900", "ms=1,timeout=0.2", "engine hung", "did not say 'bestmove'"),
        ("yes info string busy", "ms=1,timeout=0.2", "engine hung", "did not say 'bestmove'"),
        ("echo bestmove 9", "nodes=1", "illegal move", "it played '9'"),
        ("sleep 0.2; echo bestmove 4", "clock=0.05,timeout=200", "loss on time", "with 50.0ms left"),
    ] {
        let sandbox = Sandbox::new();
        write_engine(&sandbox, on_go);
        let report = sandbox.json(&format!(
            "eval connect4 random uci:/bin/sh~engine,{limit} --games 4 --record games.pgn --json"
        ));
        let forfeit = &report["forfeits"][0];
        assert_eq!([&report["wins"], &forfeit["games"]].map(number), [4.0; 2], "{report}");
        assert!(
            forfeit["cause"] == cause && forfeit["reason"].as_str().unwrap().contains(reason),
            "{report}"
        );
        assert!(fs::read_to_string(sandbox.path("games.pgn")).unwrap().replace('\n', " ").contains(reason));
        assert_nothing_is_left(&sandbox);
    }
}

#[test]
fn an_engine_that_cannot_start_is_an_error_before_any_game() {
    let sandbox = Sandbox::new();
    write_engine(&sandbox, ":");
    for (player, expected) in [
        ("uci:./absent", "'./absent' cannot be started"),
        ("uci:/bin/true", "before it said 'uciok'"),
        ("uci:/bin/sh~engine,option.Stile=wild", "it has no option 'Stile', only: Style"),
    ] {
        let output = sandbox.output(&format!("eval connect4 random {player}"), "");
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(expected),
            "{output:?}"
        );
    }
    assert_nothing_is_left(&sandbox);
}

#[test]
fn an_interrupted_match_reports_its_finished_games_and_ends_a_thinking_engine() {
    let sandbox = Sandbox::new();
    write_engine(
        &sandbox,
        "if [ $(wc -l <ids) -le 3 ]; then echo bestmove 9; else : >thinking; sleep 900; fi",
    );
    let mut eval = sandbox.start("eval connect4 random uci:/bin/sh~engine,ms=900000 --threads 1 --json");
    wait_until(|| sandbox.path("thinking").exists());
    eval.signal("INT");
    let report: serde_json::Value = serde_json::from_reader(eval.0.stdout.take().unwrap()).unwrap();
    assert!(report["games"] == 2 && report["interrupted"] == true, "{report}");
    assert_eq!(eval.0.wait().unwrap().code(), Some(1));
    assert_nothing_is_left(&sandbox);
}

#[test]
fn a_loss_on_time_to_a_bare_king_is_a_draw() {
    let sandbox = Sandbox::new();
    write_engine(&sandbox, "sleep 0.2; echo bestmove a1a2");
    fs::write(sandbox.path("ending.epd"), "8/8/8/8/4k3/8/8/R3K3 w - - 0 1").unwrap();
    let players = "uci:/bin/sh~engine,clock=0.05,timeout=200 random";
    let report =
        sandbox.json(&format!("eval chess {players} --openings ending.epd --record games.pgn --json"));
    assert_eq!([&report["draws"], &report["endings"]["loss on time"]].map(number), [1.0, 1.0], "{report}");
    let games = fs::read_to_string(sandbox.path("games.pgn")).unwrap();
    assert!(games.contains("[Result \"1/2-1/2\"]\n[Termination \"time forfeit\"]"), "{games}");
}
