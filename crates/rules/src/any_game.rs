//! Games without their types, for all the code that is not hot. That code is compiled once, however many games there are.

use crate::chessmen::{Chessmen, Placement};
use crate::{AnyHistory, BySide, Game, History, RecordStyle, RulesError};

/// A move of any game, by its [`Game::move_code`]. It means something only in a position where it is legal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MoveCode(pub u32);

impl MoveCode {
    /// The code of a move of the game `G`.
    #[inline]
    pub fn of<G: Game>(game_move: G::Move) -> Self {
        Self(G::move_code(game_move))
    }

    /// The codes of some moves.
    pub fn of_all<G: Game>(moves: &[G::Move]) -> Vec<Self> {
        moves.iter().map(|&game_move| Self::of::<G>(game_move)).collect()
    }

    /// The legal move that has this code, if one has.
    pub fn find_in<G: Game>(self, position: &G) -> Option<G::Move> {
        // Room for the moves of nearly any position, so that the list need not grow.
        let mut moves = Vec::with_capacity(256);
        position.add_legal_moves(&mut moves);
        moves.into_iter().find(|&legal| G::move_code(legal) == self.0)
    }

    /// The same, for a move that is known to be legal.
    pub fn in_position<G: Game>(self, position: &G) -> G::Move {
        self.find_in(position).expect("the move is legal")
    }
}

/// What a [`Game`] type says of itself, as a value.
#[derive(Debug)]
pub struct Rules {
    /// [`Game::NAME`].
    pub name: &'static str,
    /// [`Game::TITLE`].
    pub title: &'static str,
    /// [`Game::RECORD_STYLE`].
    pub record_style: RecordStyle,
    /// [`Game::SIDE_NAMES`].
    pub side_names: BySide<&'static str>,
    start: fn() -> AnyHistory,
    parse: fn(&str) -> Result<AnyHistory, RulesError>,
    chessmen: fn() -> Option<Chessmen>,
    with_placement: fn(&Placement) -> Option<AnyHistory>,
}

impl Rules {
    /// Those of the game `G`.
    pub const fn of<G: Game>() -> &'static Self {
        const {
            &Self {
                name: G::NAME,
                title: G::TITLE,
                record_style: G::RECORD_STYLE,
                side_names: G::SIDE_NAMES,
                start: || History::<G>::default().into(),
                parse: |text| History::<G>::parse(text).map(AnyHistory::from),
                chessmen: G::chessmen,
                with_placement: |placement| Some(History::new(G::with_placement(placement)?).into()),
            }
        }
    }

    /// A game at the initial position.
    pub fn start(&self) -> AnyHistory {
        (self.start)()
    }

    /// Reads `startpos` or the game's position text.
    pub fn parse(&self, text: &str) -> Result<AnyHistory, RulesError> {
        (self.parse)(text)
    }

    /// How the pieces move, in a game that has endgame tables.
    pub fn chessmen(&self) -> Option<Chessmen> {
        (self.chessmen)()
    }

    /// A game that begins with these pieces, if that is legal.
    pub fn with_placement(&self, placement: &Placement) -> Option<AnyHistory> {
        (self.with_placement)(placement)
    }
}
