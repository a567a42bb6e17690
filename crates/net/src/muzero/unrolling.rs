//! The hidden states of a batch. Only a sample's first position is looked at, and the rest are foreseen from its moves.

use tch::{Kind, Tensor};
use vibria_model::MoveAddress;

use super::functions::{Functions, Moves};
use crate::Batch;
use crate::convert::upload;

/// The share of a state's gradient that reaches the state before it. MuZero's is the same.
const GRADIENT_SHARE: f64 = 0.5;

/// A batch's rows by their depth, which is how many moves they lie beyond their sample's first position.
pub(super) struct Unrolling {
    first_rows: Vec<i64>,
    /// From depth 1 on. There is always one, so that every parameter has a gradient.
    levels: Vec<Level>,
}

#[derive(Default)]
struct Level {
    rows: Vec<i64>,
    /// For each, the place of the position before it in the level above.
    parents: Vec<i64>,
    moves: Vec<MoveAddress>,
}

impl Unrolling {
    pub fn new(batch: &Batch) -> Self {
        let positions = batch.inputs.planes();
        let mut unrolling = Self { first_rows: Vec::new(), levels: vec![Level::default()] };
        let mut steps = batch.targets.steps.iter().peekable();
        let mut depth = 0;
        let mut place = 0;
        let mut first_move = 0;
        for (row, &move_count) in positions.move_counts().iter().enumerate() {
            if depth == 0 {
                place = unrolling.first_rows.len();
                unrolling.first_rows.push(row as i64);
            }
            if let Some(step) = steps.next_if(|step| step.from == row) {
                if depth == unrolling.levels.len() {
                    unrolling.levels.push(Level::default());
                }
                let level = &mut unrolling.levels[depth];
                level.parents.push(place as i64);
                level.moves.push(positions.moves()[first_move + step.played]);
                place = level.rows.len();
                level.rows.push(row as i64 + 1);
                depth += 1;
            } else {
                depth = 0;
            }
            first_move += move_count;
        }
        unrolling
    }

    /// A state for each row, and the mean squared distance of the foreseen ones from those of the real positions.
    pub fn states(&self, functions: &Functions<'_>, planes: &Tensor) -> (Tensor, Tensor) {
        let device = planes.device();
        let first_rows = upload(&self.first_rows, device);
        let mut by_depth = vec![functions.representation(&planes.index_select(0, &first_rows))];
        let mut later_rows = Vec::new();
        for (depth, level) in self.levels.iter().enumerate() {
            let mut parents = by_depth[depth].index_select(0, &upload(&level.parents, device));
            if depth > 0 {
                parents = parents.detach().lerp(&parents, GRADIENT_SHARE);
            }
            by_depth.push(functions.dynamics(&parents, &Moves::new(&level.moves, 1, device)));
            later_rows.extend_from_slice(&level.rows);
        }
        let states = Tensor::cat(&by_depth, 0);

        // With a gradient here too, the two nets could agree by saying nothing.
        let real_planes = planes.index_select(0, &upload(&later_rows, device));
        let real = tch::no_grad(|| functions.representation(&real_planes));
        let foreseen = states.narrow(0, self.first_rows.len() as i64, later_rows.len() as i64);
        let distance = (foreseen - &real).square().sum(Kind::Float) / real.numel().max(1) as f64;

        let mut places = vec![0; self.first_rows.len() + later_rows.len()];
        for (place, &row) in self.first_rows.iter().chain(&later_rows).enumerate() {
            places[row as usize] = place as i64;
        }
        (states.index_select(0, &upload(&places, device)), distance)
    }
}
