//! The values that each setting may take.

use vibria_model::NetSize;

/// These define the net, its origin or its ratings, so a run keeps them for life.
pub(super) const FIXED: [&str; 10] = [
    "game",
    "seed",
    "net.architecture",
    "net.position_width",
    "net.move_width",
    "net.blocks",
    "net.channels",
    "selfplay.position",
    "teacher.player",
    "gate.simulations",
];

const WIDTHS: (f64, f64) = (NetSize::WIDTH_STEP as f64, NetSize::MAX_WIDTH as f64);
const SHARE: (f64, f64) = (0.0, 1.0);

/// Says what a number should have been, if the setting `key` cannot take it.
pub(super) fn check(key: &str, number: f64) -> Result<(), String> {
    let (min, max) = match key {
        "net.position_width" | "net.move_width" | "net.channels" if number % WIDTHS.0 != 0.0 => {
            return Err(format!("it must be a multiple of {}", NetSize::WIDTH_STEP));
        }
        "net.position_width" | "net.move_width" | "net.channels" => WIDTHS,
        "net.blocks" => (1.0, NetSize::MAX_BLOCKS as f64),
        "batching.threads_per_gpu" => (1.0, 64.0),
        "batching.cache_megabytes" => (0.0, 100_000.0),
        "replay.kept_megabytes" | "selfplay.hybrid_after_games" | "teacher.games" | "teacher.fade_games" => {
            (0.0, 1e12)
        }
        "replay.reanalyse_share" => (0.0, 0.8),
        // With these three and `reanalyse_share` at their most, a shard still fits its format's limit.
        "selfplay.games_per_iteration" => (1.0, 4096.0),
        "selfplay.most_plies" => (1.0, 2000.0),
        "replay.policy_moves" | "training.unroll_steps" => (1.0, 64.0),
        "selfplay.simulations"
        | "selfplay.fast_simulations"
        | "selfplay.hybrid_nodes"
        | "gate.simulations" => (1.0, 1e6),
        "selfplay.full_search_share" => (0.01, 1.0),
        "selfplay.random_plies" | "selfplay.opening_plies" => (0.0, 2000.0),
        "selfplay.opening_temperature" | "selfplay.temperature" => (0.0, 100.0),
        "selfplay.resign_threshold" => (0.1, 1.0),
        "selfplay.resign_plies" | "search.considered_moves" => (1.0, 1000.0),
        "search.prior_temperature" | "search.exploration" | "search.value_scale" => (0.01, 100.0),
        "search.noise_concentration" => (0.01, 1000.0),
        "search.first_play_reduction" => (0.0, 2.0),
        "search.least_value_range" => (1e-8, 2.0),
        "replay.least_positions" | "replay.most_positions" => (1.0, 1e9),
        "training.batch_size" | "batching.batch_size" => (1.0, 65_536.0),
        "training.reuse" => (0.0, 1000.0),
        "training.horizon" | "training.late_games" => (1.0, 1e12),
        "optimiser.learning_rate" => (0.0, 1e9),
        "optimiser.move_rate_factor" => (0.0, 1000.0),
        "optimiser.warmup_steps"
        | "optimiser.steady_steps"
        | "optimiser.decay_warmup_steps"
        | "optimiser.averaged_steps" => (0.0, 1e9),
        "search.history_weight" | "optimiser.quiet_value_weight" | "optimiser.consistency_weight" => {
            (0.0, 100.0)
        }
        "optimiser.epsilon" => (1e-12, 1.0),
        "gate.work_share" => (0.0, 0.9),
        "gate.most_openings" => (1.0, 100_000.0),
        "gate.kept_checkpoints" => (3.0, 1e6),
        "remote.queued_games" => (1.0, 1e7),
        "gate.margin" => (0.01, 0.9),
        "search.certainty_damping"
        | "training.td_lambda"
        | "training.late_td_lambda"
        | "optimiser.revival_weight"
        | "optimiser.weight_decay" => SHARE,
        _ if key.ends_with("_share") => SHARE,
        "seed" => (0.0, i64::MAX as f64),
        _ => return Ok(()),
    };
    if (min..=max).contains(&number) { Ok(()) } else { Err(format!("it must be from {min} to {max}")) }
}
