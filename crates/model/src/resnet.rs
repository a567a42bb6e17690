//! The `resnet` architecture. With `conv` a convolution and its batch norm, and `pool` each
//! channel's mean and maximum over the board:
//!
//! ```text
//! x        = relu(stem(planes) + place)
//! h        = relu(first(x));  x = relu(x + second(h) + pool(h) · pool)    each block; odd ones alone pool
//! outputs  = value.head · relu(value.hidden · pool(x) + value.hidden_bias) + value.bias
//! logit(m) = policy.head · relu(ends(x[origin]) + ends'(x[destination]) + policy.kind[kind of m])
//! ```
//!
//! The outputs are the logits of a win, a draw and a loss, and ln(1 + the plies left).

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;

use crate::layout::{Init, Layout, random_tensors, shapes_of};
use crate::{
    Architecture, CheckpointError, Encoding, Grid, InlineNet, InputKind, NetSize, Shapes, Tensors, Weights,
};

/// What a batch norm adds to a variance.
pub const NORM_EPSILON: f64 = 1e-5;

/// A residual tower, as AlphaZero has, evaluated in batches on a device.
pub struct Resnet;

/// Whether a tensor is a running statistic of a batch norm, which no gradient changes.
pub fn is_statistic(name: &str) -> bool {
    name.ends_with(".mean") || name.ends_with(".variance")
}

impl Architecture for Resnet {
    fn name(&self) -> &'static str {
        "resnet"
    }

    fn input_kind(&self) -> InputKind {
        InputKind::Planes
    }

    fn own_size(&self, size: NetSize) -> NetSize {
        size
    }

    fn describe(&self, size: NetSize) -> String {
        let NetSize { blocks, channels, position_width, move_width } = size;
        format!("{blocks}×{channels} resnet (widths {position_width} and {move_width})")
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
    let add_convolution = |layout: &mut Layout, name: &str, inputs: usize, scale: f32| {
        layout.push((format!("{name}.kernel"), vec![channels, grid.kernel_size(), inputs], Uniform(1.0)));
        for (part, value) in [("scale", scale), ("shift", 0.0), ("mean", 0.0), ("variance", 1.0)] {
            layout.push((format!("{name}.{part}"), vec![channels], Constant(value)));
        }
    };
    let mut layout = Layout::new();
    add_convolution(&mut layout, "stem", grid.planes, 1.0);
    for block in 0..blocks {
        add_convolution(&mut layout, &format!("block{block}.first"), channels, 1.0);
        // Together the blocks start by adding about as much as the stem gives, however many they are.
        add_convolution(
            &mut layout,
            &format!("block{block}.second"),
            channels,
            (blocks as f32).sqrt().recip(),
        );
        if block % 2 == 1 {
            layout.push((format!("block{block}.pool"), vec![channels, 2 * channels], Uniform(0.1)));
        }
    }
    for (name, shape, init) in [
        ("place", vec![grid.cell_count(), channels], Uniform(0.5)),
        ("value.hidden", vec![position_width, 2 * channels], Uniform(0.5)),
        ("value.hidden_bias", vec![position_width], Constant(0.1)),
        ("value.head", vec![4, position_width], Uniform(0.1)),
        ("value.bias", vec![4], Constant(0.0)),
        ("policy.ends", vec![2 * move_width, channels], Uniform(0.7)),
        ("policy.kind", vec![grid.move_kinds, move_width], Uniform(0.5)),
        ("policy.head", vec![move_width], Uniform(0.3)),
    ] {
        layout.push((name.into(), shape, init));
    }
    layout
}
