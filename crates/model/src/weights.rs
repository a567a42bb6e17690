use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;

use crate::tensor::check_tensors;
use crate::{CheckpointError, Encoding, InlineNet, NetSpec, Tensors};

/// The tensors of a net of any architecture, known to have the right shapes and sane values.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    spec: NetSpec,
    encoding: Encoding,
    tensors: Tensors,
}

impl Weights {
    /// Checks that `tensors` are exactly those of such a net.
    pub fn new(spec: NetSpec, encoding: Encoding, tensors: Tensors) -> Result<Self, CheckpointError> {
        check_tensors(&tensors, spec.architecture.shapes(spec.size, encoding)?)?;
        Ok(Self { spec, encoding, tensors })
    }

    /// An untrained net.
    ///
    /// # Panics
    /// If a size is out of range.
    pub fn random(spec: NetSpec, encoding: Encoding, random: &mut Xoshiro256PlusPlus) -> Self {
        Self::new(spec, encoding, spec.architecture.random(spec.size, encoding, random))
            .expect("a size within range")
    }

    /// The net's architecture and size.
    pub fn spec(&self) -> NetSpec {
        self.spec
    }

    /// What it reads.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The tensors by name.
    pub fn tensors(&self) -> &Tensors {
        &self.tensors
    }

    /// How many numbers they hold.
    pub fn parameter_count(&self) -> usize {
        self.tensors.values().map(|tensor| tensor.values().len()).sum()
    }

    /// The net, ready to evaluate on a core. None if it needs libtorch.
    pub fn inline_net(&self) -> Option<Arc<dyn InlineNet>> {
        self.spec.architecture.inline_net(self)
    }
}
