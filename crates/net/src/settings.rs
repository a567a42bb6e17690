use serde::{Deserialize, Serialize};

/// The constants of a training step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OptimiserSettings {
    /// AdamW's step size, before the schedule lowers it.
    pub learning_rate: f64,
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

impl Default for OptimiserSettings {
    fn default() -> Self {
        Self {
            learning_rate: 0.0036,
            move_rate_factor: 10.0,
            weight_decay: 0.02,
            epsilon: 4e-5,
            policy_gradient_share: 0.03,
            moves_left_share: 0.02,
        }
    }
}
