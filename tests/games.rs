//! Every game, through the commands.

use std::fs;

use vibria_players::BUILT_IN_GAMES;

use crate::sandbox::{Sandbox, number};

const TINY: &str = "--iterations 1 --threads 1 --device cpu --set selfplay.games_per_iteration=4 \
                    --set selfplay.simulations=2 \
                    --set selfplay.most_plies=30 --set replay.least_positions=1 --set training.batch_size=8 \
                    --set gate.simulations=1 --set gate.most_openings=1 --set net.blocks=1 --set net.channels=16";

fn names() -> impl Iterator<Item = &'static str> {
    BUILT_IN_GAMES.iter().map(|game| game.name())
}

#[test]
fn every_game_trains_both_nets_and_its_games_are_written_and_read_again() {
    for game in names() {
        let sandbox = Sandbox::new();
        for net in ["nnue", "resnet"] {
            sandbox.run(&format!("train {game} --run {net} {TINY} --set net.architecture={net}"));
            assert!(number(&sandbox.metrics(net, "iteration")[0]["steps"]) > 0.0, "{game}");
        }
        for ending in ["pgn", "epd"] {
            sandbox.run(&format!(
                "eval {game} net:nnue,nodes=1 net:resnet,nodes=1 --games 2 --record match.{ending}"
            ));
            sandbox.run(&format!("export-games nnue played.{ending}"));
        }
        for (file, count) in [("match", 2), ("played", 4)] {
            let positions = sandbox.run(&format!("replay {game} {file}.pgn"));
            assert_eq!(
                (positions.lines().count(), &positions),
                (count, &sandbox.run(&format!("replay {game} {file}.epd")))
            );
        }
    }
}

#[test]
fn every_game_s_evaluation_beats_random_play() {
    for game in names() {
        let report = Sandbox::new().json(&format!("eval {game} alphabeta,depth=3 random --games 10 --json"));
        assert!(number(&report["score"]) >= 0.8, "{report}");
    }
}

#[test]
fn every_board_is_drawn_with_its_pieces_or_empty() {
    let sandbox = Sandbox::new();
    let cells_and_pieces =
        [(169, 54), (169, 74), (91, 36), (91, 32), (37, 18), (64, 32), (81, 0), (42, 0), (9, 0)];
    for (game, (cells, pieces)) in names().zip(cells_and_pieces) {
        for (position, pieces) in [("--position startpos", pieces), ("", 0)] {
            sandbox.run(&format!("board {game} {position} --svg board.svg"));
            let picture = fs::read_to_string(sandbox.path("board.svg")).unwrap();
            assert_eq!(
                (picture.matches("<polygon").count(), picture.matches("<circle").count()),
                (cells, pieces)
            );
        }
    }
}

#[test]
fn a_game_s_name_may_be_typed_as_it_is_written() {
    let sandbox = Sandbox::new();
    for (name, moves) in [
        ("C'escacs", "68\n"),
        ("GLIŃSKI", "51\n"),
        ("Mini‑Hexchess", "9\n"),
        ("Ultimate~Tic-Tac-Toe", "81\n"),
    ] {
        assert_eq!(sandbox.run(&format!("perft {name} 1")), moves);
    }
}
