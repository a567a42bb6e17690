//! A stand-in for a GPU that computes nothing. Only the benchmark uses it.

use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use vibria_model::{BatchedNet, Encoding, EvaluationError, Evaluations, GridBatch, Pending};
use vibria_rules::mix;

const TIME_TO_LAUNCH: Duration = Duration::from_micros(500);
const TIME_PER_POSITION: Duration = Duration::from_micros(1);

/// Works through its batches one at a time, in the order they came. One is launched while another is computed.
pub(super) struct MockGpu {
    encoding: Encoding,
    busy_until: Mutex<Instant>,
}

impl MockGpu {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, busy_until: Mutex::new(Instant::now()) }
    }
}

impl BatchedNet for MockGpu {
    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn submit(&self, batch: &GridBatch) -> Result<Pending, EvaluationError> {
        let positions = batch.len();
        let moves = batch.moves().len();
        let mut busy_until = self.busy_until.lock().unwrap_or_else(PoisonError::into_inner);
        *busy_until =
            (Instant::now() + TIME_TO_LAUNCH).max(*busy_until) + TIME_PER_POSITION * positions as u32;
        let ready = *busy_until;
        Ok(Box::new(move || {
            // Outputs differ, so that games part ways and trees take the shapes of real ones.
            let noise = |place: usize| (mix((moves + place) as u64) >> 48) as f32 / 65_536.0;
            let chances =
                (0..positions).flat_map(|place| [0.5 * noise(place), 0.5, 0.5 - 0.5 * noise(place)]);
            let numbers = chances.chain((0..moves).map(|place| 3.0 * noise(place))).collect();
            thread::sleep(ready.saturating_duration_since(Instant::now()));
            Evaluations::new(positions, numbers)
        }))
    }
}
