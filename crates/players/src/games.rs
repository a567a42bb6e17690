//! Where a game's type ends. All that is hot is compiled here, once for each game, and handed out behind a trait.

use std::marker::PhantomData;
use std::sync::Arc;

use vibria_alphabeta::{GameTree, Heuristics, Techniques};
use vibria_model::{
    BatchedNet, Encode, Encoding, Encodings, GamePositions, GridBatch, InlineNet, Inputs, PlaneEncoder,
    Snapshots,
};
use vibria_rules::text::is_same_name;
use vibria_rules::{AnyHistory, MoveCode, Rules};

use crate::mates::{Goal, MateSearch, Mates};
use crate::model_search::OnModel;
use crate::{BatchedSearch, LeafEvaluator, Player, PlayerError, TreeSearch, alphabeta, tree_search};

/// A game that every player can play.
pub trait Playable: Heuristics + Encode {}

impl<G: Heuristics + Encode> Playable for G {}

/// A game, for code that works for any.
pub type GameHandle = &'static dyn AnyGame;

/// What can be done with a [`Playable`] game without knowing its type.
pub trait AnyGame: Sync {
    /// Its name, notations and positions.
    fn rules(&self) -> &'static Rules;

    /// The inputs that its nets can read.
    fn encodings(&self) -> Encodings;

    /// The checkpoint that comes with the program, if one does.
    fn shipped_net(&self) -> Option<&'static [u8]>;

    /// [`Heuristics::TECHNIQUES`].
    fn techniques(&self) -> Techniques;

    /// [`Heuristics::POINTS_PER_LOGIT`].
    fn points_per_logit(&self) -> i32;

    /// [`Heuristics::is_in_check`], for the position reached.
    fn is_in_check(&self, history: &AnyHistory) -> bool;

    /// For each move played, whether it was made out of check and had no [`Heuristics::gain`].
    fn quiet_moves(&self, history: &AnyHistory) -> Vec<bool>;

    /// Alpha-beta on the hand-crafted evaluation, or on a net.
    fn alphabeta(
        &self,
        settings: vibria_alphabeta::SearchSettings,
        net: Option<Arc<dyn InlineNet>>,
    ) -> Box<dyn Player>;

    /// Plain minimax.
    fn minimax(&self) -> Box<dyn Player>;

    /// [`GameTree::search`], from the position reached.
    fn game_tree(
        &self,
        history: &AnyHistory,
        depth: u32,
        cuts_off: bool,
        max_positions: usize,
    ) -> Option<GameTree>;

    /// A tree search that evaluates each leaf as it reaches it.
    fn inline_search(
        &self,
        settings: vibria_mcts::SearchSettings,
        evaluator: LeafEvaluator,
    ) -> Box<dyn TreeSearch>;

    /// A tree search by the rules, whose leaves go into batches in this encoding.
    fn batched_search_by_rules(
        &self,
        settings: vibria_mcts::SearchSettings,
        encoding: Encoding,
    ) -> Box<dyn BatchedSearch>;

    /// Adds the position reached to a batch, and gives its legal moves in the order of their logits.
    fn add_planes(&self, history: &AnyHistory, encoding: Encoding, batch: &mut GridBatch) -> Vec<MoveCode>;

    /// A search for a forced win that starts with one of `search_moves`, or with any move if there are none.
    fn mate_search(&self, history: &AnyHistory, search_moves: &[MoveCode], goal: Goal)
    -> Box<dyn MateSearch>;

    /// The positions of a game, ready to encode.
    fn positions(&self, history: &AnyHistory) -> Box<dyn GamePositions>;
}

impl dyn AnyGame {
    /// Its name on the command line and in files.
    pub fn name(&self) -> &'static str {
        self.rules().name
    }

    /// A tree search whose leaves go into batches for `net`. It is by the net's own model of the game if it has one.
    pub fn batched_search(
        &'static self,
        settings: vibria_mcts::SearchSettings,
        net: &dyn BatchedNet,
    ) -> Box<dyn BatchedSearch> {
        match net.dynamics() {
            Some(_) => Box::new(OnModel::new(self, settings, net.encoding())),
            None => self.batched_search_by_rules(settings, net.encoding()),
        }
    }

    /// A batch of `count` copies of the position reached, and its legal moves in the order of their logits.
    pub fn encode(&self, history: &AnyHistory, encoding: Encoding, count: usize) -> (Inputs, Vec<MoveCode>) {
        let positions = self.positions(history);
        let mut inputs = Inputs::new(encoding);
        let mut moves = Vec::new();
        for _ in 0..count {
            moves = positions.encode(history.plies(), true, &mut |_| 0, &mut inputs);
        }
        (inputs, moves)
    }
}

