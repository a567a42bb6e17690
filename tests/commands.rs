//! `moves`, `perft`, `bench` and `play`.

use crate::sandbox::{Sandbox, number};

#[test]
fn moves_and_perft_print_their_results_alone() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("moves connect4 --position 444444"), "1 2 3 5 6 7\n");
    assert_eq!(sandbox.run("moves cescacs --position /28:k/24:2K2/~b~-~-~0~1"), "\n");
    assert_eq!(sandbox.run("perft cescacs 2"), "4612\n");
    assert_eq!(sandbox.run("perft cescacs 0"), "1\n");
    assert!(sandbox.run("perft tictactoe 2 --position b2 --divide").ends_with("c3 7\n56\n"));
}

#[test]
fn the_version_names_libtorch_and_completions_name_the_flags() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("--version").ends_with(" (libtorch 2.11.0)\n"));
    for shell in ["bash", "zsh", "fish"] {
        assert!(sandbox.run(&format!("completions {shell}")).contains("no-selfplay"));
    }
}

#[test]
fn bench_reports_every_rate() {
    let report = Sandbox::new().json("bench connect4 --time 100ms --threads 2 --json");
    for rate in ["perft_nodes", "alphabeta_nodes", "selfplay_simulations", "training_samples"] {
        assert!(number(&report[format!("{rate}_per_s")]) > 0.0, "{report}");
    }
}

#[test]
fn a_person_can_move_ask_undo_and_resign() {
    let input = "undo\ng7g15\nG7-G13\nposition\nundo\nposition\nmoves g7\nhint\nresign\n";
    let output = Sandbox::new().converse("play cescacs alphabeta,depth=1", input);
    let mut rest = output.as_str();
    for expected in [
        "You play White",
        "no move to take back",
        "'g7g15' is not a legal move; the nearest are",
        "Black plays ",
        "/13:4P3/",
        "/0:V/ w RKRrkr - 0 1",
        "g7g11 g7g13 g7g9 g7h8",
        "Hint: ",
        "You resign. Black wins.",
    ] {
        rest = rest.split_once(expected).unwrap_or_else(|| panic!("no '{expected}' in:\n{rest}")).1;
    }
}

#[test]
fn the_default_player_is_the_game_s_strongest() {
    let sandbox = Sandbox::new();
    assert!(sandbox.converse("play cescacs", "").contains("against hybrid."));
    assert!(sandbox.converse("play connect4", "").contains("against net."));
    assert!(sandbox.converse("play ultimate-tictactoe", "").contains("against net."));
    assert!(sandbox.converse("play tictactoe", "").contains("against alphabeta."));
    assert!(sandbox.converse("uci cescacs", "uci\n").contains("option name NetFile"));
}

#[test]
fn a_person_can_take_either_side_and_play_to_the_end() {
    let sandbox = Sandbox::new();
    let lost = sandbox.converse("play tictactoe alphabeta,depth=9 --side o --position a1a2b1b2", "c2\n");
    assert!(
        lost.contains(" 1  X  X  X\n")
            && lost.contains("X plays c1 (wins in 1)\nGame over (three in a line): X wins."),
        "{lost}"
    );
    let won = sandbox.converse("play connect4 random --position 121212", "1\nundo\n");
    assert!(won.contains("X wins.") && won.ends_with("X> \n"), "{won}");
}
