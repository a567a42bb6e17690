//! A player's text form.

use std::time::Duration;

use vibria_players::{GameName, PlayerKind, PlayerSpec};

#[test]
fn a_kind_and_its_settings_are_read() {
    let spec: PlayerSpec = "net:runs/a,nodes=400, ms=20,threads=1".parse().unwrap();
    assert_eq!(spec.kind, PlayerKind::Net("runs/a".into()));
    assert_eq!(
        (spec.limits.depth, spec.limits.nodes, spec.limits.time),
        (None, Some(400), Some(Duration::from_millis(20)))
    );
    assert_eq!("Connect4".parse(), Ok(GameName::Connect4));
}

#[test]
fn a_mistake_is_named() {
    for (text, expected) in [
        ("alfabeta", "did you mean 'alphabeta'?"),
        ("alphabeta,dept=3", "did you mean 'depth'?"),
        ("alphabeta,temperature=1", "unknown player setting 'temperature'"),
        ("alphabeta,depth=0", "depth is '0' and must be a number from 1 to 64"),
        ("rollouts,exploration=NaN", "exploration is 'NaN'"),
        ("rollouts,nodes", "nodes is ''"),
        ("net", "net needs a run folder"),
    ] {
        let message = text.parse::<PlayerSpec>().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
