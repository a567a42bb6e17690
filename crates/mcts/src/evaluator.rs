use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use vibria_rules::{Game, Value, Wdl};

/// Evaluates unfinished positions for a search, one at a time.
pub trait Evaluator<G: Game>: Send {
    /// The chances of the side to move.
    fn value(&mut self, position: &G) -> Wdl;

    /// One logit for each of the position's legal `moves`.
    fn policy(&mut self, position: &G, moves: &[G::Move]) -> &[f32];
}

/// An evaluator that knows only the rules: it plays one random game, and favours no move.
pub struct Rollouts<G: Game> {
    random: Xoshiro256PlusPlus,
    moves: Vec<G::Move>,
    logits: Vec<f32>,
}

impl<G: Game> Rollouts<G> {
    /// A random game this long counts as a draw.
    const MAX_PLIES: usize = 1000;

    /// An evaluator whose games follow from `seed`.
    pub fn new(seed: u64) -> Self {
        Self { random: Xoshiro256PlusPlus::seed_from_u64(seed), moves: Vec::new(), logits: Vec::new() }
    }
}

impl<G: Game> Evaluator<G> for Rollouts<G> {
    fn value(&mut self, start: &G) -> Wdl {
        let mut position = start.clone();
        for _ in 0..Self::MAX_PLIES {
            if let Some(ending) = position.ending() {
                return Wdl::exact(
                    ending.value.for_white(position.side_to_move()).for_side(start.side_to_move()),
                );
            }
            self.moves.clear();
            position.add_legal_moves(&mut self.moves);
            position.play(self.moves[self.random.random_range(0..self.moves.len())]);
        }
        Wdl::exact(Value::DRAW)
    }

    fn policy(&mut self, _position: &G, moves: &[G::Move]) -> &[f32] {
        self.logits.resize(moves.len(), 0.0);
        &self.logits
    }
}
