//! The kinds of net. Each is one module here and one in `vibria_net`, and joins [`ARCHITECTURES`].

use std::fmt;
use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{
    CheckpointError, Encoding, InlineNet, InputKind, Shapes, Tensor, Tensors, Weights, muzero, nnue, resnet,
    sparse,
};

/// Every architecture.
pub const ARCHITECTURES: &[&dyn Architecture] =
    &[&nnue::Nnue, &sparse::Sparse, &resnet::Resnet, &muzero::MuZero];

/// The architecture that settings and checkpoints call by this name.
pub fn architecture_named(name: &str) -> Option<&'static dyn Architecture> {
    ARCHITECTURES.iter().copied().find(|architecture| architecture.name() == name)
}

/// What a kind of net is, apart from how libtorch trains it.
pub trait Architecture: Sync {
    /// Its name in settings and checkpoints.
    fn name(&self) -> &'static str;

    /// What it reads.
    fn input_kind(&self) -> InputKind;

    /// Whether it learns what moves lead to, and so needs games that are unrolled.
    fn has_dynamics(&self) -> bool {
        false
    }

    /// `size`, with 0 for all that this architecture has no use for.
    fn own_size(&self, size: NetSize) -> NetSize;

    /// A net of this size, in a few words.
    fn describe(&self, size: NetSize) -> String;

    /// The name and shape of each tensor, unless the size is out of range.
    fn shapes(&self, size: NetSize, encoding: Encoding) -> Result<Shapes, CheckpointError>;

    /// The tensors of an untrained net.
    fn random(&self, size: NetSize, encoding: Encoding, random: &mut Xoshiro256PlusPlus) -> Tensors;

    /// A stored tensor of the net or of its optimiser, in today's shape.
    fn migrate(&self, _name: &str, stored: Tensor) -> Tensor {
        stored
    }

    /// The net, ready to evaluate on a core. None if it needs libtorch.
    fn inline_net(&self, weights: &Weights) -> Option<Arc<dyn InlineNet>>;
}

impl PartialEq for dyn Architecture {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Debug for dyn Architecture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Serialize for dyn Architecture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for &'static dyn Architecture {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        architecture_named(&String::deserialize(deserializer)?).ok_or_else(|| {
            let names: Vec<_> = ARCHITECTURES.iter().map(|architecture| architecture.name()).collect();
            de::Error::custom(format!("expected one of {}", names.join(", ")))
        })
    }
}

/// The size of a net of any architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NetSize {
    /// Residual blocks, each of two convolutions.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub blocks: usize,
    /// The width of the tower.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub channels: usize,
    /// The hidden layer that describes the position.
    pub position_width: usize,
    /// The hidden layer that describes one move.
    pub move_width: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl NetSize {
    /// Widths are multiples of this, which is a cache line of weights.
    pub const WIDTH_STEP: usize = 16;
    /// The widest a layer may be.
    pub const MAX_WIDTH: usize = 1024;
    /// The most blocks that a tower may have.
    pub const MAX_BLOCKS: usize = 64;

    pub(crate) fn check_blocks(self) -> Result<(), CheckpointError> {
        if (1..=Self::MAX_BLOCKS).contains(&self.blocks) {
            return Ok(());
        }
        Err(CheckpointError::Mismatched(format!("a tower has 1 to {} blocks", Self::MAX_BLOCKS)))
    }

    pub(crate) fn check_widths(widths: &[usize]) -> Result<(), CheckpointError> {
        for width in widths {
            if width % Self::WIDTH_STEP != 0 || !(1..=Self::MAX_WIDTH).contains(width) {
                let rule =
                    format!("widths must be multiples of {} up to {}", Self::WIDTH_STEP, Self::MAX_WIDTH);
                return Err(CheckpointError::Mismatched(rule));
            }
        }
        Ok(())
    }
}

impl Default for NetSize {
    fn default() -> Self {
        Self { blocks: 4, channels: 32, position_width: 64, move_width: 16 }
    }
}

/// A net's architecture and size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NetSpec {
    /// Its kind.
    #[serde(rename = "kind")]
    pub architecture: &'static dyn Architecture,
    /// Its size.
    #[serde(flatten)]
    pub size: NetSize,
}

impl NetSpec {
    /// A net of this architecture, which takes what it needs from `size`.
    pub fn new(architecture: &'static dyn Architecture, size: NetSize) -> Self {
        Self { architecture, size: architecture.own_size(size) }
    }
}

impl fmt::Display for NetSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.architecture.describe(self.size))
    }
}
