//! Training from nothing must learn. One thread and a count of iterations make each run the same every time.

use vibria_players::{BUILT_IN_GAMES, Loader, Player, PlayerSpec, SearchRequest, built_in_game};
use vibria_rules::{AnyHistory, Side, Value};

use crate::sandbox::{Sandbox, number};

/// Tries every line of the opponent's, and gives the number of games.
fn check_never_loses(player: &mut dyn Player, spec: &PlayerSpec, side: Side, history: &AnyHistory) -> usize {
    if let Some(ending) = history.ending() {
        assert_ne!(ending.value.for_white(history.side_to_move()).for_side(side), Value::LOSS, "{history}");
        return 1;
    }
    let mut moves = history.legal_moves();
    if history.side_to_move() == side {
        player.new_game(0);
        moves = vec![player.search(history, &SearchRequest::new(spec.limits)).best_move().unwrap()];
    }
    moves.into_iter().map(|next| check_never_loses(player, spec, side, &history.after(next))).sum()
}

#[test]
fn a_tictactoe_net_with_32_simulations_loses_to_no_line_of_play() {
    let sandbox = Sandbox::new();
    sandbox.run(
        "train tictactoe --iterations 40 --threads 1 --set selfplay.simulations=32 --set gate.work_share=0",
    );
    let game = built_in_game("tictactoe").unwrap();
    let spec: PlayerSpec =
        format!("net:{},nodes=32", sandbox.path("runs/tictactoe").display()).parse().unwrap();
    let factory = Loader::of_files(None).player(game, &spec).unwrap();
    let games = Side::BOTH
        .map(|side| check_never_loses(factory.player(0).as_mut(), &spec, side, &game.rules().start()));
    assert!(games[0] > 50 && games[1] > 400, "{games:?}");
}

/// The share of the solved positions in which a net picks a right move.
pub fn connect4_accuracy(sandbox: &Sandbox, run: &str, simulations: u32) -> f64 {
    let table = include_str!("data/connect4.solved").lines().filter(|line| !line.starts_with('#'));
    let rows: Vec<_> = table.filter_map(|line| line.split_once(" ; ")).collect();
    let input: String = rows
        .iter()
        .map(|row| format!("ucinewgame\nposition fen {}\ngo nodes {simulations}\n", row.0))
        .collect();
    let output = sandbox.converse(&format!("uci connect4 net:{run}"), &input);
    let columns = output.lines().filter_map(|line| line.strip_prefix("bestmove ")?.parse::<usize>().ok());
    let is_right = |(column, row): &(usize, &(&str, &str))| {
        let merits: Vec<_> = row.1.split(' ').map(|result| "-LDW".find(result).unwrap()).collect();
        merits.get(column - 1) == merits.iter().max()
    };
    columns.zip(&rows).filter(is_right).count() as f64 / rows.len() as f64
}

#[test]
fn a_connect4_net_learns_to_pick_solved_moves() {
    let sandbox = Sandbox::new();
    sandbox.run("train connect4 --run untrained --iterations 0");
    sandbox.run("train connect4 --run trained --iterations 30 --threads 1 --set gate.work_share=0");
    assert!(connect4_accuracy(&sandbox, "untrained", 1) < 0.55);
    assert!(connect4_accuracy(&sandbox, "trained", 1) >= 0.75);
    assert!(connect4_accuracy(&sandbox, "trained", 200) >= 0.9);
}

#[test]
fn after_a_short_cescacs_run_a_queen_up_is_better_than_a_queen_down() {
    let sandbox = Sandbox::new();
    sandbox.run("train --iterations 40 --threads 1 --set selfplay.games_per_iteration=32 --set gate.work_share=0 --set gate.most_openings=1");
    let lead = |line_27: &str, line_1: &str| -> i32 {
        let middle = "26:gjg/25:rnnr/24:pejep/23:ppeepp/22:2pjp2/21:3pp3/20:3p3/8:3P3/7:3PP3/6:2PJP2/5:PPEEPP/4:PEJEP/3:RNNR/2:GJG";
        let input =
            format!("position fen /28:v/27:{line_27}/{middle}/1:{line_1}/0:V/ w - - 0 1\ngo nodes 1\n");
        let output = sandbox.converse("uci cescacs net:runs/cescacs", &input);
        output.split(' ').skip_while(|&word| word != "cp").nth(1).unwrap().parse().unwrap()
    };
    let up = lead("1k", "DK");
    let down = lead("dk", "1K");
    assert!(up > down + 132, "{up} against {down}");

    let last = sandbox.metrics("runs/cescacs", "iteration").pop().unwrap();
    assert!(number(&last["endings"]["checkmate"]) > 0.0);
    assert_eq!(last["endings"].as_object().unwrap().values().map(number).sum::<f64>(), 32.0);
}

/// The share of live units after the first steps on C'escacs, whose positions have the most features.
fn live_units(sandbox: &Sandbox, run: &str, settings: &str) -> f64 {
    sandbox.run(&format!(
        "train --run {run} --iterations 3 --threads 1 --set gate.work_share=0 --set gate.most_openings=1 \
         --set gate.simulations=1 --set selfplay.simulations=4 {settings}"
    ));
    number(&sandbox.metrics(run, "iteration").pop().unwrap()["live_units"])
}

#[test]
fn the_first_steps_keep_a_net_s_units_alive_and_would_kill_them_with_no_warm_up() {
    let sandbox = Sandbox::new();
    let plain =
        "--set net.architecture=sparse --set net.position_width=64 --set optimiser.learning_rate=0.0036";
    assert!(live_units(&sandbox, "default", "") >= 0.9);
    assert!(live_units(&sandbox, "plain", plain) >= 0.9);
    assert!(live_units(&sandbox, "cold", &format!("{plain} --set optimiser.warmup_steps=0")) < 0.5);

    let bytes = std::fs::metadata(sandbox.path("default/games/000001.games")).unwrap().len();
    let positions = number(&sandbox.metrics("default", "iteration")[0]["positions"]);
    assert!(bytes as f64 / positions < 50.0, "{bytes} bytes for {positions} positions");
}

#[test]
fn puct_with_playout_cap_randomisation_learns_too() {
    let sandbox = Sandbox::new();
    let search =
        "--set search.algorithm=puct --set selfplay.simulations=64 --set selfplay.full_search_share=0.4";
    sandbox.run(&format!("train connect4 --iterations 20 --threads 1 {search} --set gate.work_share=0"));
    assert!(connect4_accuracy(&sandbox, "runs/connect4", 1) >= 0.7);
}

#[test]
fn every_shipped_net_is_small_self_taught_and_beats_random_play_with_no_search() {
    let sandbox = Sandbox::new();
    for &game in BUILT_IN_GAMES {
        assert!(game.shipped_net().unwrap().len() < 4_000_000);
        assert_eq!(Loader::of_files(None).checkpoint(game, None).unwrap().provenance.teacher, None);
        let report = sandbox.json(&format!("eval {} net,nodes=1 random --games 20 --json", game.name()));
        assert!(number(&report["score"]) > 0.7, "{report}");
    }
}
