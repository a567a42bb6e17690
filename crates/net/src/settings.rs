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
    /// An NNUE plays with a moving average of its weights over about this many steps.
    pub averaged_steps: f64,
    /// The weight of a loss for each hidden unit's distance below zero, in an NNUE or a resnet's value head. It is
    /// too small to matter to a live unit, but it is all the gradient that a dead one gets, so Adam revives it.
    pub revival_weight: f64,
    /// A sparse net's move layer learns this many times faster, since each of its rows is seldom decisive.
    pub move_rate_factor: f64,
    /// Each step shrinks a weight by this share of its learning rate.
    pub weight_decay: f64,
    /// AdamW's ε. A large one keeps rarely seen features from taking full steps.
    pub epsilon: f64,
    /// The share of the policy's gradient that reaches the layers it shares with the value.
    pub policy_gradient_share: f64,
    /// The weight of a residual net's moves-left loss.
    pub moves_left_share: f64,
}

impl OptimiserSettings {
    /// The learning rate at a step, counted from 1, before any schedule lowers it.
    pub fn rate_at(&self, step: u64) -> f64 {
        self.learning_rate * (step as f64 / self.warmup_steps as f64).min(1.0)
    }
}

impl Default for OptimiserSettings {
    fn default() -> Self {
        Self {
            learning_rate: 0.0045,
            warmup_steps: 200,
            averaged_steps: 80.0,
            revival_weight: 1e-5,
            move_rate_factor: 5.0,
            weight_decay: 0.02,
            epsilon: 1e-5,
            policy_gradient_share: 0.03,
            moves_left_share: 0.02,
        }
    }
}
