//! Once a game has a better encoding, its older nets and runs must work beside the new ones.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use vibria::rules::{Diagram, Ending, Game, Side, TicTacToe};
use vibria::{Encode, FeatureEncoder, Grid, Heuristics, InputShape, PlaneEncoder, Planes};
use vibria_arena::Gauntlet;
use vibria_model::Net;
use vibria_net::{Device, Precision};
use vibria_players::{GameHandle, Limits, Loader, PlayerFactory, built_in_game, game_handle};
use vibria_selfplay::{TrainOptions, train};

use crate::sandbox::Sandbox;

/// Tic-tac-toe as a later release might have it. Version 2 of both encodings is the general one.
#[derive(Clone, Debug, PartialEq)]
struct Later(TicTacToe);

impl Encode for Later {
    const ENCODING_VERSION: u32 = 2;
    const OLDER_ENCODINGS: &[FeatureEncoder<Self>] = &[FeatureEncoder {
        version: 1,
        input: OLD_INPUT,
        encode: |position, moves, of_position, of_moves| position.0.encode(moves, of_position, of_moves),
    }];
}

impl Planes for Later {
    const PLANES_VERSION: u32 = 2;
    const OLDER_PLANES: &[PlaneEncoder<Self>] = &[PlaneEncoder {
        version: 1,
        grid: OLD_GRID,
        encode: |position, moves, cells, addresses| {
            (PlaneEncoder::<TicTacToe>::NEWEST.encode)(&position.0, moves, cells, addresses);
        },
    }];
}

const OLD_INPUT: InputShape = TicTacToe::INPUT;
const OLD_GRID: Grid = TicTacToe::GRID;

impl Heuristics for Later {
    fn evaluate(&self) -> i32 {
        self.0.evaluate()
    }
}

impl Game for Later {
    type Move = <TicTacToe as Game>::Move;
    const NAME: &'static str = TicTacToe::NAME;

    fn start() -> Self {
        Self(TicTacToe::start())
    }

    fn side_to_move(&self) -> Side {
        self.0.side_to_move()
    }

    fn add_legal_moves(&self, moves: &mut Vec<Self::Move>) {
        self.0.add_legal_moves(moves);
    }

    fn play(&mut self, legal_move: Self::Move) {
        self.0.play(legal_move);
    }

    fn ending(&self) -> Option<Ending> {
        self.0.ending()
    }

    fn key(&self) -> u64 {
        self.0.key()
    }

    fn move_code(game_move: Self::Move) -> u32 {
        TicTacToe::move_code(game_move)
    }

    fn move_text(game_move: Self::Move) -> String {
        TicTacToe::move_text(game_move)
    }

    fn diagram(&self) -> Diagram {
        self.0.diagram()
    }
}

fn load(game: GameHandle, path: &Path) -> Result<Net, String> {
    let loader = Loader::of_files(Some(|weights, _| {
        Ok(vibria_net::to_device(weights, Device::CPU, Precision::F32).unwrap())
    }));
    loader.net(game, path.to_str(), &Default::default()).map_err(|error| error.to_string())
}

fn train_one_iteration(game: GameHandle, folder: &Path, architecture: &str) {
    let mut options = TrainOptions::new(game, folder);
    options.iterations = Some(1);
    for assignment in [
        &format!("net.architecture={architecture}"),
        "selfplay.games_per_iteration=8",
        "gate.most_openings=1",
    ] {
        options.overrides.add_assignment("test", assignment).unwrap();
    }
    train(&options, &AtomicBool::new(false), &mut |_| {}).unwrap();
}

#[test]
fn nets_of_two_encoding_versions_of_one_game_play_and_train_in_one_process() {
    let sandbox = Sandbox::with_stored_files();
    let today = built_in_game("tictactoe").unwrap();
    let later = game_handle::<Later>();
    let outputs = |game: GameHandle, net: &Net| {
        let (inputs, _) = game.encode(&game.rules().parse("b2a1c3").unwrap(), net.encoding(), 1);
        net.evaluate(&inputs).unwrap()
    };
    for architecture in ["nnue", "sparse", "resnet"] {
        let old_run = sandbox.path("old").join(architecture);
        let new_run = sandbox.path(architecture);
        train_one_iteration(later, &new_run, architecture);
        let old = load(later, &old_run).unwrap();
        let new = load(later, &new_run).unwrap();
        assert_eq!([old.encoding().version, new.encoding().version], [1, 2]);
        assert_eq!(outputs(later, &old), outputs(today, &load(today, &old_run).unwrap()));

        let [old, new] = [old, new].map(|net| PlayerFactory::net(later, net, Limits::nodes(8)));
        assert_eq!(Gauntlet::new(later, 2, 1, 1).tally(&old, &new, &|| false).games(), 4);

        train_one_iteration(later, &old_run, architecture);
        assert_eq!(
            load(later, &old_run.join("checkpoints/latest.safetensors")).unwrap().encoding().version,
            1
        );
        let refusal = load(today, &new_run).err().unwrap();
        assert!(refusal.contains("newer vibria"), "{refusal}");
    }
}
