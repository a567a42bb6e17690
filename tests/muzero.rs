//! MuZero: a search that needs no rules below its root, in the same pipeline as the other nets.

use std::cell::Cell;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use vibria_alphabeta::Heuristics;
use vibria_model::{Encode, InputKind, NetSize, NetSpec, Planes, Weights, architecture_named};
use vibria_net::{Device, Precision, to_device};
use vibria_players::{BUILT_IN_GAMES, Limits, PlayerFactory, SearchRequest, game_handle};
use vibria_rules::{Connect4, Diagram, Ending, Game, Side};

use crate::sandbox::{Sandbox, number};

const QUICK: &str = "--preset muzero --threads 1 --set gate.work_share=0 \
                    --set gate.most_openings=1 --set gate.simulations=2";

thread_local! {
    static QUESTIONS: Cell<u32> = const { Cell::new(0) };
    static MOVES_PLAYED: Cell<u32> = const { Cell::new(0) };
}

/// Connect Four, but it counts what it is asked.
#[derive(Clone, Debug, PartialEq)]
struct Watched(Connect4);

impl Watched {
    fn asked(&self) -> &Connect4 {
        QUESTIONS.set(QUESTIONS.get() + 1);
        &self.0
    }
}

impl Game for Watched {
    type Move = u8;

    const NAME: &'static str = "watched";

    fn start() -> Self {
        Self(Connect4::start())
    }

    fn side_to_move(&self) -> Side {
        self.asked().side_to_move()
    }

    fn add_legal_moves(&self, moves: &mut Vec<u8>) {
        self.asked().add_legal_moves(moves);
    }

    fn play(&mut self, column: u8) {
        MOVES_PLAYED.set(MOVES_PLAYED.get() + 1);
        self.0.play(column);
    }

    fn ending(&self) -> Option<Ending> {
        self.asked().ending()
    }

    fn key(&self) -> u64 {
        self.asked().key()
    }

    fn move_code(column: u8) -> u32 {
        Connect4::move_code(column)
    }

    fn move_text(column: u8) -> String {
        Connect4::move_text(column)
    }

    fn diagram(&self) -> Diagram {
        self.asked().diagram()
    }
}

impl Heuristics for Watched {
    fn evaluate(&self) -> i32 {
        self.asked().evaluate()
    }
}

impl Planes for Watched {}

impl Encode for Watched {}

/// The questions that a search asks the rules, and the moves that it has them play.
fn use_of_rules(architecture: &str, simulations: u64) -> (u32, u32) {
    let game = game_handle::<Watched>();
    let size = NetSize { blocks: 1, channels: 16, ..NetSize::default() };
    let spec = NetSpec::new(architecture_named(architecture).unwrap(), size);
    let encoding = game.encodings().newest(InputKind::Planes);
    let weights = Weights::random(spec, encoding, &mut Xoshiro256PlusPlus::seed_from_u64(3));
    let net = to_device(&weights, Device::CPU, Precision::F32).unwrap();
    let limits = Limits::nodes(simulations);
    let mut player = PlayerFactory::net(game, net, limits).player(0);
    let history = game.rules().parse("4453").unwrap();

    QUESTIONS.set(0);
    MOVES_PLAYED.set(0);
    assert_eq!(player.search(&history, &SearchRequest::new(limits)).nodes, simulations);
    (QUESTIONS.get(), MOVES_PLAYED.get())
}

#[test]
fn the_search_asks_the_rules_nothing_below_its_root() {
    // No simulation at all only encodes the root. The longer search is past where one for mates would begin.
    assert_eq!(use_of_rules("muzero", 1000), use_of_rules("muzero", 0));
    assert!(use_of_rules("resnet", 100).1 > use_of_rules("resnet", 0).1 + 100);
}

#[test]
fn it_learns_tictactoe_and_its_model_follows_the_game() {
    let sandbox = Sandbox::new();
    let short = "--set selfplay.games_per_iteration=128 --set training.reuse=3 --set replay.least_positions=500 \
                 --set selfplay.simulations=8 --set training.unroll_steps=2";
    sandbox.run(&format!("train tictactoe --run run --iterations 60 {QUICK} {short}"));
    std::fs::copy(
        sandbox.path("run/checkpoints/latest.safetensors"),
        sandbox.path("run/checkpoints/best.safetensors"),
    )
    .unwrap();
    let report = sandbox.json("eval tictactoe net:run,nodes=50 minimax,depth=9 --games 100 --json");
    assert!(number(&report["score"]) >= 0.45, "{report}");

    let drift = sandbox.json("drift run --depth 3 --json");
    for depth in drift["depths"].as_array().unwrap() {
        assert!(number(&depth["illegal_share"]) < 0.05 && number(&depth["ends_seen"]) > 0.7, "{drift}");
    }
    assert_eq!(drift["depths"][2]["depth"], 3);
    assert!(
        sandbox.converse("uci tictactoe net:run", "position fen a1b1a2b2a3\ngo\n").contains("bestmove 0000")
    );
}

#[test]
fn every_game_trains_and_plays_legal_games_and_a_run_resumes() {
    let short = "--set selfplay.games_per_iteration=2 --set selfplay.most_plies=12 --set selfplay.simulations=4 \
                 --set replay.least_positions=1 --set training.batch_size=4 --set net.channels=16";
    for game in BUILT_IN_GAMES {
        let sandbox = Sandbox::new();
        let train = format!("train {} --run run {QUICK} {short}", game.name());
        if game.name() == "cescacs" {
            sandbox.run(&format!("{train} --iterations 1"));
            sandbox.run("train --run run --iterations 1 --threads 1");
        } else {
            sandbox.run(&format!("{train} --iterations 2"));
        }
        let steps: Vec<_> =
            sandbox.metrics("run", "iteration").iter().map(|line| number(&line["steps"])).collect();
        assert!(steps[0] > 0.0 && steps[1] > steps[0], "{steps:?}");
        // Every move is checked as it is read.
        assert_eq!(sandbox.json(&format!("stats {} run --json", game.name()))["games"], 4);
    }
}
