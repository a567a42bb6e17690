//! The search's switches.

macro_rules! techniques {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A part of the search that can be switched off.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Technique {
            $($(#[$doc])* $variant,)*
        }

        impl Technique {
            /// Every technique.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in a player's text.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

techniques! {
    /// The transposition table: remembers results and best moves by position.
    Table = "table",
    /// Principal variation search: after the first move, a null window only asks whether another is better.
    Pvs = "pvs",
    /// Searches the root in a narrow window around the last iteration's score.
    Aspiration = "aspiration",
    /// Finds the root's score by null windows alone, in place of aspiration.
    Mtdf = "mtdf",
    /// Tries early the quiet moves that refuted a sibling position.
    Killers = "killers",
    /// Tries first of all the quiet move that mated in a sibling position.
    MateKillers = "mate-killers",
    /// Tries early the quiet move that last refuted the opponent's move.
    CounterMoves = "counter-moves",
    /// Orders quiet moves by how often they have refuted anything.
    History = "history",
    /// Orders quiet moves by the evaluator's opinion of them.
    Hints = "hints",
    /// Skips lines that cannot mate sooner than a mate already found.
    MateDistance = "mate-distance",
    /// Plays out captures and threats beyond the depth.
    Quiescence = "quiescence",
    /// Static exchange evaluation: puts off or skips moves that lose material on their cell.
    See = "see",
    /// Null-move pruning: gives up on a position that is too good even if its side passes.
    NullMove = "null-move",
    /// Futility pruning of quiet moves far below alpha, and reverse futility pruning of positions far above beta.
    Futility = "futility",
    /// Delta pruning: in quiescence, skips captures that win too little to matter.
    Delta = "delta",
    /// Late move reductions: searches late moves less deeply, unless they surprise.
    Lmr = "reductions",
    /// Late move pruning: near the leaves, skips the latest quiet moves.
    LateMovePruning = "late-pruning",
    /// Searches a ply deeper after a safe check.
    CheckExtension = "check-extension",
    /// Searches a ply deeper after a safe step to the brink of promotion.
    PromotionExtension = "promotion-extension",
    /// Scores a position that has stood before as a draw.
    Repetitions = "repetitions",
}

/// A set of techniques.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Techniques(u32);

impl Techniques {
    /// Plain alpha-beta.
    pub const NONE: Self = Self(0);
    /// Those that save work and leave the value of plain minimax unchanged.
    pub const EXACT: Self = {
        use Technique::*;
        Self::NONE.and(&[
            Table,
            Pvs,
            Aspiration,
            Killers,
            MateKillers,
            CounterMoves,
            History,
            Hints,
            MateDistance,
        ])
    };
    /// Those that need no good evaluation, and never hide a result from a search that is deep enough.
    pub const SOUND: Self = Self::EXACT.and(&[Technique::Quiescence, Technique::Repetitions]);

    /// These and some more.
    pub const fn and(self, more: &[Technique]) -> Self {
        match more {
            [] => self,
            [first, rest @ ..] => self.with(*first, true).and(rest),
        }
    }

    /// These, with one switched on or off.
    pub const fn with(self, technique: Technique, is_on: bool) -> Self {
        Self(self.0 & !(1 << technique as u32) | (is_on as u32) << technique as u32)
    }

    /// Whether one is on.
    #[inline(always)]
    pub const fn has(self, technique: Technique) -> bool {
        self.0 >> technique as u32 & 1 == 1
    }

    /// These, less all that can change a search's value.
    pub const fn exact_part(self) -> Self {
        Self(self.0 & Self::EXACT.with(Technique::Mtdf, true).0)
    }
}
