//! AdamW. tch's own optimisers cannot save their moments, and a resumed run needs them.

use multiversion::multiversion;
use tch::{Device, Tensor};
use vibria_model::Tensors;

use crate::convert::{numbers, numbers_mut, restore, to_plain};
use crate::{NetError, OptimiserSettings};

const BETA1: f64 = 0.9;
const BETA2: f64 = 0.999;
/// Added to every gradient, so that the moments of unused rows never decay into slow subnormal numbers.
const MIN_GRADIENT: f64 = 1e-15;
/// Decay leaves a weight as it is once it is this small, for the same reason.
const MIN_DECAYED_WEIGHT: f32 = 1e-20;

/// One step of the optimiser.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    /// Counted from 1.
    pub number: u64,
    /// The learning rate, after the warm-up and the schedule.
    pub rate: f64,
    /// How many times faster than that one parameter learns. It decays no faster.
    pub speed: f64,
    /// The share of the weight decay that it has.
    pub decay_share: f64,
    pub settings: &'a OptimiserSettings,
}

impl Step<'_> {
    /// With the correction for moments that start at zero.
    fn size(self) -> f64 {
        let mean_correction = 1.0 - BETA1.powf(self.number as f64);
        let square_correction = 1.0 - BETA2.powf(self.number as f64);
        self.rate * self.speed * square_correction.sqrt() / mean_correction
    }

    fn decay(self) -> f64 {
        1.0 - self.rate * self.decay_share * self.settings.decay_at(self.number)
    }
}

/// The running means of one parameter's gradient and of its square.
pub(crate) struct Moments {
    name: &'static str,
    mean: Tensor,
    square: Tensor,
}

impl Moments {
    /// The moments of `parameter` in `saved`, or zeros if nothing at all was saved.
    pub fn restore(name: &'static str, parameter: &Tensor, saved: &Tensors) -> Result<Self, NetError> {
        let moment = |key: String| {
            if saved.is_empty() {
                Ok(parameter.detach().zeros_like())
            } else {
                restore(saved, key, parameter)
            }
        };
        Ok(Self { name, mean: moment(format!("{name}.mean"))?, square: moment(format!("{name}.square"))? })
    }

    pub fn save(&self, saved: &mut Tensors) {
        let name = self.name;
        saved.extend(to_plain([
            (format!("{name}.mean"), &self.mean),
            (format!("{name}.square"), &self.square),
        ]));
    }

    /// The means and the squares, which must be on the CPU.
    pub fn numbers_mut(&mut self) -> [&mut [f32]; 2] {
        [&mut self.mean, &mut self.square].map(numbers_mut)
    }

    pub fn update(&mut self, parameter: &mut Tensor, gradient: &Tensor, step: Step<'_>) {
        if parameter.device() == Device::Cpu && parameter.is_contiguous() && gradient.is_contiguous() {
            let [mean, square] = self.numbers_mut();
            update_in_one_pass(numbers_mut(parameter), numbers(gradient), mean, square, step);
        } else {
            self.update_in_libtorch(parameter, gradient, step);
        }
    }

    pub fn update_in_libtorch(&mut self, parameter: &Tensor, gradient: &Tensor, step: Step<'_>) {
        let mut gradient = gradient + MIN_GRADIENT;
        let _ = self.mean.lerp_(&gradient, 1.0 - BETA1);
        let _ = self.square.lerp_(&gradient.square_(), 1.0 - BETA2);
        let mut divisor = self.square.sqrt_out(&gradient);
        divisor += step.settings.epsilon;
        divisor *= -step.size().recip();
        let mut weights = parameter.detach();
        weights *= step.decay();
        let _ = weights.addcdiv_(&self.mean, &divisor);
    }
}

/// libtorch takes nine passes over the memory, which on a CPU costs more than a sparse net's gradient.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2+fma"))]
pub(crate) fn update_in_one_pass(
    weights: &mut [f32],
    gradients: &[f32],
    means: &mut [f32],
    squares: &mut [f32],
    step: Step,
) {
    let size = step.size() as f32;
    let decay = step.decay() as f32;
    let epsilon = step.settings.epsilon as f32;
    for ((weight, gradient), (mean, square)) in
        weights.iter_mut().zip(gradients).zip(means.iter_mut().zip(squares))
    {
        let gradient = gradient + MIN_GRADIENT as f32;
        *mean += (1.0 - BETA1) as f32 * (gradient - *mean);
        *square += (1.0 - BETA2) as f32 * (gradient * gradient - *square);
        let decayed = if weight.abs() > MIN_DECAYED_WEIGHT { *weight * decay } else { *weight };
        *weight = decayed - size * *mean / (square.sqrt() + epsilon);
    }
}

#[cfg(test)]
mod tests {
    use tch::Kind;
    use tch::nn::{AdamW, OptimizerConfig, VarStore};

    use super::*;
    use crate::convert::values_of;
    use crate::testing::assert_close;

    #[test]
    fn both_ways_of_taking_a_step_are_libtorch_s_adamw() {
        let settings =
            OptimiserSettings { epsilon: 1e-12, weight_decay: 0.1, ..OptimiserSettings::default() };
        let store = VarStore::new(Device::Cpu);
        let mut by_hand = Tensor::from_slice(&[1.0f32, -2.0, 0.5]);
        let in_libtorch = by_hand.copy();
        let theirs = store.root().var_copy("weights", &by_hand);
        let mut reference = AdamW::default().wd(0.1).eps(1e-12).build(&store, 0.01).unwrap();
        let mut moments = [(); 2].map(|()| Moments::restore("weights", &by_hand, &Tensors::new()).unwrap());
        for number in 1..=50 {
            let step = Step { number, rate: 0.01, speed: 1.0, decay_share: 1.0, settings: &settings };
            let gradient = by_hand.cos();
            moments[0].update(&mut by_hand, &gradient, step);
            moments[1].update_in_libtorch(&in_libtorch, &in_libtorch.cos(), step);
            reference.backward_step(&theirs.sin().sum(Kind::Float));
        }
        assert_close(&values_of(&by_hand), &values_of(&theirs));
        assert_close(&values_of(&in_libtorch), &values_of(&theirs));
    }

    #[test]
    fn a_parameter_that_learns_faster_decays_no_faster() {
        let settings = OptimiserSettings { weight_decay: 0.1, ..OptimiserSettings::default() };
        let mut weights = Tensor::from_slice(&[1.0f32]);
        let mut moments = Moments::restore("weights", &weights, &Tensors::new()).unwrap();
        let step = Step { number: 1, rate: 0.01, speed: 10.0, decay_share: 1.0, settings: &settings };
        moments.update(&mut weights, &Tensor::from_slice(&[0.0f32]), step);
        assert_close(&values_of(&weights), &[0.999]);
    }
}
