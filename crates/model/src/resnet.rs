//! The `resnet` architecture's tensors. With `conv` a convolution and its batch norm, and `pool` each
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

use rand::{Rng, RngExt};

use crate::tensor::check_tensors;
use crate::{CheckpointError, Grid, Planes, Tensor, Tensors, Widths};

/// The size of a residual net.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct TowerSize {
    /// Each has two convolutions.
    pub blocks: usize,
    /// The width of the tower.
    pub channels: usize,
    /// The hidden layers of the value head and of the policy head.
    #[serde(flatten)]
    pub heads: Widths,
}

impl TowerSize {
    /// The most blocks that a tower may have.
    pub const MAX_BLOCKS: usize = 64;

    /// A tower of this size.
    pub fn new(blocks: usize, channels: usize, heads: Widths) -> Self {
        Self { blocks, channels, heads }
    }
}

/// A residual net's tensors, known to have the right shapes and sane values.
#[derive(Clone, Debug, PartialEq)]
pub struct ResnetWeights {
    grid: Grid,
    size: TowerSize,
    tensors: Tensors,
}

#[derive(Clone, Copy)]
enum Start {
    Constant(f32),
    /// Uniform, with this deviation over the root of the inputs to one output.
    Random(f32),
}

impl ResnetWeights {
    /// Checks that `tensors` are exactly those of a net of this size for the game `G`.
    pub fn new<G: Planes>(size: TowerSize, tensors: Tensors) -> Result<Self, CheckpointError> {
        Self::checked(G::GRID, size, tensors)
    }

    /// The same net with other values.
    pub fn with_tensors(&self, tensors: Tensors) -> Result<Self, CheckpointError> {
        Self::checked(self.grid, self.size, tensors)
    }

    /// An untrained net.
    ///
    /// # Panics
    /// If the size is out of range.
    pub fn random<G: Planes>(size: TowerSize, random: &mut impl Rng) -> Self {
        let tensors = layout(G::GRID, size).into_iter().map(|(name, shape, start)| {
            let inputs = shape[usize::from(shape.len() > 1)..].iter().product::<usize>() as f32;
            let draw = |_| match start {
                Start::Constant(value) => value,
                Start::Random(gain) => gain * (3.0 / inputs).sqrt() * random.random_range(-1.0..1.0),
            };
            let values = (0..shape.iter().product()).map(draw).collect();
            (name, Tensor::new(shape, values))
        });
        Self::new::<G>(size, tensors.collect()).expect("a size within range")
    }

    /// Whether a tensor is a running statistic of a batch norm, which no gradient changes.
    pub fn is_statistic(name: &str) -> bool {
        name.ends_with(".mean") || name.ends_with(".variance")
    }

    /// The board that the net reads.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// The net's size.
    pub fn size(&self) -> TowerSize {
        self.size
    }

    /// The tensors by name.
    pub fn tensors(&self) -> &Tensors {
        &self.tensors
    }

    fn checked(grid: Grid, size: TowerSize, tensors: Tensors) -> Result<Self, CheckpointError> {
        Widths::check([size.channels, size.heads.position_width, size.heads.move_width])?;
        if !(1..=TowerSize::MAX_BLOCKS).contains(&size.blocks) {
            return Err(CheckpointError::Mismatched(format!(
                "a tower has 1 to {} blocks",
                TowerSize::MAX_BLOCKS
            )));
        }
        check_tensors(
            &tensors,
            layout(grid, size).into_iter().map(|(name, shape, _)| (name, shape)).collect(),
        )?;
        Ok(Self { grid, size, tensors })
    }
}

fn layout(grid: Grid, TowerSize { blocks, channels, heads }: TowerSize) -> Vec<(String, Vec<usize>, Start)> {
    use Start::{Constant, Random};
    let convolution = |name: String, inputs: usize, scale: f32| {
        let norm = [("scale", scale), ("shift", 0.0), ("mean", 0.0), ("variance", 1.0)]
            .map(|(part, value)| (format!("{name}.{part}"), vec![channels], Constant(value)));
        [(format!("{name}.kernel"), vec![channels, grid.kernel_size(), inputs], Random(1.0))]
            .into_iter()
            .chain(norm)
    };
    let mut all: Vec<_> = convolution("stem".into(), grid.planes, 1.0).collect();
    for block in 0..blocks {
        all.extend(convolution(format!("block{block}.first"), channels, 1.0));
        // Together the blocks start by adding about as much as the stem gives, however many they are.
        all.extend(convolution(format!("block{block}.second"), channels, (blocks as f32).sqrt().recip()));
        if block % 2 == 1 {
            all.push((format!("block{block}.pool"), vec![channels, 2 * channels], Random(0.1)));
        }
    }
    let Widths { position_width, move_width } = heads;
    let rest = [
        ("place", vec![grid.cell_count(), channels], Random(0.5)),
        ("value.hidden", vec![position_width, 2 * channels], Random(0.5)),
        ("value.hidden_bias", vec![position_width], Constant(0.1)),
        ("value.head", vec![4, position_width], Random(0.1)),
        ("value.bias", vec![4], Constant(0.0)),
        ("policy.ends", vec![2 * move_width, channels], Random(0.7)),
        ("policy.kind", vec![grid.move_kinds, move_width], Random(0.5)),
        ("policy.head", vec![move_width], Random(0.3)),
    ];
    all.extend(rest.map(|(name, shape, start)| (name.into(), shape, start)));
    all
}
