//! AdamW. tch's own optimisers cannot save their moments, and a resumed run needs them.

use tch::Tensor;
use vibria_model::Tensors;

use crate::convert::{to_plain, to_torch};
use crate::{NetError, OptimiserSettings};

const BETA1: f64 = 0.9;
const BETA2: f64 = 0.999;
/// Added to every gradient, so that the moments of unused rows never decay into slow subnormal numbers.
const MIN_GRADIENT: f64 = 1e-15;

/// The running means of one parameter's gradient and of its square.
pub(crate) struct Moments {
    name: &'static str,
    mean: Tensor,
    square: Tensor,
}

impl Moments {
    /// The moments of `parameter` in `saved`, or zeros if nothing at all was saved.
    pub fn restore(name: &'static str, parameter: &Tensor, saved: &Tensors) -> Result<Self, NetError> {
        let restore = |key: String| {
            if saved.is_empty() {
                return Ok(parameter.detach().zeros_like());
            }
            let tensor = saved.get(&key).map(|tensor| to_torch(tensor, parameter.device()));
            tensor
                .filter(|tensor| tensor.size() == parameter.size())
                .ok_or(NetError::MismatchedOptimiser(key))
        };
        Ok(Self { name, mean: restore(format!("{name}.mean"))?, square: restore(format!("{name}.square"))? })
    }

    pub fn save(&self, saved: &mut Tensors) {
        saved.insert(format!("{}.mean", self.name), to_plain(&self.mean));
        saved.insert(format!("{}.square", self.name), to_plain(&self.square));
    }

    /// Takes the `step`-th step, counted from 1.
    pub fn update(
        &mut self,
        parameter: &Tensor,
        mut gradient: Tensor,
        step: u64,
        rate: f64,
        settings: &OptimiserSettings,
    ) {
        gradient += MIN_GRADIENT;
        let _ = self.mean.lerp_(&gradient, 1.0 - BETA1);
        let _ = self.square.lerp_(&gradient.square_(), 1.0 - BETA2);

        let mean_correction = 1.0 - BETA1.powf(step as f64);
        let square_correction = 1.0 - BETA2.powf(step as f64);
        let step_size = rate * square_correction.sqrt() / mean_correction;
        let mut divisor = self.square.sqrt_out(&gradient);
        divisor += settings.epsilon;
        divisor *= -step_size.recip();
        let mut weights = parameter.detach();
        weights *= 1.0 - rate * settings.weight_decay;
        let _ = weights.addcdiv_(&self.mean, &divisor);
    }
}
