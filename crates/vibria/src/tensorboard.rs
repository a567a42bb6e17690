//! The metrics as TensorBoard curves, with games on the horizontal axis.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::process;
use std::time::{SystemTime, UNIX_EPOCH};

use protobuf::Message;
use tensorboard_proto::event::{Event as Record, SessionLog_SessionStatus};
use tensorboard_rs::record_writer::RecordWriter;
use tensorboard_rs::summary::scalar;
use vibria_selfplay::Event;
use vibria_storage::run::{GateMetrics, IterationMetrics};

/// Writes an event file. The library's own `SummaryWriter` aborts the process on any write error.
pub(crate) struct TensorBoard {
    folder: PathBuf,
    /// None until the run has started, and once a write has failed.
    file: Option<EventFile>,
}

type EventFile = RecordWriter<BufWriter<File>>;
/// Each curve's name, and its new point if there is one.
type Points = Vec<(String, Option<f64>)>;

impl TensorBoard {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, file: None }
    }

    /// After an error, which is a notice for the user, it writes no more.
    pub fn record(&mut self, event: &Event) -> Result<(), String> {
        self.try_record(event).map_err(|error| {
            self.file = None;
            format!("{}: {error}. The run goes on without TensorBoard's curves.", self.folder.display())
        })
    }

    fn try_record(&mut self, event: &Event) -> io::Result<()> {
        match (event, &mut self.file) {
            (Event::Started(start), _) => self.file = Some(create(&self.folder, start.games)?),
            (Event::Iteration(metrics), Some(file)) => {
                add_points(file, metrics.games, iteration_points(metrics))?
            }
            (Event::Gate(metrics), Some(file)) => add_points(file, metrics.games, gate_points(metrics))?,
            _ => {}
        }
        Ok(())
    }
}

fn create(folder: &Path, games: u64) -> io::Result<EventFile> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join(format!("events.out.tfevents.{:.0}.{}", now(), process::id())))?;
    let mut file = RecordWriter::new(BufWriter::new(file));
    let mut heading = Record::new();
    heading.set_wall_time(now());
    heading.set_file_version("brain.Event:2".into());
    file.write(&heading.write_to_bytes()?)?;
    // This makes TensorBoard drop the points that a killed run wrote after its last save.
    let mut restart = Record::new();
    restart.set_wall_time(now());
    restart.set_step(games as i64 + 1);
    restart.mut_session_log().set_status(SessionLog_SessionStatus::START);
    file.write(&restart.write_to_bytes()?)?;
    file.flush()?;
    Ok(file)
}

fn add_points(file: &mut EventFile, games: u64, points: Points) -> io::Result<()> {
    for (tag, value) in points {
        let Some(value) = value.filter(|value| value.is_finite()) else { continue };
        let mut record = Record::new();
        record.set_wall_time(now());
        record.set_step(games as i64);
        record.set_summary(scalar(&tag, value as f32));
        file.write(&record.write_to_bytes()?)?;
    }
    file.flush()
}

fn iteration_points(metrics: &IterationMetrics) -> Points {
    let ratio = |part: u64, whole: u64| Some(part as f64 / whole as f64);
    let batching = metrics.speed.and_then(|speed| speed.batching);
    let mut points = vec![
        ("loss/value".into(), metrics.value_loss),
        ("loss/policy".into(), metrics.policy_loss),
        ("loss/moves_left".into(), metrics.moves_left_loss),
        ("loss/held_out_value".into(), metrics.held_out_value_loss),
        ("loss/held_out_policy".into(), metrics.held_out_policy_loss),
        ("training/learning_rate".into(), Some(metrics.learning_rate)),
        ("training/live_units".into(), metrics.live_units),
        ("training/window".into(), Some(metrics.window as f64)),
        ("speed/simulations_per_s".into(), metrics.speed.map(|speed| speed.simulations_per_s)),
        ("speed/evaluations_per_s".into(), batching.map(|speed| speed.evaluations_per_s)),
        ("speed/mean_batch_size".into(), batching.map(|speed| speed.mean_batch_size)),
        ("selfplay/teacher_share".into(), ratio(metrics.teacher_games, metrics.new_games)),
        ("selfplay/white_score".into(), metrics.white_score),
        ("selfplay/draw_share".into(), metrics.draw_share),
        ("selfplay/plies_per_game".into(), ratio(metrics.plies, metrics.new_games)),
        (
            "selfplay/false_resignations".into(),
            ratio(metrics.false_resignations, metrics.resignations_checked),
        ),
    ];
    for (cause, &count) in &metrics.endings {
        points.push((format!("endings/{}", cause.replace(' ', "_")), ratio(count, metrics.new_games)));
    }
    points
}

fn gate_points(metrics: &GateMetrics) -> Points {
    vec![
        ("gate/rung".into(), Some(metrics.rung.into())),
        ("gate/candidate_elo".into(), metrics.candidate.map(|rating| rating.elo)),
        ("gate/candidate_elo_error".into(), metrics.candidate.map(|rating| rating.elo_error)),
        ("gate/best_elo".into(), metrics.best.map(|rating| rating.elo)),
        ("gate/lead_at_equal_time".into(), metrics.equal_time.map(|standing| standing.lead)),
    ]
}

fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}
