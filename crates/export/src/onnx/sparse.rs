//! The two architectures that read features.

use onnx_rs::ast::{DataType, Dimension};
use vibria_model::nnue::{MOVE_SCALE, POLICY_HEAD_SCALE, POSITION_SCALE, perspectives};
use vibria_model::{Tensor, Weights};

use super::graph::{Graph, Wire, fixed};
use super::{Logits, MOVES, POSITIONS};

/// The tensors of either, in one form.
struct Net<'a> {
    weights: &'a Weights,
    /// With a whole row for each feature.
    position_embedding: Vec<f32>,
    move_embedding: Vec<f32>,
    policy_head: Vec<f32>,
    /// The width of a perspective, whose first lane is linear.
    row_width: usize,
    /// What the context is rounded to a multiple of.
    context_step: Option<f32>,
}

pub(super) fn sparse(graph: &mut Graph, weights: &Weights) -> Logits {
    let values = |name: &str| weights.tensors()[name].values().to_vec();
    let net = Net {
        weights,
        position_embedding: values("position_embedding"),
        move_embedding: values("move_embedding"),
        policy_head: values("policy_head"),
        row_width: weights.spec().size.position_width,
        context_step: None,
    };
    net.logits(graph)
}

/// It is rounded as it is in play, or the outputs would differ in the third digit.
pub(super) fn nnue(graph: &mut Graph, weights: &Weights) -> Logits {
    let rounded = |name: &str, scale: f32| -> Vec<f32> {
        weights.tensors()[name]
            .values()
            .iter()
            .map(|value| (value * scale).round_ties_even() / scale)
            .collect()
    };
    let perspectives = perspectives(weights.encoding());
    let row_width = weights.spec().size.position_width / perspectives;
    let table = rounded("position_embedding", POSITION_SCALE);
    let rows: Vec<_> = table.chunks(row_width).collect();
    let mut position_embedding = Vec::new();
    for feature in 0..rows.len() {
        for perspective in 0..perspectives {
            position_embedding.extend_from_slice(rows[feature ^ perspective]);
        }
    }
    let net = Net {
        weights,
        position_embedding,
        move_embedding: rounded("move_embedding", MOVE_SCALE),
        policy_head: rounded("policy_head", POLICY_HEAD_SCALE),
        row_width,
        context_step: Some(MOVE_SCALE.recip()),
    };
    net.logits(graph)
}

impl Net<'_> {
    fn logits(self, graph: &mut Graph) -> Logits {
        let tensors = self.weights.tensors();
        let width = self.weights.spec().size.position_width;
        let move_width = self.weights.spec().size.move_width;
        let per_move = self.weights.encoding().input_shape().features_per_move;
        let own =
            graph.input("position_features", DataType::Int32, &[POSITIONS, Dimension::Param("features")]);
        let move_input = graph.input("move_features", DataType::Int32, &[POSITIONS, MOVES, fixed(per_move)]);

        let mut sums = sum_of_rows(graph, self.position_embedding, width, own);
        if let Some(bias) = tensors.get("position_bias") {
            let bias = graph.tensor(bias);
            sums = graph.apply("Add", &[sums, bias]);
        }
        let hidden = activate(graph, sums, width, self.row_width);
        let head = Tensor::new(vec![3, width], tensors["value_head"].values()[..3 * width].into());
        let bias = Tensor::new(vec![3], tensors["value_bias"].values()[..3].into());
        let wdl = graph.linear(hidden, &head, Some(&bias));

        let projection = graph.tensor(&tensors["context"]);
        let mut context = graph.apply("MatMul", &[hidden, projection]);
        if let Some(step) = self.context_step {
            let step = graph.scalar(step);
            context = graph.apply("Div", &[context, step]);
            context = graph.apply("Round", &[context]);
            context = graph.apply("Mul", &[context, step]);
        }
        let context = graph.apply_to("Unsqueeze", context, &[1]);
        let sums = sum_of_rows(graph, self.move_embedding, move_width, move_input);
        let sums = graph.apply("Add", &[sums, context]);
        let hidden = activate(graph, sums, move_width, move_width);
        let head = graph.floats(&[move_width], self.policy_head);
        Logits { wdl, moves: graph.apply("MatMul", &[hidden, head]), move_input }
    }
}

/// The table gets a last row of zeros, which is the one that padding picks.
fn sum_of_rows(graph: &mut Graph, mut table: Vec<f32>, width: usize, features: Wire) -> Wire {
    table.resize(table.len() + width, 0.0);
    let table = graph.floats(&[table.len() / width, width], table);
    let rows = graph.apply("Gather", &[table, features]);
    graph.sum(rows, -2)
}

/// A ReLU that leaves the first lane of each row alone.
fn activate(graph: &mut Graph, sums: Wire, width: usize, row_width: usize) -> Wire {
    let floors = (0..width).map(|lane| if lane % row_width == 0 { f32::MIN } else { 0.0 }).collect();
    let floors = graph.floats(&[width], floors);
    graph.apply("Max", &[sums, floors])
}
