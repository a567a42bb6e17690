//! The metrics as TensorBoard curves, with games on the horizontal axis.

use std::path::Path;

use tensorboard_rs::summary_writer::SummaryWriter;

use crate::metrics::Line;

/// Only dropping the writer is sure to get its points to the disk.
pub(crate) struct TensorBoard(SummaryWriter);

impl TensorBoard {
    /// The folder must exist, as the writer panics on any failure.
    pub fn new(folder: &Path) -> Self {
        Self(SummaryWriter::new(folder))
    }

    pub fn write(&mut self, line: Line<'_>) {
        let (Line::Iteration(&crate::IterationMetrics { games, .. })
        | Line::Gate(&crate::GateMetrics { games, .. })) = line;
        let mut point = |tag: &str, value: Option<f64>| {
            if let Some(value) = value.filter(|value| value.is_finite()) {
                self.0.add_scalar(tag, value as f32, games as usize);
            }
        };
        let ratio = |part: u64, whole: u64| Some(part as f64 / whole as f64);
        match line {
            Line::Iteration(metrics) => {
                point("loss/value", metrics.value_loss);
                point("loss/policy", metrics.policy_loss);
                point("loss/moves_left", metrics.moves_left_loss);
                point("loss/held_out_value", metrics.held_out_value_loss);
                point("loss/held_out_policy", metrics.held_out_policy_loss);
                point("training/learning_rate", Some(metrics.learning_rate));
                point("training/window", Some(metrics.window as f64));
                let batching = metrics.speed.and_then(|speed| speed.batching);
                point("speed/simulations_per_s", metrics.speed.map(|speed| speed.simulations_per_s));
                point("speed/evaluations_per_s", batching.map(|speed| speed.evaluations_per_s));
                point("speed/mean_batch_size", batching.map(|speed| speed.mean_batch_size));
                point("selfplay/teacher_share", ratio(metrics.teacher_games, metrics.new_games));
                point("selfplay/plies_per_game", ratio(metrics.plies, metrics.new_games));
                point(
                    "selfplay/false_resignations",
                    ratio(metrics.false_resignations, metrics.resignations_checked),
                );
                for (cause, &count) in &metrics.endings {
                    point(&format!("endings/{}", cause.replace(' ', "_")), ratio(count, metrics.new_games));
                }
            }
            Line::Gate(metrics) => {
                point("gate/rung", Some(metrics.rung.into()));
                point("gate/candidate_elo", metrics.candidate.map(|rating| rating.elo));
                point("gate/candidate_elo_error", metrics.candidate.map(|rating| rating.elo_error));
                point("gate/best_elo", metrics.best.map(|rating| rating.elo));
            }
        }
        self.0.flush();
    }
}
