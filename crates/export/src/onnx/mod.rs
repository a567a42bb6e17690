//! A net as an ONNX model. Each architecture's formulas are in `vibria_model`.

mod graph;
mod muzero;
mod resnet;
mod sparse;

use onnx_rs::ast::{DataType, Dimension};
use vibria_model::{Grid, Weights};

use self::graph::{Graph, Setting, Wire, fixed};
use crate::arrays::PADDING;

const POSITIONS: Dimension<'static> = Dimension::Param("positions");
const MOVES: Dimension<'static> = Dimension::Param("moves");
/// The logit of padding. Nothing real comes near it.
const NO_MOVE: f32 = -1e30;

/// What an architecture computes.
struct Logits {
    /// Positions × 3.
    wdl: Wire,
    /// Positions × moves.
    moves: Wire,
    /// The input that describes the moves, which tells the padding.
    move_input: Wire,
}

/// The bytes of a `.onnx` file.
pub fn onnx_bytes(weights: &Weights) -> Vec<u8> {
    let mut graph = Graph::default();
    let logits = match weights.spec().architecture.name() {
        "nnue" => sparse::nnue(&mut graph, weights),
        "sparse" => sparse::sparse(&mut graph, weights),
        "resnet" => resnet::resnet(&mut graph, weights),
        "muzero" => muzero::root(&mut graph, weights),
        other => unreachable!("{other} has no graph"),
    };
    add_outputs(&mut graph, &logits);

    let encoding = weights.encoding();
    let version = encoding.version.to_string();
    let metadata =
        [("game", encoding.game), ("inputs", encoding.kind().name()), ("encoding_version", &version)];
    graph.to_bytes(&format!("A {} for {}", weights.spec(), encoding.game), &metadata)
}

fn add_outputs(graph: &mut Graph, logits: &Logits) {
    let wdl = graph.apply("Softmax", &[logits.wdl]);
    let worth = graph.floats(&[3], vec![1.0, 0.0, -1.0]);
    let value = graph.apply("MatMul", &[wdl, worth]);

    let first_parts = graph.column(logits.move_input, 0);
    let first_parts = graph.cast_to_floats(first_parts);
    let padding = graph.scalar(PADDING as f32);
    let is_move = graph.apply("Greater", &[first_parts, padding]);
    let no_move = graph.scalar(NO_MOVE);
    let masked = graph.apply("Where", &[is_move, logits.moves, no_move]);
    let probabilities = graph.apply("Softmax", &[masked]);
    // A position with no move would share its probability among the padding.
    let zero = graph.scalar(0.0);
    let policy = graph.apply("Where", &[is_move, probabilities, zero]);

    graph.output("value", value, &[POSITIONS]);
    graph.output("wdl", wdl, &[POSITIONS, fixed(3)]);
    graph.output("policy", policy, &[POSITIONS, MOVES]);
}

/// The planes as floats, and the moves.
fn plane_inputs(graph: &mut Graph, grid: Grid) -> (Wire, Wire) {
    let shape = [POSITIONS, fixed(grid.planes), fixed(grid.rows), fixed(grid.columns)];
    let planes = graph.input("planes", DataType::Uint8, &shape);
    let moves = graph.input("moves", DataType::Int32, &[POSITIONS, MOVES, fixed(3)]);
    (graph.cast_to_floats(planes), moves)
}

/// From an image to positions × cells × channels.
fn by_cell(graph: &mut Graph, image: Wire) -> Wire {
    let flat = graph.apply_to("Reshape", image, &[0, 0, -1]);
    graph.apply_with("Transpose", &[flat], &[("perm", Setting::Ints(vec![0, 2, 1]))])
}

/// From a table of positions × cells × channels, the row of each move's origin (`end` 0) or destination (1).
fn rows_at(graph: &mut Graph, table: Wire, moves: Wire, end: usize) -> Wire {
    let cells = graph.slice(moves, end, end + 1);
    let cells = graph.cast_to_integers(cells);
    graph.apply_with("GatherND", &[table, cells], &[("batch_dims", Setting::Int(1))])
}