struct Typed<G> {
    shipped_net: Option<&'static [u8]>,
    game: PhantomData<fn() -> G>,
}

/// The handle of a game that is not built in.
pub const fn game_handle<G: Playable>() -> GameHandle {
    const { &Typed::<G> { shipped_net: None, game: PhantomData } }
}

impl<G: Playable> AnyGame for Typed<G> {
    fn rules(&self) -> &'static Rules {
        Rules::of::<G>()
    }

    fn encodings(&self) -> Encodings {
        Encodings::of::<G>()
    }

    fn shipped_net(&self) -> Option<&'static [u8]> {
        self.shipped_net
    }

    fn techniques(&self) -> Techniques {
        G::TECHNIQUES
    }

    fn points_per_logit(&self) -> i32 {
        G::POINTS_PER_LOGIT
    }

    fn is_in_check(&self, history: &AnyHistory) -> bool {
        history.typed::<G>().position().is_in_check()
    }

    fn quiet_moves(&self, history: &AnyHistory) -> Vec<bool> {
        let history = history.typed::<G>();
        let mut position = history.first_position().clone();
        let mut quiet = Vec::new();
        for &played in history.moves() {
            quiet.push(!position.is_in_check() && position.gain(played) == 0);
            position.play(played);
        }
        quiet
    }

    fn alphabeta(
        &self,
        settings: vibria_alphabeta::SearchSettings,
        net: Option<Arc<dyn InlineNet>>,
    ) -> Box<dyn Player> {
        Box::new(alphabeta::searcher::<G>(settings, net))
    }

    fn minimax(&self) -> Box<dyn Player> {
        Box::new(alphabeta::Minimax::<G>(PhantomData))
    }

    fn game_tree(
        &self,
        history: &AnyHistory,
        depth: u32,
        cuts_off: bool,
        max_positions: usize,
    ) -> Option<GameTree> {
        GameTree::search(history.typed::<G>().position(), depth, cuts_off, max_positions)
    }

    fn inline_search(
        &self,
        settings: vibria_mcts::SearchSettings,
        evaluator: LeafEvaluator,
    ) -> Box<dyn TreeSearch> {
        Box::new(tree_search::Inline::<G>::new(settings, evaluator))
    }

    fn add_planes(&self, history: &AnyHistory, encoding: Encoding, batch: &mut GridBatch) -> Vec<MoveCode> {
        let position = history.typed::<G>().position();
        let moves = position.legal_moves();
        batch.push(PlaneEncoder::of(encoding), position, &moves);
        MoveCode::of_all::<G>(&moves)
    }

    fn batched_search_by_rules(
        &self,
        settings: vibria_mcts::SearchSettings,
        encoding: Encoding,
    ) -> Box<dyn BatchedSearch> {
        // Only libtorch evaluates batches, and leaving this out keeps the WebAssembly small.
        if cfg!(target_family = "wasm") {
            unreachable!("no batched net can be loaded");
        }
        Box::new(tree_search::Batched::<G>::new(settings, encoding))
    }

    fn mate_search(
        &self,
        history: &AnyHistory,
        search_moves: &[MoveCode],
        goal: Goal,
    ) -> Box<dyn MateSearch> {
        Box::new(Mates::new(history.typed::<G>(), search_moves, goal))
    }

    fn positions(&self, history: &AnyHistory) -> Box<dyn GamePositions> {
        Box::new(Snapshots::new(history.typed::<G>()))
    }
}

macro_rules! handles {
    ($($game:ident $name:literal),*) => {
        /// The built-in games, the default first. `checkpoints/README.md` says how their nets were made.
        pub static BUILT_IN_GAMES: &[GameHandle] = &[$(
            &Typed::<vibria_rules::$game> {
                // A browser fetches a net when it needs it.
                shipped_net: if cfg!(target_family = "wasm") {
                    None
                } else {
                    Some(include_bytes!(concat!("../../../checkpoints/", $name, ".safetensors")))
                },
                game: PhantomData,
            }
        ),*];
    };
}

vibria_rules::built_in_games!(handles);

/// The one of `games` that a person means by this name.
pub fn find_game(games: &[GameHandle], name: &str) -> Result<GameHandle, PlayerError> {
    let is_meant = |rules: &Rules| is_same_name(rules.name, name) || is_same_name(rules.title, name);
    if let Some(&game) = games.iter().find(|game| is_meant(game.rules())) {
        return Ok(game);
    }
    let names: Vec<_> = games.iter().map(|game| game.name()).collect();
    Err(PlayerError::unknown("game", name, &names))
}

/// The built-in game that a person means by this name.
pub fn built_in_game(name: &str) -> Result<GameHandle, PlayerError> {
    find_game(BUILT_IN_GAMES, name)
}
