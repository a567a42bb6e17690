//! The values of a chess game's pieces, by logistic regression of results on the balance of material.
//!
//! White's expected score in a quiet position is σ(w · x), where x has White's surplus of each kind of piece, a
//! constant, and the side to move. Games are fitted a batch at a time, with all earlier batches as a normal prior, so
//! memory does not grow. The positions of a game share one result, so the errors are clustered by game.

use vibria_players::GameHandle;
use vibria_rules::{AnyHistory, Diagram, Side, WhiteValue};

use crate::fit::{dot, inverse};
use crate::score::Z_95;

const PAWN: char = 'P';
const GAMES_PER_BATCH: usize = 2000;
/// Of each weight before any game. It only keeps the weight of a piece that decides every game finite.
const PRIOR_PRECISION: f64 = 0.01;
const MAX_NEWTON_STEPS: usize = 50;
const SMALL_STEP: f64 = 1e-7;
/// A piece gets no value unless one side had more of it in this many games.
const MIN_UNEQUAL_GAMES: u64 = 10;

type Matrix = Vec<Vec<f64>>;

/// What one kind of piece is worth.
#[derive(Clone, Copy, Debug)]
pub struct PieceValue {
    /// In upper case.
    pub letter: char,
    /// In lower case.
    pub name: &'static str,
    /// In pawns, with half the width of its 95% interval. None if the games do not tell.
    pub pawns: Option<(f64, f64)>,
}

/// A fit that grows as games are added.
pub struct MaterialFit {
    game: GameHandle,
    /// From the strongest down, without the king.
    kinds: Vec<(char, &'static str)>,
    unequal_games: Vec<u64>,
    batch: Vec<Samples>,
    weights: Vec<f64>,
    /// The negated second derivatives of the log-likelihood so far.
    curvature: Matrix,
    /// The sum over games of the outer product of each one's gradient.
    scatter: Matrix,
}

/// A game's quiet positions: each different x, with how often it stood.
struct Samples {
    white_score: f64,
    positions: Vec<(Vec<f64>, f64)>,
}

impl MaterialFit {
    /// None unless the game has pawns to measure by.
    pub fn new(game: GameHandle) -> Option<Self> {
        let mut kinds = game.rules().start().diagram().legend;
        kinds.retain(|&(letter, _)| letter != Diagram::KING);
        kinds.iter().find(|&&(letter, _)| letter == PAWN)?;
        let size = kinds.len() + 2;
        let mut curvature = vec![vec![0.0; size]; size];
        for (place, row) in curvature.iter_mut().enumerate() {
            row[place] = PRIOR_PRECISION;
        }
        Some(Self {
            game,
            unequal_games: vec![0; kinds.len()],
            kinds,
            batch: Vec::new(),
            weights: vec![0.0; size],
            curvature,
            scatter: vec![vec![0.0; size]; size],
        })
    }

    /// Adds a game that has a result.
    pub fn add(&mut self, history: &AnyHistory, result: WhiteValue) {
        let positions = self.quiet_positions(history);
        for (kind, games) in self.unequal_games.iter_mut().enumerate() {
            *games += u64::from(positions.iter().any(|(features, _)| features[kind] != 0.0));
        }
        self.batch.push(Samples { white_score: (1.0 + f64::from(result.0)) / 2.0, positions });
        if self.batch.len() == GAMES_PER_BATCH {
            self.fit_batch();
        }
    }

    /// The values by all the games so far.
    pub fn values(&mut self) -> Vec<PieceValue> {
        self.fit_batch();
        let pawn = self.kinds.iter().position(|&(letter, _)| letter == PAWN).expect("the game has pawns");
        let pawn_weight = self.weights[pawn];
        let is_known = |kind: usize| self.unequal_games[kind] >= MIN_UNEQUAL_GAMES;
        let spread = inverse(self.curvature.clone());
        let mut values = Vec::new();
        for (kind, &(letter, name)) in self.kinds.iter().enumerate() {
            let value = self.weights[kind] / pawn_weight;
            // The delta method, on the sandwich estimate of the weights' covariance.
            let mut slopes = vec![0.0; self.weights.len()];
            slopes[kind] += 1.0 / pawn_weight;
            slopes[pawn] -= value / pawn_weight;
            let influence = product(&spread, &slopes);
            let error = Z_95 * dot(&influence, &product(&self.scatter, &influence)).max(0.0).sqrt();
            let has_value = is_known(kind) && is_known(pawn) && pawn_weight > 0.0;
            values.push(PieceValue {
                letter,
                name,
                pawns: if has_value { Some((value, error)) } else { None },
            });
        }
        values
    }

