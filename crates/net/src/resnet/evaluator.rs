use std::collections::VecDeque;
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};

use vibria_mcts::softmax;
use vibria_model::{BatchedNet, Encoding, EvaluationError, Evaluations, Grid, GridBatch, Pending, Weights};

use super::board::{Board, PackedBatch};
use super::folded::FoldedNet;
use crate::convert::{to_torch, values_of};
use crate::execution::{Role, keep_freed_memory};
use crate::parameters::Named;
use crate::{Device, Precision, set_threads};

/// A GPU takes no longer for this many positions than for one.
const MIN_GPU_BATCH: usize = 64;
/// Batches share a pass up to this many positions. A GPU gains little from more.
const MAX_SHARED_PASS: usize = 1024;

/// A residual net that is ready to play on one device.
///
/// On the CPU a batch is computed by the thread that submits it. On a GPU the batches that are waiting share a pass.
pub(super) struct ResnetEvaluator {
    /// Each batch takes a clone, so no lock is held while it is computed.
    net: Mutex<FoldedNet>,
    waiting: Arc<Mutex<VecDeque<Request>>>,
    encoding: Encoding,
    device: Device,
}

/// A batch, and where its logits go: three for each position, and then one for each move.
pub(super) struct Request {
    pub batch: PackedBatch,
    pub answer: SyncSender<Result<Vec<f32>, EvaluationError>>,
}

impl ResnetEvaluator {
    /// Copies the net to the device.
    pub fn new(weights: &Weights, device: Device, precision: Precision) -> Result<Self, EvaluationError> {
        keep_freed_memory();
        let size = weights.spec().size;
        let grid = weights.encoding().grid();
        let mut net = device.attempt(|| {
            let on_device = |(name, tensor): (&String, _)| (name.clone(), to_torch(tensor, device.0));
            let named: Named = weights.tensors().iter().map(on_device).collect();
            let board = Board::new(grid, size.channels, device.0, precision.kind_in_play(device));
            FoldedNet::new(&named, board, size.blocks)
        })?;
        if net.is_fused {
            // cuDNN does not have a fused kernel for every card, precision and shape.
            let trial = net.clone();
            let empty_boards = PackedBatch::joined(&[], grid, MIN_GPU_BATCH);
            net.is_fused =
                device.compute(Role::Playing, move || trial.try_convolutions(&empty_boards)).is_ok();
        }
        Ok(Self { net: Mutex::new(net), waiting: Arc::default(), encoding: weights.encoding(), device })
    }

    pub fn net(&self) -> FoldedNet {
        self.net.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl BatchedNet for ResnetEvaluator {
    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn submit(&self, batch: &GridBatch) -> Result<Pending, EvaluationError> {
        set_threads(1);
        let positions = batch.len();
        let (answer, logits) = mpsc::sync_channel(1);
        let request = Request { batch: PackedBatch::new(batch, self.encoding.grid()), answer };
        let net = self.net();
        let device = self.device;
        if device.is_gpu() {
            let waiting = Arc::clone(&self.waiting);
            waiting.lock().unwrap_or_else(PoisonError::into_inner).push_back(request);
            device.launch(move || {
                let requests = take_a_pass(&mut waiting.lock().unwrap_or_else(PoisonError::into_inner));
                evaluate(&net, device, requests);
            });
        } else {
            evaluate(&net, device, vec![request]);
        }
        Ok(Box::new(move || {
            let mut numbers = logits.recv().expect("every request is answered")?;
            for chances in numbers[..3 * positions].chunks_exact_mut(3) {
                softmax(chances, 1.0);
            }
            Evaluations::new(positions, numbers)
        }))
    }
}

/// The oldest requests. There are none if they went with an earlier pass.
pub(super) fn take_a_pass(waiting: &mut VecDeque<Request>) -> Vec<Request> {
    let mut count = 0;
    let mut positions = 0;
    for request in waiting.iter() {
        positions += request.batch.positions();
        if count > 0 && positions > MAX_SHARED_PASS {
            break;
        }
        count += 1;
    }
    waiting.drain(..count).collect()
}

/// Makes one pass for all the requests. On a GPU it returns before they are answered.
pub(super) fn evaluate(net: &FoldedNet, device: Device, requests: Vec<Request>) {
    if requests.is_empty() {
        return;
    }
    let batches: Vec<_> = requests.iter().map(|request| &request.batch).collect();
    let positions = batches.iter().map(|batch| batch.positions()).sum();
    let joined = joined_and_padded(&batches, net.board.grid, positions, device);
    let logits = device.attempt(|| device.begin_download(&net.forward(&joined, positions)));
    device.when_done(move |outcome| {
        let logits = outcome.and(logits).and_then(|logits| device.attempt(|| values_of(&logits)));
        let mut first_value = 0;
        let mut first_move = 3 * positions;
        for Request { batch, answer } in requests {
            let values = first_value..first_value + 3 * batch.positions();
            let moves = first_move..first_move + batch.move_count();
            first_value = values.end;
            first_move = moves.end;
            let own = logits.as_ref().map(|all| [&all[values], &all[moves]].concat());
            // The caller may have lost interest.
            let _ = answer.send(own.map_err(Clone::clone));
        }
    });
}

/// The size is rounded up to one of four in each doubling, as libtorch plans afresh for every new size.
fn joined_and_padded(batches: &[&PackedBatch], grid: Grid, positions: usize, device: Device) -> PackedBatch {
    let size = if device.is_gpu() { positions.max(MIN_GPU_BATCH) } else { positions };
    PackedBatch::joined(batches, grid, size.next_multiple_of((size.next_power_of_two() / 8).max(1)))
}
