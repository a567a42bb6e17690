use serde::{Deserialize, Serialize};

/// The constants of a training step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OptimiserSettings {
    /// AdamW's step size, before the schedule lowers it.
    pub learning_rate: f64,
    /// The rate rises from nothing over this many steps. Adam's first steps move every row of a position the same
    /// way, and at the full rate that kills most of a layer's units.
    pub warmup_steps: u64,
    /// After this many steps the rate falls as the inverse square root of the steps, unless this is 0. A high rate
    /// gets learning started, and later only fills the weights with noise.
    pub steady_steps: u64,
    /// An NNUE plays with a moving average of its weights over about this many steps.
    pub averaged_steps: f64,
    /// The weight of a loss for each hidden unit's distance below zero, in an NNUE or another net's value head. It is
    /// too small to matter to a live unit, but it is all the gradient that a dead one gets, so Adam revives it.
    pub revival_weight: f64,
    /// A sparse net's move layer learns this many times faster, since each of its rows is seldom decisive.
    pub move_rate_factor: f64,
    /// Each step shrinks a weight by this share of its learning rate.
    pub weight_decay: f64,
    /// The decay rises from nothing over this many steps, so that it does not hold back what a young net learns.
    pub decay_warmup_steps: u64,
    /// The layers of an NNUE that only its policy uses decay at this share of that.
    pub policy_decay_share: f64,
    /// AdamW's ε. A large one keeps rarely seen features from taking full steps.
    pub epsilon: f64,
    /// The share of the policy's gradient that reaches the layers it shares with the value.
    pub policy_gradient_share: f64,
    /// The weight of the loss of an NNUE's quiet value, beside that of its value.
    pub quiet_value_weight: f64,
    /// The weight of a residual net's moves-left loss.
    pub moves_left_share: f64,
    /// The weight of the distance between the states that a MuZero net foresees and those of the real positions.
    pub consistency_weight: f64,
}

impl OptimiserSettings {
    /// The learning rate at a step, counted from 1, before the run's horizon lowers it.
    pub fn rate_at(&self, step: u64) -> f64 {
        let rate = self.learning_rate * (step as f64 / self.warmup_steps as f64).min(1.0);
        if self.steady_steps == 0 || step <= self.steady_steps {
            return rate;
        }
        rate * (self.steady_steps as f64 / step as f64).sqrt()
    }

    /// The weight decay at a step, counted from 1.
    pub fn decay_at(&self, step: u64) -> f64 {
        self.weight_decay * (step as f64 / self.decay_warmup_steps as f64).min(1.0)
    }
}

impl Default for OptimiserSettings {
    fn default() -> Self {
        Self {
            learning_rate: 0.0045,
            warmup_steps: 200,
            steady_steps: 0,
            averaged_steps: 80.0,
            revival_weight: 1e-5,
            move_rate_factor: 5.0,
            weight_decay: 0.02,
            decay_warmup_steps: 0,
            policy_decay_share: 0.05,
            epsilon: 1e-5,
            policy_gradient_share: 0.03,
            quiet_value_weight: 1.0,
            moves_left_share: 0.02,
            consistency_weight: 2.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_rises_and_then_falls_and_the_decay_only_rises() {
        let settings = OptimiserSettings {
            learning_rate: 1.0,
            warmup_steps: 10,
            steady_steps: 100,
            weight_decay: 0.5,
            decay_warmup_steps: 100,
            ..OptimiserSettings::default()
        };
        assert_eq!([5, 50, 100, 400].map(|step| settings.rate_at(step)), [0.5, 1.0, 1.0, 0.5]);
        assert_eq!([50, 100, 400].map(|step| settings.decay_at(step)), [0.25, 0.5, 0.5]);
        assert_eq!(OptimiserSettings { steady_steps: 0, ..settings }.rate_at(400), 1.0);
    }
}
