//! The tensors of a dense net in training, with their optimiser.

use std::collections::BTreeMap;

use tch::{Device, Tensor};
use vibria_model::resnet::is_statistic;
use vibria_model::{Tensors, Weights};

use crate::NetError;
use crate::adam::{Moments, Step};
use crate::convert::{to_plain, to_torch, upload};

pub(crate) type Named = BTreeMap<String, Tensor>;

pub(crate) struct Parameters {
    /// Every parameter, end to end in order of name. A step then launches a dozen kernels, not hundreds.
    all: Tensor,
    /// The parameters, as views of `all`, and any running statistics.
    pub named: Named,
    moments: Moments,
}

impl Parameters {
    pub fn new(weights: &Weights, optimiser: &Tensors, device: Device) -> Result<Self, NetError> {
        let parameters = weights.tensors().iter().filter(|(name, _)| !is_statistic(name));
        let values: Vec<f32> = parameters.flat_map(|(_, tensor)| tensor.values()).copied().collect();
        let all = upload(&values, device);
        let mut named = Named::new();
        let mut start = 0;
        for (name, tensor) in weights.tensors() {
            if is_statistic(name) {
                named.insert(name.clone(), to_torch(tensor, device));
                continue;
            }
            let shape: Vec<i64> = tensor.shape().iter().map(|&length| length as i64).collect();
            let length = tensor.values().len() as i64;
            let view = all.narrow(0, start, length).view(shape.as_slice());
            named.insert(name.clone(), view.detach().set_requires_grad(true));
            start += length;
        }
        Ok(Self { named, moments: Moments::restore("all", &all, optimiser)?, all })
    }

    /// Takes a step down the gradient of `loss`, which must depend on every parameter.
    pub fn descend(&mut self, loss: Tensor, step: Step<'_>) {
        let parameters: Vec<_> = self.named.values().filter(|tensor| tensor.requires_grad()).collect();
        let gradients = Tensor::run_backward(&[loss], &parameters, false, false);
        let gradient = Tensor::cat(&gradients.iter().map(|part| part.reshape([-1])).collect::<Vec<_>>(), 0);
        self.moments.update(&mut self.all, &gradient, step);
    }

    pub fn tensors(&self) -> Tensors {
        to_plain(&self.named)
    }

    pub fn optimiser(&self) -> Tensors {
        let mut saved = Tensors::new();
        self.moments.save(&mut saved);
        saved
    }
}
