//! A net of either architecture.

use std::fmt;

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::{CheckpointError, Encode, ResnetWeights, SparseShape, SparseWeights, Tensors, TowerSize, Widths};

/// A net's kind and size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Architecture {
    /// Sums of embeddings, evaluated inline on a core.
    Sparse(Widths),
    /// A residual tower, evaluated in batches on a device.
    Resnet(TowerSize),
}

impl Architecture {
    pub(crate) const KINDS: [&str; 2] = ["sparse", "resnet"];

    pub(crate) fn encoding_version<G: Encode>(self) -> u32 {
        match self {
            Self::Sparse(_) => G::ENCODING_VERSION,
            Self::Resnet(_) => G::PLANES_VERSION,
        }
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths = match self {
            Self::Sparse(widths) => formatter.write_str("sparse net").map(|()| widths),
            Self::Resnet(size) => {
                write!(formatter, "{}×{} resnet", size.blocks, size.channels).map(|()| &size.heads)
            }
        }?;
        write!(formatter, " (widths {} and {})", widths.position_width, widths.move_width)
    }
}

/// A net's tensors, known to have the right shapes and sane values.
#[derive(Clone, Debug, PartialEq)]
pub enum Weights {
    /// Of a sparse net.
    Sparse(SparseWeights),
    /// Of a residual net.
    Resnet(ResnetWeights),
}

impl Weights {
    /// Checks that `tensors` are exactly those of such a net for the game `G`.
    pub fn new<G: Encode>(architecture: Architecture, tensors: Tensors) -> Result<Self, CheckpointError> {
        match architecture {
            Architecture::Sparse(widths) => {
                SparseWeights::new(SparseShape::new::<G>(widths), tensors).map(Self::Sparse)
            }
            Architecture::Resnet(size) => ResnetWeights::new::<G>(size, tensors).map(Self::Resnet),
        }
    }

    /// An untrained net.
    ///
    /// # Panics
    /// If a size is out of range.
    pub fn random<G: Encode>(architecture: Architecture, random: &mut impl Rng) -> Self {
        match architecture {
            Architecture::Sparse(widths) => {
                Self::Sparse(SparseWeights::random(SparseShape::new::<G>(widths), random))
            }
            Architecture::Resnet(size) => Self::Resnet(ResnetWeights::random::<G>(size, random)),
        }
    }

    /// The net's kind and size.
    pub fn architecture(&self) -> Architecture {
        match self {
            Self::Sparse(weights) => Architecture::Sparse(weights.shape().widths),
            Self::Resnet(weights) => Architecture::Resnet(weights.size()),
        }
    }

    /// The tensors by name.
    pub fn tensors(&self) -> &Tensors {
        match self {
            Self::Sparse(weights) => weights.tensors(),
            Self::Resnet(weights) => weights.tensors(),
        }
    }
}
