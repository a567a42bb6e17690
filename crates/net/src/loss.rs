//! How far a net's predictions are from a batch's targets.

use tch::{Device, Kind, Reduction, Tensor};

use crate::Batch;
use crate::convert::{upload, values_of};

/// The logit that pads a position's moves to the batch's most. Nothing real comes near it.
const NO_MOVE: f64 = -1e30;
/// Stands for the length of a game that was cut short.
const UNKNOWN_LENGTH: f32 = -1.0;
/// A unit whose output varies by less than this is dead.
const MIN_LIVE_RANGE: f64 = 1e-3;

/// Means over a batch. Each loss's best is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Losses {
    /// The Kullback–Leibler divergence of the win, draw and loss head.
    pub value: f64,
    /// That of the policy.
    pub policy: f64,
    /// The Huber loss of ln(1 + the plies left), if the net predicts it.
    pub moves_left: Option<f64>,
    /// The share of a hidden layer's units whose output varies over the batch, for the layer with the fewest.
    /// It is measured only when the net does not learn from the batch.
    pub live_units: Option<f64>,
}

impl Losses {
    /// The means of some losses, unless there are none.
    pub fn mean(all: &[Self]) -> Option<Self> {
        if all.is_empty() {
            return None;
        }
        let count = all.len() as f64;
        let moves_left: Option<f64> = all.iter().map(|losses| losses.moves_left).sum();
        Some(Self {
            value: all.iter().map(|losses| losses.value).sum::<f64>() / count,
            policy: all.iter().map(|losses| losses.policy).sum::<f64>() / count,
            moves_left: moves_left.map(|sum| sum / count),
            live_units: None,
        })
    }

    /// Reads [stacked](LossTensors::stacked) losses, which waits for the device once.
    pub(crate) fn read(rows: &[Tensor]) -> Vec<Self> {
        let Some(first) = rows.first() else { return Vec::new() };
        let of_row = |numbers: &[f32]| Self {
            value: numbers[0].into(),
            policy: numbers[1].into(),
            moves_left: numbers.get(2).map(|&loss| loss.into()),
            live_units: None,
        };
        values_of(&Tensor::stack(rows, 0)).chunks(first.numel()).map(of_row).collect()
    }
}

/// A batch's targets on a device. They go there before the pass begins, so that no copy comes between its launches.
pub(crate) struct TargetTensors {
    /// [`Batch::move_places`], and the shape of their table.
    move_places: Tensor,
    shape: [i64; 2],
    pub wdl: Tensor,
    policy: Tensor,
    policy_count: usize,
    /// ln(1 + the plies left), or `UNKNOWN_LENGTH`.
    length: Tensor,
    length_count: usize,
}

impl TargetTensors {
    pub fn new(batch: &Batch, device: Device) -> Self {
        let plies_left = &batch.targets.plies_left;
        let length = |plies: &Option<u32>| plies.map_or(UNKNOWN_LENGTH, |plies| (plies as f32).ln_1p());
        Self {
            move_places: upload(&batch.move_places, device),
            shape: [batch.len() as i64, batch.max_moves as i64],
            wdl: upload(batch.targets.wdl.as_flattened(), device),
            policy: upload(&batch.targets.policy, device),
            policy_count: batch.policy_count,
            length: upload(&plies_left.iter().map(length).collect::<Vec<_>>(), device),
            length_count: plies_left.iter().flatten().count(),
        }
    }
}

pub(crate) struct Prediction {
    targets: TargetTensors,
    /// Log-probabilities of win, draw and loss, a row for each position.
    pub log_wdl: Tensor,
    /// The log-probability of each move among its position's.
    pub log_policy: Tensor,
    /// The same among all moves, legal or not, for a net that must learn which are legal.
    pub log_policy_of_all: Option<Tensor>,
    /// ln(1 + the plies left) for each position.
    pub length: Option<Tensor>,
    /// The activations of the layers that can die, with a column for each unit.
    hidden_layers: Vec<Tensor>,
}

pub(crate) struct LossTensors {
    pub value: Tensor,
    pub policy: Tensor,
    pub moves_left: Option<Tensor>,
}

impl Prediction {
    pub fn new(
        targets: TargetTensors,
        wdl_logits: &Tensor,
        move_logits: &Tensor,
        length: Option<Tensor>,
        hidden_layers: Vec<Tensor>,
    ) -> Self {
        let device = move_logits.device();
        let shape = targets.shape;
        let places = &targets.move_places;
        let padded = Tensor::full([shape[0] * shape[1]], NO_MOVE, (Kind::Float, device)).scatter(
            0,
            places,
            move_logits,
        );
        Self {
            log_wdl: wdl_logits.log_softmax(1, Kind::Float),
            log_policy: padded.view(shape).log_softmax(1, Kind::Float).view([-1]).gather(0, places, false),
            log_policy_of_all: None,
            length,
            hidden_layers,
            targets,
        }
    }

    /// [`Losses::live_units`].
    pub fn live_units(&self) -> Option<f64> {
        let share = |layer: &Tensor| {
            let range = layer.amax([0], false) - layer.amin([0], false);
            values_of(&range.gt(MIN_LIVE_RANGE).mean(Kind::Float).view([1]))[0].into()
        };
        self.hidden_layers.iter().filter(|layer| layer.size()[0] > 1).map(share).reduce(f64::min)
    }

    pub fn losses(&self) -> LossTensors {
        let targets = &self.targets;
        let divergence = |log_predicted: &Tensor, target: &Tensor, count: usize| {
            let log_ratio = target.clamp_min(1e-30).log() - log_predicted.view([-1]);
            (target * log_ratio).sum(Kind::Float) / count.max(1) as f64
        };
        let log_policy = self.log_policy_of_all.as_ref().unwrap_or(&self.log_policy);
        LossTensors {
            moves_left: self.length.as_ref().map(|length| moves_left_loss(length, targets)),
            value: divergence(&self.log_wdl, &targets.wdl, targets.shape[0] as usize),
            policy: divergence(log_policy, &targets.policy, targets.policy_count),
        }
    }
}

/// The mean Huber loss over the positions whose games were played out.
fn moves_left_loss(length: &Tensor, targets: &TargetTensors) -> Tensor {
    let losses = length.huber_loss(&targets.length, Reduction::None, 1.0) * targets.length.ge(0.0);
    losses.sum(Kind::Float) / targets.length_count.max(1) as f64
}

impl LossTensors {
    /// The two or three losses in one tensor.
    pub fn stacked(&self) -> Tensor {
        let all: Vec<_> =
            [&self.value, &self.policy].into_iter().chain(&self.moves_left).map(Tensor::detach).collect();
        Tensor::stack(&all, 0)
    }
}
