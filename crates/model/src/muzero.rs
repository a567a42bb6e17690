//! The `muzero` architecture. A hidden state has some channels for each cell of the grid. `norm` is a layer norm of each
//! cell with no weights, `pool` is each channel's mean and maximum, and a block is:
//!
//! ```text
//! h = relu(first(norm(x)));  x = x + second(h) + pool(h) · pool
//! ```
//!
//! The three functions are these, where `turn` moves each cell to its place in the opponent's view of the board:
//!
//! ```text
//! state   = norm(blocks(representation.input(planes) + place))
//! state'  = norm(blocks(turn(dynamics.input · state + origin[kind] at the origin + destination[kind] at the destination)))
//! h       = relu(prediction.hidden · state)
//! outputs = value.head · relu(value.hidden · pool(h))
//! ```
//!
//! The outputs are the logits of a win, a draw and a loss, and the logit that the game is over. `policy.cells · h` gives each
//! cell a logit, a `stay`, a `query` and a `key`. There are too many moves to list, so a move's probability is a product:
//!
//! ```text
//! p(destination)                = softmax(logit)
//! p(origin | destination)       = softmax(query[destination] · key[origin], plus stay[destination] if they are one cell)
//! p(kind | origin, destination) = softmax(policy.kind · (query[destination] + key[origin]))
//! ```

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;

use crate::layout::{Init, Layout, random_tensors, shapes_of};
use crate::{
    Architecture, CheckpointError, Encoding, Grid, InlineNet, InputKind, NetSize, Shapes, Tensors, Weights,
};

/// Representation, dynamics and prediction nets, with which a search needs the rules only at its root.
pub struct MuZero;

impl Architecture for MuZero {
    fn name(&self) -> &'static str {
        "muzero"
    }

    fn input_kind(&self) -> InputKind {
        InputKind::Planes
    }

    fn has_dynamics(&self) -> bool {
        true
    }

    fn own_size(&self, size: NetSize) -> NetSize {
        size
    }

    fn describe(&self, size: NetSize) -> String {
        let NetSize { blocks, channels, position_width, move_width } = size;
        format!("{blocks}×{channels} MuZero net (widths {position_width} and {move_width})")
    }

    fn shapes(&self, size: NetSize, encoding: Encoding) -> Result<Shapes, CheckpointError> {
        NetSize::check_widths(&[size.channels, size.position_width, size.move_width])?;
        size.check_blocks()?;
        Ok(shapes_of(layout(size, encoding.grid())))
    }

    fn random(&self, size: NetSize, encoding: Encoding, random: &mut Xoshiro256PlusPlus) -> Tensors {
        random_tensors(layout(size, encoding.grid()), random)
    }

    fn inline_net(&self, _weights: &Weights) -> Option<Arc<dyn InlineNet>> {
        None
    }
}

fn layout(size: NetSize, grid: Grid) -> Layout {
    use Init::{Constant, Uniform};
    let NetSize { blocks, channels, position_width, move_width } = size;
    // Only one row of a table is read at a time, so its size does not depend on its width.
    let row = |deviation: f32| Uniform(deviation * (channels as f32).sqrt());
    let mut layout: Layout = vec![
        ("representation.place".into(), vec![grid.cell_count(), channels], row(0.1)),
        ("dynamics.origin".into(), vec![grid.move_kinds, channels], row(0.7)),
        ("dynamics.destination".into(), vec![grid.move_kinds, channels], row(0.7)),
    ];
    let mut add_layer = |name: &str, shape: Vec<usize>, gain: f32| {
        layout.push((format!("{name}_bias"), vec![shape[0]], Constant(0.0)));
        layout.push((name.into(), shape, Uniform(gain)));
    };
    add_layer("representation.input", vec![channels, 3, 3, grid.planes], 1.0);
    add_layer("dynamics.input", vec![channels, channels], 1.0);
    for net in ["representation", "dynamics"] {
        for block in 0..blocks {
            add_layer(&format!("{net}.block{block}.first"), vec![channels, 3, 3, channels], 1.0);
            add_layer(&format!("{net}.block{block}.second"), vec![channels, 3, 3, channels], 0.5);
            add_layer(&format!("{net}.block{block}.pool"), vec![channels, 2 * channels], 0.1);
        }
    }
    add_layer("prediction.hidden", vec![channels, channels], 1.0);
    add_layer("value.hidden", vec![position_width, 2 * channels], 0.5);
    add_layer("value.head", vec![4, position_width], 0.1);
    add_layer("policy.cells", vec![2 + 2 * move_width, channels], 0.3);
    add_layer("policy.kind", vec![grid.move_kinds, move_width], 0.3);
    layout
}
