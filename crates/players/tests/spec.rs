//! A player's text form.

use std::time::Duration;

use vibria_players::{Clock, Loader, PlayerKind, PlayerSpec, SearchRequest, built_in_game};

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

/// How many of 1,000 searches take a win in one, which is one of seven moves.
fn wins_taken(player: &str, is_analysis: bool) -> usize {
    let game = built_in_game("connect4").unwrap();
    let spec: PlayerSpec = player.parse().unwrap();
    let mut player = Loader::of_files(None).player(game, &spec).unwrap().player(0);
    let history = game.rules().parse("121212").unwrap();
    let request = SearchRequest { is_analysis, ..SearchRequest::new(spec.limits) };
    let takes_win = |_: &u32| history.line_in_coordinates(&player.search(&history, &request).pv)[0] == "1";
    (0..1000).filter(takes_win).count()
}

#[test]
fn slips_are_that_share_of_the_moves_but_never_of_analysis() {
    assert_eq!(wins_taken("alphabeta,depth=1,slips=0", false), 1000);
    // 700 by search, and a seventh of the other 300.
    assert!(wins_taken("alphabeta,depth=1,slips=0.3", false).abs_diff(743) < 45);
    assert_eq!(wins_taken("alphabeta,depth=1,slips=1", true), 1000);
}
