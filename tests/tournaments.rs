//! `eval`: matches, round robins and the ladder.

use std::fs;

use serde_json::Value;
use vibria_rules::Connect4;

use crate::sandbox::{Sandbox, number};

#[test]
fn eval_scores_a_match_for_the_first_player() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("eval connect4 random rollouts,nodes=200 --games 29 --json");
    let [games, wins, draws, losses, score] =
        ["games", "wins", "draws", "losses", "score"].map(|key| number(&report[key]));
    assert_eq!((games, wins + draws + losses, score), (30.0, 30.0, (wins + draws / 2.0) / 30.0));
    assert!(score < 0.2 && number(&report["elo"]) < -200.0 && number(&report["elo_error"]) > 0.0, "{report}");
}

#[test]
fn a_round_robin_ranks_its_players_on_one_scale() {
    let sandbox = Sandbox::new();
    let players = "alphabeta,depth=2 random alphabeta --depth 8 --games 40";
    let report = sandbox.json(&format!("eval connect4 {players} --json"));
    let standings = report["players"].as_array().unwrap();
    let column = |key: &str| standings.iter().map(|standing| standing[key].clone()).collect::<Vec<_>>();
    assert_eq!(column("player"), ["alphabeta,depth=8", "alphabeta,depth=2", "random"]);
    assert_eq!(column("games"), [80; 3]);
    assert!(column("elo").iter().map(number).sum::<f64>().abs() < 1e-6);
    assert!(column("elo_error").iter().all(|error| (30.0..400.0).contains(&number(error))), "{report}");
    assert!((number(&standings[0]["scores"][1]) + number(&standings[1]["scores"][0]) - 1.0).abs() < 1e-9);
    assert!(sandbox.run(&format!("eval connect4 {players}")).contains("\n 3  random  "));
    assert_eq!(
        sandbox.json(&format!("eval connect4 {players} --gauntlet --json"))["matches"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn perfect_players_draw_every_opening_of_tictactoe() {
    let report = Sandbox::new().json("eval tictactoe minimax alphabeta --depth 9 --games 400 --json");
    assert_eq!(report["draws"], 400);
}

#[test]
fn players_keep_to_a_clock_and_a_decided_game_can_be_adjudicated() {
    let sandbox = Sandbox::new();
    let report =
        sandbox.json("eval tictactoe rollouts alphabeta --clock 60+0.1 --nodes 100 --games 4 --json");
    assert!(
        report["player"] == "rollouts,nodes=100,clock=60+0.1"
            && report["forfeits"] == Value::Array(Vec::new())
    );
    let report =
        sandbox.json("eval chess alphabeta,depth=6 alphabeta,depth=1 --games 10 --adjudicate --json");
    assert!(number(&report["endings"]["adjudication"]) > 0.0 && number(&report["score"]) > 0.7, "{report}");
}

#[test]
fn a_runs_checkpoints_are_rated_and_drawn() {
    let sandbox = Sandbox::new();
    sandbox.run("train connect4 --run run --iterations 10 --threads 1 --set gate.work_share=0 --set gate.most_openings=2");
    let report =
        sandbox.json("eval connect4 net:run,nodes=8 --checkpoints --games 60 --svg curve.svg --json");
    let [untrained, trained] = [0, 1].map(|place| &report["checkpoints"][place]);
    assert_eq!([&untrained["games"], &trained["games"]], [0, 2560]);
    assert!(number(&trained["elo"]) > number(&untrained["elo"]) + number(&trained["elo_error"]), "{report}");
    let picture = fs::read_to_string(sandbox.path("curve.svg")).unwrap();
    assert!(picture.matches("<circle").count() == 2 && !picture.contains("NaN"), "{picture}");

    sandbox.run("train connect4 --run other --iterations 0");
    let both = sandbox.json("eval connect4 net:run net:other --nodes 8 --checkpoints --svg curve.svg --json");
    let runs: Vec<_> = both["checkpoints"].as_array().unwrap().iter().map(|rated| &rated["run"]).collect();
    assert_eq!(runs, ["run", "run", "other"]);
    assert_eq!(fs::read_to_string(sandbox.path("curve.svg")).unwrap().matches("<polyline").count(), 2);
}

#[test]
fn a_run_rated_on_another_ladder_is_measured_again() {
    let sandbox = Sandbox::new();
    let train = "train connect4 --run run --iterations 1 --set gate.most_openings=2";
    let ladder = || {
        let state = sandbox.checkpoint::<Connect4>("run", "latest").run_state.unwrap();
        serde_json::from_str::<Value>(&state).unwrap()["ladder"].take()
    };
    let says_so =
        || String::from_utf8(sandbox.output(train, "").stderr).unwrap().contains("baseline has changed");
    assert!(!says_so() && !says_so());
    let mut latest = sandbox.checkpoint::<Connect4>("run", "latest");
    let version = ladder()["baseline_version"].take();
    let outdated = latest
        .run_state
        .unwrap()
        .replace(&format!("\"baseline_version\":{version}"), "\"baseline_version\":1");
    latest.run_state = Some(outdated.replace("\"games\":4,", "\"games\":777,"));
    assert!(latest.run_state.as_ref().unwrap().contains(":777,"));
    fs::write(sandbox.path("run/checkpoints/latest.safetensors"), latest.to_bytes()).unwrap();

    assert!(says_so());
    let ladder = ladder();
    let gate = sandbox.metrics("run", "gate").pop().unwrap();
    assert!(ladder["baseline_version"] == version && gate["baseline_version"] == version);
    assert!(ladder["matches"].as_array().unwrap().iter().all(|played| played["games"] != 777), "{ladder}");
}

#[test]
fn a_sequential_test_stops_when_it_has_its_answer() {
    let sandbox = Sandbox::new();
    for (players, accepted) in [("alphabeta,depth=4 random", "elo1"), ("random alphabeta,depth=4", "elo0")] {
        let report = sandbox.json(&format!("eval connect4 {players} --sprt -10,50 --json"));
        assert_eq!(report["sprt"]["accepted"], accepted);
        assert!(number(&report["games"]) < 100.0);
    }
}

#[test]
fn one_player_climbs_the_ladder_to_about_its_own_rung() {
    let report = Sandbox::new().json("eval connect4 alphabeta,nodes=128 --games 60 --json");
    assert!((2.0..=5.0).contains(&number(&report["highest_rung_beaten"])), "{report}");
    assert_eq!(report["rungs"][4]["score"], 0.5);
}

#[test]
fn a_pair_of_games_that_repeats_counts_once_in_the_error() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("one.txt"), "44").unwrap();
    let error = |games: u32| {
        let players = "alphabeta,depth=2 alphabeta,depth=3";
        sandbox.json(&format!("eval connect4 {players} --openings one.txt --games {games} --json"))["elo_error"].clone()
    };
    assert_eq!(error(40), error(2));
}
