//! A player's text form.

use std::time::Duration;

use vibria_players::{Clock, PlayerKind, PlayerSpec, built_in_game};

#[test]
fn a_kind_and_its_settings_are_read() {
    let spec: PlayerSpec = "net:runs/a,nodes=400, ms=20,threads=1".parse().unwrap();
    assert_eq!(spec.kind, PlayerKind::Net(Some("runs/a".into())));
    assert_eq!(
        (spec.limits.depth, spec.limits.nodes, spec.limits.time),
        (None, Some(400), Some(Duration::from_millis(20)))
    );
    assert_eq!(built_in_game("Connect4").map(|game| game.name()), Ok("connect4"));
}

#[test]
fn a_mistake_is_named() {
    for (text, expected) in [
        ("alfabeta", "did you mean 'alphabeta'?"),
        ("alphabeta,dept=3", "did you mean 'depth'?"),
        ("alphabeta,temperature=1", "unknown player setting 'temperature'"),
        ("alphabeta,depth=0", "depth is '0' and must be a number from 1 to 100"),
        ("rollouts,exploration=NaN", "exploration is 'NaN'"),
        ("rollouts,nodes", "nodes is ''"),
        ("uci", "uci needs a command"),
        ("uci:'engine", "unclosed quote"),
        ("alphabeta,null-move=maybe", "must be on or off"),
        ("alphabeta,nul-move=off", "did you mean 'null-move'?"),
        ("alphabeta,clock=soon", "seconds"),
        ("rollouts,threads=2", "uses 1 thread"),
    ] {
        let message = text.parse::<PlayerSpec>().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn an_outside_engines_command_may_quote_spaces_and_commas() {
    let spec: PlayerSpec =
        "uci:'my engine' \"net,nodes=9\",option.Skill Level=3,clock=1+0.01".parse().unwrap();
    let PlayerKind::Uci(engine) = spec.kind else { panic!("{spec}") };
    assert_eq!(engine.command, ["my engine", "net,nodes=9"]);
    assert_eq!(engine.options, [("Skill Level".into(), "3".into())]);
    assert_eq!(spec.limits.clock, Some(Clock::new(Duration::from_secs(1), Duration::from_millis(10))));
}
