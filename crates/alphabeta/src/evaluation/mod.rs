//! What the search knows about each game beyond its rules.

pub(crate) mod chessmen;
mod connect4;
mod tictactoe;
mod ultimate;

use vibria_rules::Game;

use crate::{Techniques, Trust};

/// A game's hand-crafted evaluation. Scores are in centipawns, or the game's nearest likeness.
///
/// The defaults know nothing, and leave the search to find wins and losses by itself.
pub trait Heuristics: Game {
    /// What the search uses unless told otherwise.
    const TECHNIQUES: Techniques = Techniques::SOUND;
    /// The lead that multiplies the odds of winning by e. The search's margins are shares of it.
    const POINTS_PER_LOGIT: i32 = 200;
    /// How far the search leans on a net, when it has one.
    const TRUST: Trust = Trust::HIGH;

    /// How good an unfinished position is for the side to move, within ±25,000.
    fn evaluate(&self) -> i32 {
        0
    }

    /// Whether the side to move is in check, or must answer a like threat, so that it cannot stand pat.
    fn is_in_check(&self) -> bool {
        false
    }

    /// Appends legal moves, among them all that have a [`gain`](Heuristics::gain).
    fn add_captures(&self, _moves: &mut Vec<Self::Move>) {}

    /// The material that a legal move wins at once.
    fn gain(&self, _legal_move: Self::Move) -> i32 {
        0
    }

    /// The worth of the piece that a legal move moves.
    fn mover_value(&self, _legal_move: Self::Move) -> i32 {
        0
    }

    /// Static exchange evaluation: the material that a legal move wins or loses by all the captures on its cell.
    fn see(&self, legal_move: Self::Move) -> i32 {
        self.gain(legal_move)
    }

    /// Whether a legal move takes a piece to within a step of promotion.
    fn nears_promotion(&self, _legal_move: Self::Move) -> bool {
        false
    }

    /// The position if the side to move, which is not in check, could pass; none where zugzwang is likely.
    fn after_null_move(&self) -> Option<Self> {
        None
    }

    /// Raises the hint, from 0, of each promising move, and lowers that of each poor one.
    /// The moves are legal and have no gain. The best record of cut-offs counts as 16,000.
    fn hint_moves(&self, _moves: &[Self::Move], _hints: &mut [i32]) {}
}

/// Evaluates positions for one thread of a search. The methods mean what those of [`Heuristics`] do.
pub trait Evaluator<G: Game>: Send {
    /// The static evaluation, for the side to move.
    fn evaluate(&mut self, position: &G) -> i32;

    /// Says which quiet moves to try first.
    fn hint_moves(&mut self, position: &G, moves: &[G::Move], hints: &mut [i32]);
}

/// The evaluator that asks the game's own [`Heuristics`].
#[derive(Clone, Copy, Debug)]
pub struct HandCrafted;

impl<G: Heuristics> Evaluator<G> for HandCrafted {
    fn evaluate(&mut self, position: &G) -> i32 {
        position.evaluate()
    }

    fn hint_moves(&mut self, position: &G, moves: &[G::Move], hints: &mut [i32]) {
        position.hint_moves(moves, hints);
    }
}
