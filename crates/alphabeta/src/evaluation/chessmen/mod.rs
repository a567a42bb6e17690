//! One evaluation for orthodox and hexagonal chess. Each game brings its board and a file of weights.

mod board;
mod evaluate;
mod features;
mod geometry;
mod hexagonal;
mod hints;
mod orthodox;
mod see;
#[cfg(feature = "tuning")]
pub mod tuning;
mod weights;

use std::sync::LazyLock;

use vibria_rules::{Cescacs, Chess, Glinski, GrandCescacs, McCooey, MiniHexchess};

use self::board::{Board, PAWN, Set};
use self::evaluate::Officers;
use self::geometry::Geometry;
use self::weights::Weights;
use crate::{Heuristics, Technique, Techniques, Trust};

/// What the evaluation knows of one game.
pub struct Knowledge<B: Board> {
    geometry: Geometry<B>,
    weights: Weights,
    starting_officers: i32,
}

impl<G: Weighted> Knowledge<G> {
    fn new(weights: Weights) -> Self {
        Self { geometry: Geometry::new(), weights, starting_officers: Officers::of(&G::start()).total() }
    }
}

/// A game of chessmen that has weights.
pub trait Weighted: Board {
    /// As in [`Heuristics`]. The weights are fitted on this scale.
    const SCALE: i32;
    /// As in [`Heuristics`].
    const NET_TRUST: Trust;
    /// What each kind counts for in exchanges and in the game's phase.
    const WORTH: &[i32];

    /// Read on first use.
    fn knowledge() -> &'static Knowledge<Self>;
}

macro_rules! weighted {
    ($game:ty, $file:literal, $scale:literal, $trust:ident, $worth:expr) => {
        impl Weighted for $game {
            const SCALE: i32 = $scale;
            const NET_TRUST: Trust = Trust::$trust;
            const WORTH: &[i32] = &$worth;

            #[inline(always)]
            fn knowledge() -> &'static Knowledge<Self> {
                static KNOWLEDGE: LazyLock<Knowledge<$game>> = LazyLock::new(|| {
                    let text = include_str!(concat!("../../../weights/", $file));
                    Knowledge::new(Weights::parse::<$game>(text).expect("the built-in weights are valid"))
                });
                &KNOWLEDGE
            }
        }
    };
}

// The worths in the two large games are those given by the author of C'escacs.
weighted!(Cescacs, "cescacs.toml", 400, HIGH, [100, 200, 300, 400, 800, 1000, 1500, 1600, 0]);
weighted!(GrandCescacs, "grand-cescacs.toml", 400, HIGH, [100, 200, 200, 300, 400, 800, 1000, 1500, 1600, 0]);
weighted!(Glinski, "glinski.toml", 260, HIGH, [100, 300, 400, 750, 1200, 0]);
weighted!(McCooey, "mccooey.toml", 260, HIGH, [100, 300, 400, 750, 1200, 0]);
weighted!(MiniHexchess, "mini-hexchess.toml", 160, MODERATE, [100, 200, 280, 500, 0]);
weighted!(Chess, "chess.toml", 170, MODERATE, [100, 325, 325, 500, 975, 0]);

impl<G: Weighted> Heuristics for G {
    const TECHNIQUES: Techniques = {
        use Technique::*;
        Techniques::SOUND.and(&[See, NullMove, Futility, Delta, Lmr, LateMovePruning, CheckExtension])
    };
    const POINTS_PER_LOGIT: i32 = G::SCALE;
    const TRUST: Trust = G::NET_TRUST;

    fn evaluate(&self) -> i32 {
        evaluate::evaluate(self, G::knowledge())
    }

    #[inline]
    fn is_in_check(&self) -> bool {
        self.king_is_attacked()
    }

    #[inline]
    fn add_captures(&self, moves: &mut Vec<G::Move>) {
        self.add_forcing(moves);
    }

    #[inline]
    fn gain(&self, legal_move: G::Move) -> i32 {
        self.victim_kind(legal_move).map_or(0, |kind| G::WORTH[kind])
            + G::promotion_kind(legal_move).map_or(0, |kind| G::WORTH[kind] - G::WORTH[PAWN])
    }

    #[inline]
    fn mover_value(&self, legal_move: G::Move) -> i32 {
        G::WORTH[G::promotion_kind(legal_move).unwrap_or_else(|| self.kind_on(G::ends(legal_move).0))]
    }

    fn see(&self, legal_move: G::Move) -> i32 {
        see::see(self, legal_move)
    }

    #[inline]
    fn nears_promotion(&self, legal_move: G::Move) -> bool {
        let (from, to) = G::ends(legal_move);
        self.kind_on(from) == PAWN && G::knowledge().geometry.view(self.side_to_move(), to).steps_left == 1
    }

    /// With only pawns beside its king, a side is often in zugzwang.
    fn after_null_move(&self) -> Option<Self> {
        let side = self.side_to_move();
        let officers = self.army_of(side) & !self.men(side, PAWN) & !self.men(side, G::KING);
        if officers.is_empty() { None } else { self.with_turn_passed() }
    }

    fn hint_moves(&self, moves: &[G::Move], hints: &mut [i32]) {
        hints::hint_moves(self, G::knowledge(), moves, hints);
    }
}
