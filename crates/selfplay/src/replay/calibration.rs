//! Correcting the value targets of `hybrid`'s games by their results.
//!
//! TD(λ) looks a few plies ahead, so it is slow to learn the worth of material, which pays off over a whole game. The
//! results do show it, but are too noisy to teach a net directly. So they teach only a weight for each kind of piece,
//! and one for the target itself, by a step of logistic regression over the replay buffer. Those shift the targets.

use vibria_arena::inverse;
use vibria_rules::{AnyHistory, Diagram, Side, Value, Wdl};

const MAX_KINDS: usize = 11;
/// The surplus of each kind, and then the target's own odds.
const TERMS: usize = MAX_KINDS + 1;
/// It keeps the weights near 0 until some hundreds of games have been played, as a game's positions share one result.
const PRIOR_PRECISION: f64 = 1500.0;
/// A surer target than this is left alone.
const MAX_CERTAINTY: f32 = 0.99;

/// How many more pieces of each kind the side to move has than its opponent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Surplus(pub [i8; MAX_KINDS]);

impl Surplus {
    /// For each position before a move. In the middle of an exchange it is of the position where that ends.
    pub fn of_game(history: &AnyHistory, is_quiet: &[bool]) -> Vec<Self> {
        let mut game = history.beginning();
        let mut surpluses = Vec::new();
        let mut movers = Vec::new();
        let mut of_white = None;
        for (ply, played) in history.moves().into_iter().enumerate() {
            movers.push(game.side_to_move());
            if is_quiet[ply] {
                let surplus = *of_white.get_or_insert_with(|| Self::of_white(&game.diagram()));
                surpluses.resize(ply + 1, surplus);
            } else {
                of_white = None;
            }
            game.play(played);
        }
        surpluses.resize(movers.len(), Self::of_white(&game.diagram()));
        for (surplus, mover) in surpluses.iter_mut().zip(movers) {
            if mover == Side::Black {
                surplus.0 = surplus.0.map(|count| -count);
            }
        }
        surpluses
    }

    fn of_white(diagram: &Diagram) -> Self {
        let mut surplus = Self::default();
        // A game with no king has marks, which are no material.
        if diagram.legend.iter().all(|&(letter, _)| letter != Diagram::KING) {
            return surplus;
        }
        for (side, letter) in diagram.cells.iter().filter_map(|cell| cell.piece) {
            if let Some(kind) = diagram.legend.iter().take(MAX_KINDS).position(|known| known.0 == letter) {
                surplus.0[kind] += if side == Side::White { 1 } else { -1 };
            }
        }
        surplus
    }

    fn terms(self, target: Value) -> Option<[f32; TERMS]> {
        if target.0.abs() > MAX_CERTAINTY {
            return None;
        }
        let mut terms = [target.0.atanh(); TERMS];
        terms[..MAX_KINDS].copy_from_slice(&self.0.map(f32::from));
        Some(terms)
    }
}

/// What one game says of the weights: the derivatives of its log-likelihood where they are all 0.
#[derive(Default)]
pub(super) struct Evidence {
    gradient: [f32; TERMS],
    curvature: [[f32; TERMS]; TERMS],
}

impl Evidence {
    pub fn add(&mut self, surplus: Surplus, target: Value, result: Value) {
        let Some(terms) = surplus.terms(target) else { return };
        let slope = 1.0 - target.0 * target.0;
        for row in 0..TERMS {
            self.gradient[row] += (result.0 - target.0) * terms[row];
            for column in 0..TERMS {
                self.curvature[row][column] += slope * terms[row] * terms[column];
            }
        }
    }
}

/// What each term adds to the inverse hyperbolic tangent of a target.
#[derive(Default)]
pub(super) struct Calibration([f32; TERMS]);

impl Calibration {
    pub fn fit<'a>(games: impl Iterator<Item = &'a Evidence>) -> Self {
        let mut gradient = [0.0; TERMS];
        let mut curvature = vec![vec![0.0; TERMS]; TERMS];
        for evidence in games {
            for row in 0..TERMS {
                gradient[row] += f64::from(evidence.gradient[row]);
                for (sum, &part) in curvature[row].iter_mut().zip(&evidence.curvature[row]) {
                    *sum += f64::from(part);
                }
            }
        }
        for (place, row) in curvature.iter_mut().enumerate() {
            row[place] += PRIOR_PRECISION;
        }
        let mut weights = [0.0; TERMS];
        for (weight, row) in weights.iter_mut().zip(inverse(curvature)) {
            *weight = row.iter().zip(gradient).map(|(a, b)| a * b).sum::<f64>() as f32;
        }
        Self(weights)
    }

    pub fn apply(&self, surplus: Surplus, target: Wdl) -> Wdl {
        let Some(terms) = surplus.terms(target.value) else { return target };
        let shift: f32 = terms.iter().zip(self.0).map(|(term, weight)| term * weight).sum();
        let value = (target.value.0.atanh() + shift).tanh();
        Wdl { value: Value(value), draw: target.draw.min(1.0 - value.abs()) }
    }
}

#[cfg(test)]
mod tests {
    use vibria_players::built_in_game;

    use super::*;

    fn pieces_ahead(game: &str, moves: &str) -> Vec<i8> {
        let game = built_in_game(game).unwrap();
        let history = game.rules().parse(&format!("startpos moves {moves}")).unwrap();
        let surpluses = Surplus::of_game(&history, &game.quiet_moves(&history));
        surpluses.iter().map(|surplus| surplus.0.iter().sum()).collect()
    }

    #[test]
    fn the_surplus_is_the_mover_s_once_the_exchange_is_over() {
        assert_eq!(pieces_ahead("chess", "e2e4 d7d5 e4d5 d8d5 b1c3"), [0; 5]);
        assert_eq!(pieces_ahead("chess", "e2e4 d7d5 e4d5 g8f6 b1c3 f6d5"), [0, 0, 1, -1, 1, 0]);
        assert_eq!(pieces_ahead("tictactoe", "a1 b1 c1"), [0; 3]);
    }

    #[test]
    fn targets_move_towards_the_results_of_positions_with_the_same_surplus() {
        let level = Surplus::default();
        let mut ahead = level;
        ahead.0[2] = 1;
        // The targets say that the piece is worth nothing, but its owner wins six games in ten.
        let mut games = Vec::new();
        for game in 0..1000 {
            let mut evidence = Evidence::default();
            for _ in 0..100 {
                evidence.add(ahead, Value::DRAW, if game % 10 < 6 { Value::WIN } else { Value::LOSS });
            }
            games.push(evidence);
        }
        let even = Wdl { value: Value::DRAW, draw: 1.0 };
        let calibration = Calibration::fit(games.iter());
        let target = calibration.apply(ahead, even);
        assert!((target.value.0 - 0.2).abs() < 0.01 && (target.draw - 0.8).abs() < 0.01, "{target:?}");
        assert_eq!(calibration.apply(level, even), even);
        assert_eq!(calibration.apply(ahead, Wdl::exact(Value::LOSS)), Wdl::exact(Value::LOSS));
        assert!(Calibration::fit(games[..1].iter()).apply(ahead, even).value.0 < 0.1);
    }
}
