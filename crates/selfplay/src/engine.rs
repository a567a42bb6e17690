//! What searches for a run's games: its own net, or a teacher.

use std::path::Path;
use std::sync::Arc;

use vibria_model::{
    BatchEvaluator, Checkpoint, Encode, EvaluationError, GridBatch, ResnetWeights, SparseNet, Weights,
};
use vibria_net::{Device, Devices, Precision, ResnetEvaluator};
use vibria_players::{Limits, Loader, Net, PlayerKind};
use vibria_storage::read_within;

use crate::TrainError;
use crate::folder::{best_checkpoint, read_checkpoint};
use crate::settings::Settings;
use crate::shipped::shipped_net;

/// For an alpha-beta teacher whose text sets no limit.
const TEACHER_NODES: u64 = 500;

#[derive(Clone)]
pub(crate) enum Engine {
    Sparse(Arc<SparseNet>),
    /// A copy on each device.
    Resnet(Vec<Arc<dyn BatchEvaluator>>),
    AlphaBeta(Limits),
}

impl Engine {
    /// Makes a net ready to play. A resnet is tried on each device, so one that gives NaN is never published.
    pub fn new<G: Encode>(
        weights: &Weights,
        devices: &Devices,
        precision: Precision,
    ) -> Result<Self, TrainError> {
        let place = |weights, device| -> Result<Arc<dyn BatchEvaluator>, EvaluationError> {
            let copy = ResnetEvaluator::new(weights, device, precision)?;
            copy.submit(&GridBatch::of_start::<G>(1))?()?;
            Ok(Arc::new(copy))
        };
        match weights {
            Weights::Sparse(weights) => Ok(Self::Sparse(Arc::new(SparseNet::new(weights)))),
            Weights::Resnet(weights) => {
                let copies =
                    devices.all().iter().map(|&device| place(weights, device)).collect::<Result<_, _>>();
                copies.map(Self::Resnet).map_err(|error| TrainError::device(error, "batching.batch_size"))
            }
        }
    }

    /// The run's teacher, if it has one that is to play any game from `first_id` on.
    pub fn teacher<G: Encode>(
        settings: &Settings,
        first_id: u64,
        devices: &Devices,
    ) -> Result<Option<Self>, TrainError> {
        let Some(spec) = settings.teacher.player.spec().filter(|_| first_id < settings.teacher.end()) else {
            return Ok(None);
        };
        Ok(Some(match &spec.kind {
            PlayerKind::Net(Some(path)) => {
                let path = Path::new(path);
                let file = if path.is_dir() { best_checkpoint(path) } else { path.into() };
                let checkpoint =
                    read_checkpoint::<G>(&file).map_err(|error| TrainError::Teacher(error.to_string()))?;
                Self::new::<G>(&checkpoint.weights, devices, settings.net.precision)?
            }
            _ => Self::AlphaBeta(spec.limits.or(Limits::nodes(TEACHER_NODES))),
        }))
    }

    /// The net for a gate. A resnet plays on the last device, which with several is not the one that learns.
    pub fn gate_net(&self) -> Net {
        match self {
            Self::Sparse(net) => Net::Sparse(Arc::clone(net)),
            Self::Resnet(copies) => Net::Resnet(Arc::clone(&copies[copies.len() - 1])),
            Self::AlphaBeta(_) => unreachable!("a teacher is never gated"),
        }
    }

    /// How many threads can usefully play with it. A GPU is fed by a few.
    pub fn lane_count(&self, settings: &Settings, devices: &Devices, threads: usize) -> usize {
        match self {
            Self::Resnet(copies) if devices.all().iter().all(|device| device.is_gpu()) => {
                copies.len() * settings.batching.threads_per_gpu
            }
            Self::Resnet(copies) => threads.max(copies.len()),
            _ => threads,
        }
    }
}

/// Loads players' nets from files and run folders, and puts resnets on this machine's devices.
#[derive(Clone, Copy, Debug)]
pub struct LocalLoader;

impl Loader for LocalLoader {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        match Path::new(path) {
            folder if folder.is_dir() => {
                let best = best_checkpoint(folder);
                read_within(&best, Checkpoint::MAX_BYTES)
                    .map_err(|error| format!("it is not a run folder ({}: {error})", best.display()))
            }
            file => read_within(file, Checkpoint::MAX_BYTES).map_err(|error| error.to_string()),
        }
    }

    fn shipped(&self, game: &str) -> Option<&'static [u8]> {
        shipped_net(game)
    }

    fn place(
        &self,
        weights: &ResnetWeights,
        device: Option<&str>,
    ) -> Result<Arc<dyn BatchEvaluator>, String> {
        let device = device.unwrap_or("auto").parse::<Device>().map_err(|error| error.to_string())?;
        Ok(Arc::new(
            ResnetEvaluator::new(weights, device, Precision::Auto).map_err(|error| error.to_string())?,
        ))
    }
}
