use serde::{Deserialize, Serialize};

/// The rule that spends a search's simulations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Algorithm {
    /// AlphaZero's upper confidence bound. It can stop at any time, and keeps its tree between moves.
    Puct,
    /// Sequential halving of a sample of moves. It improves on the prior even with few simulations.
    Gumbel,
}

/// The constants of a search. Values are on the scale of −1 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchSettings {
    /// Which rule to search by.
    pub algorithm: Algorithm,
    /// Logits are divided by this before they become priors.
    pub prior_temperature: f32,
    /// PUCT: the weight of the prior against the values found.
    #[serde(rename = "exploration")]
    pub cpuct: f32,
    /// PUCT: how far below its parent an untried move is valued, once the whole prior has been tried.
    #[serde(rename = "first_play_reduction")]
    pub fpu_reduction: f32,
    /// PUCT: both of those are scaled by 1 − this × value², as values lie closer together near a sure result.
    pub certainty_damping: f32,
    /// PUCT: the share of a noised root's prior that is Dirichlet noise.
    #[serde(rename = "noise_share")]
    pub dirichlet_epsilon: f32,
    /// PUCT: the sum of the Dirichlet parameters over the legal moves.
    #[serde(rename = "noise_concentration")]
    pub dirichlet_total_alpha: f32,
    /// The weight of the history heuristic in the priors, or 0 for none.
    pub history_weight: f32,
    /// Gumbel: the root moves that enter sequential halving.
    pub considered_moves: usize,
    /// Gumbel: c_scale, the weight of the values found against the logits.
    pub value_scale: f32,
    /// Gumbel: values closer together than this are not stretched to fill the whole scale.
    #[serde(rename = "least_value_range")]
    pub min_value_range: f32,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::Puct,
            prior_temperature: 1.0,
            cpuct: 1.1,
            fpu_reduction: 0.2,
            certainty_damping: 0.0,
            dirichlet_epsilon: 0.25,
            dirichlet_total_alpha: 10.83,
            history_weight: 0.0,
            considered_moves: 16,
            value_scale: 0.1,
            min_value_range: 0.02,
        }
    }
}

/// What one search is to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// How many simulations to add to the tree. A proven root or a full tree ends the search sooner.
    pub simulations: u32,
    /// PUCT: whether to mix fresh Dirichlet noise into the root's prior.
    pub root_noise: bool,
    /// 0 plays the best move. Above that, PUCT samples by visits to the power of its inverse, and Gumbel
    /// scales its noise by it.
    pub move_temperature: f32,
}

impl Plan {
    /// A search for the strongest move, with nothing left to chance.
    pub fn best_play(simulations: u32) -> Self {
        Self { simulations, root_noise: false, move_temperature: 0.0 }
    }

    /// A search that explores, for self-play.
    pub fn exploring(simulations: u32, move_temperature: f32) -> Self {
        Self { simulations, root_noise: true, move_temperature }
    }
}
