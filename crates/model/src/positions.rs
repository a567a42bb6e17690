//! The positions of a finished game, kept compactly and encoded when they are sampled.

use vibria_rules::{History, MoveCode};

use crate::{Encode, InputKind, Inputs};

/// A position is kept this often, and those between are replayed from it.
const PLIES_PER_SNAPSHOT: usize = 8;
/// Room for the moves of nearly any position.
const MOVE_CAPACITY: usize = 256;

/// The positions of one game, without its type.
pub trait GamePositions: Send + Sync {
    /// Adds the position after `ply` plies to `inputs`, and gives its legal moves in the order of their logits.
    /// Unless `wants_moves`, an encoding that can do without the moves gets none.
    ///
    /// `choose_symmetry` is told how many symmetries the position has. The codes are those of the game as played.
    fn encode(
        &self,
        ply: usize,
        wants_moves: bool,
        choose_symmetry: &mut dyn FnMut(usize) -> usize,
        inputs: &mut Inputs,
    ) -> Vec<MoveCode>;
}

/// The [`GamePositions`] of a game of `G`.
pub struct Snapshots<G: Encode> {
    snapshots: Vec<G>,
    moves: Vec<G::Move>,
}

impl<G: Encode> Snapshots<G> {
    /// Every position of `history`, the last included.
    pub fn new(history: &History<G>) -> Self {
        let moves = history.moves().to_vec();
        let mut position = history.first_position().clone();
        let mut snapshots = Vec::with_capacity(1 + moves.len() / PLIES_PER_SNAPSHOT);
        snapshots.push(position.clone());
        for stretch in moves.chunks_exact(PLIES_PER_SNAPSHOT) {
            for &played in stretch {
                position.play(played);
            }
            snapshots.push(position.clone());
        }
        Self { snapshots, moves }
    }
}

impl<G: Encode> GamePositions for Snapshots<G> {
    fn encode(
        &self,
        ply: usize,
        wants_moves: bool,
        choose_symmetry: &mut dyn FnMut(usize) -> usize,
        inputs: &mut Inputs,
    ) -> Vec<MoveCode> {
        let snapshot = ply / PLIES_PER_SNAPSHOT;
        let mut position = self.snapshots[snapshot].clone();
        for &played in &self.moves[snapshot * PLIES_PER_SNAPSHOT..ply] {
            position.play(played);
        }
        let mut moves = Vec::new();
        if wants_moves || inputs.encoding().kind() == InputKind::Planes {
            moves.reserve(MOVE_CAPACITY);
            position.add_legal_moves(&mut moves);
        }
        let codes = MoveCode::of_all::<G>(&moves);

        let symmetry = choose_symmetry(position.symmetry_count());
        for legal in &mut moves {
            *legal = G::transformed_move(*legal, symmetry);
        }
        inputs.push(&position.transformed(symmetry), &moves);
        codes
    }
}
