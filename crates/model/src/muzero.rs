//! The `muzero` architecture. A hidden state is one vector, `norm` is a layer norm with no weights, and each block is
//! `x + second · relu(first · norm(x) + bias)`:
//!
//! ```text
//! state   = norm(blocks(representation.input · planes + bias))
//! state'  = norm(blocks(dynamics.input · state + rows of the move's origin, destination and kind))
//! outputs = prediction.heads · relu(prediction.hidden · state + bias) + bias
//! ```
//!
//! The outputs are the logits of a win, a draw and a loss, the logit that the game is over, a logit for each
//! destination, and a `context`. There are too many moves to list, so a move's probability is a product:
//!
//! ```text
//! p(destination)
//! p(origin | destination)       = softmax(policy.origin_head · relu(context + policy.destination[destination]))
//! p(kind | origin, destination) = softmax(policy.kind_head · relu(the same + policy.origin[origin]))
//! ```

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;

use crate::layout::{Init, Layout, random_tensors, shapes_of};
use crate::{
    Architecture, CheckpointError, Encoding, Grid, InlineNet, InputKind, NetSize, Shapes, Tensors, Weights,
};

/// The outputs that come before the destinations.
pub const VALUE_OUTPUTS: usize = 4;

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
        NetSize { channels: 0, ..size }
    }

    fn describe(&self, size: NetSize) -> String {
        let NetSize { blocks, position_width, move_width, .. } = size;
        format!("{blocks}-block MuZero net (widths {position_width} and {move_width})")
    }

    fn shapes(&self, size: NetSize, encoding: Encoding) -> Result<Shapes, CheckpointError> {
        NetSize::check_widths(&[size.position_width, size.move_width])?;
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
    let NetSize { blocks, position_width: width, move_width, .. } = size;
    let cells = grid.cell_count();
    let outputs = VALUE_OUTPUTS + cells + move_width;
    // Only one row of a table is read at a time, so its size does not depend on its width.
    let row_of = |width: usize| Uniform(0.3 * (width as f32).sqrt());

    let mut layout = Layout::new();
    for (name, shape, init) in [
        ("representation.input", vec![width, cells * grid.planes], Uniform(1.0)),
        ("representation.input_bias", vec![width], Constant(0.0)),
        ("dynamics.input", vec![width, width], Uniform(1.0)),
        ("dynamics.origin", vec![cells, width], row_of(width)),
        ("dynamics.destination", vec![cells, width], row_of(width)),
        ("dynamics.kind", vec![grid.move_kinds, width], row_of(width)),
        ("prediction.hidden", vec![width, width], Uniform(1.0)),
        ("prediction.hidden_bias", vec![width], Constant(0.0)),
        ("prediction.heads", vec![outputs, width], Uniform(0.1)),
        ("prediction.heads_bias", vec![outputs], Constant(0.0)),
        ("policy.destination", vec![cells, move_width], Uniform((move_width as f32).sqrt())),
        ("policy.origin", vec![cells, move_width], row_of(move_width)),
        ("policy.origin_head", vec![cells, move_width], Uniform(0.1)),
        ("policy.kind_head", vec![grid.move_kinds, move_width], Uniform(0.1)),
    ] {
        layout.push((name.into(), shape, init));
    }
    for net in ["representation", "dynamics"] {
        for block in 0..blocks {
            layout.push((format!("{net}.block{block}.first"), vec![width, width], Uniform(1.0)));
            layout.push((format!("{net}.block{block}.first_bias"), vec![width], Constant(0.0)));
            layout.push((format!("{net}.block{block}.second"), vec![width, width], Uniform(0.5)));
        }
    }
    layout
}
