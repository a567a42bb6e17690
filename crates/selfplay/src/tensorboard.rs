//! The metrics as TensorBoard curves, with games on the horizontal axis.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;
use std::process;
use std::time::{SystemTime, UNIX_EPOCH};

use protobuf::Message;
use tensorboard_proto::event::Event;
use tensorboard_rs::record_writer::RecordWriter;
use tensorboard_rs::summary::scalar;

use crate::metrics::Line;

/// An event file. The library's own `SummaryWriter` aborts the process on any write error.
pub(crate) struct TensorBoard(RecordWriter<BufWriter<File>>);

impl TensorBoard {
    pub fn create(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let file = File::create(folder.join(format!("events.out.tfevents.{:.0}.{}", now(), process::id())))?;
        let mut board = Self(RecordWriter::new(BufWriter::new(file)));
        let mut heading = Event::new();
        heading.set_file_version("brain.Event:2".into());
        board.append(vec![heading]).map(|()| board)
    }

    fn append(&mut self, events: Vec<Event>) -> io::Result<()> {
        for mut event in events {
            event.set_wall_time(now());
            self.0.write(&event.write_to_bytes()?)?;
        }
        self.0.flush()
    }

    pub fn write(&mut self, line: Line<'_>) -> io::Result<()> {
        let mut events = Vec::new();
        let (Line::Iteration(&crate::IterationMetrics { games, .. })
        | Line::Gate(&crate::GateMetrics { games, .. })) = line;
        let mut point = |tag: &str, value: Option<f64>| {
            if let Some(value) = value.filter(|value| value.is_finite()) {
                let mut event = Event::new();
                event.set_step(games as i64);
                event.set_summary(scalar(tag, value as f32));
                events.push(event);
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
        self.append(events)
    }
}

fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}
