//! What the search knows about each game beyond its rules.

mod chess;
mod connect4;
mod hex;
mod tictactoe;
mod ultimate;

use vibria_rules::Game;

/// Hand-made judgement for a game. Scores are in hundredths of a pawn, or the game's nearest likeness.
///
/// The defaults know nothing, and leave the search to find wins and losses by itself.
pub trait Heuristics: Game {
    /// How good an unfinished position is for the side to move, within ±25,000.
    fn evaluate(&self) -> i32 {
        0
    }

    /// Whether the side to move must answer a threat, so that the position cannot be judged as it stands.
    fn is_threatened(&self) -> bool {
        false
    }

    /// Appends legal moves, among them all that have a [`gain`](Heuristics::gain).
    fn add_captures(&self, _moves: &mut Vec<Self::Move>) {}

    /// The material that a legal move wins at once.
    fn gain(&self, _legal_move: Self::Move) -> i32 {
        0
    }

    /// The material that the reply to a legal move can take back.
    fn risk(&self, _legal_move: Self::Move) -> i32 {
        0
    }
}