    /// In the middle of an exchange the balance misleads, so a position counts only if the move before it and the two
    /// after it neither capture, promote nor answer a check.
    fn quiet_positions(&self, history: &AnyHistory) -> Vec<(Vec<f64>, f64)> {
        let is_quiet = self.game.quiet_moves(history);
        let moves = history.moves();
        let mut game = history.beginning();
        let mut surplus = None;
        let mut positions: Vec<(Vec<f64>, f64)> = Vec::new();
        for ply in 0..=moves.len() {
            if is_quiet[ply.saturating_sub(1)..moves.len().min(ply + 2)].contains(&false) {
                surplus = None;
            } else {
                let mut features = surplus.get_or_insert_with(|| self.surplus(&game)).clone();
                features.extend([1.0, if game.side_to_move() == Side::White { 1.0 } else { -1.0 }]);
                match positions.iter_mut().rev().find(|(seen, _)| *seen == features) {
                    Some((_, count)) => *count += 1.0,
                    None => positions.push((features, 1.0)),
                }
            }
            if let Some(&next) = moves.get(ply) {
                game.play(next);
            }
        }
        positions
    }

    fn surplus(&self, game: &AnyHistory) -> Vec<f64> {
        let mut surplus = vec![0.0; self.kinds.len()];
        for (side, letter) in game.diagram().cells.iter().filter_map(|cell| cell.piece) {
            if let Some(kind) = self.kinds.iter().position(|known| known.0 == letter) {
                surplus[kind] += if side == Side::White { 1.0 } else { -1.0 };
            }
        }
        surplus
    }

    /// Newton's method.
    fn fit_batch(&mut self) {
        let batch = std::mem::take(&mut self.batch);
        let earlier_weights = self.weights.clone();
        let earlier_curvature = self.curvature.clone();
        for _ in 0..MAX_NEWTON_STEPS {
            let drift: Vec<f64> =
                earlier_weights.iter().zip(&self.weights).map(|(then, now)| then - now).collect();
            let mut gradient = product(&earlier_curvature, &drift);
            self.curvature.clone_from(&earlier_curvature);
            for samples in &batch {
                add_scaled(&mut gradient, &samples.gradient(&self.weights), 1.0);
                samples.add_curvature(&self.weights, &mut self.curvature);
            }
            let step = product(&inverse(self.curvature.clone()), &gradient);
            // A full step can overshoot where results are lopsided.
            let longest = step.iter().fold(0.0, |longest, part| part.abs().max(longest));
            add_scaled(&mut self.weights, &step, 1.0 / longest.max(1.0));
            if longest < SMALL_STEP {
                break;
            }
        }
        for samples in &batch {
            add_outer_product(&mut self.scatter, &samples.gradient(&self.weights), 1.0);
        }
    }
}

impl Samples {
    fn gradient(&self, weights: &[f64]) -> Vec<f64> {
        let mut gradient = vec![0.0; weights.len()];
        for (features, count) in &self.positions {
            add_scaled(
                &mut gradient,
                features,
                count * (self.white_score - expected_score(weights, features)),
            );
        }
        gradient
    }

    fn add_curvature(&self, weights: &[f64], curvature: &mut Matrix) {
        for (features, count) in &self.positions {
            let expected = expected_score(weights, features);
            add_outer_product(curvature, features, count * expected * (1.0 - expected));
        }
    }
}

fn expected_score(weights: &[f64], features: &[f64]) -> f64 {
    1.0 / (1.0 + (-dot(weights, features)).exp())
}

fn product(matrix: &Matrix, vector: &[f64]) -> Vec<f64> {
    matrix.iter().map(|row| dot(row, vector)).collect()
}

fn add_scaled(total: &mut [f64], vector: &[f64], factor: f64) {
    for (sum, part) in total.iter_mut().zip(vector) {
        *sum += factor * part;
    }
}

fn add_outer_product(matrix: &mut Matrix, vector: &[f64], factor: f64) {
    for (row, part) in matrix.iter_mut().zip(vector) {
        add_scaled(row, vector, factor * part);
    }
}
