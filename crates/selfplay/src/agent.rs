//! What searches for a run's games: its own net, or a teacher.

use std::path::Path;
use std::sync::Arc;

use vibria_model::{BatchedNet, InlineNet, Net, Weights};
use vibria_net::{Devices, Precision, to_device};
use vibria_players::{GameHandle, Limits, PlayerFactory, PlayerKind};
use vibria_storage::{net_file, read_checkpoint};

use crate::error::TrainError;
use crate::settings::Settings;

/// For an alpha-beta teacher whose text sets no limit.
const TEACHER_NODES: u64 = 500;

/// What an actor plays with.
#[derive(Clone)]
pub enum Agent {
    /// A net that the searching thread evaluates itself.
    Inline(Arc<dyn InlineNet>),
    /// A net that takes batches, with a copy on each device.
    Batched(Vec<Arc<dyn BatchedNet>>),
    /// The classical engine, as a teacher.
    AlphaBeta(Limits),
}

impl Agent {
    /// Makes a net ready to play. A batched one is tried on each device, so one that gives NaN is never published.
    pub fn new(
        game: GameHandle,
        weights: &Weights,
        devices: &Devices,
        precision: Precision,
    ) -> Result<Self, TrainError> {
        let mut copies = Vec::new();
        for &device in devices.all() {
            let net = to_device(weights, device, precision).map_err(TrainError::in_selfplay)?;
            match &net {
                Net::Inline(net) => return Ok(Self::Inline(Arc::clone(net))),
                Net::Batched(copy) => copies.push(Arc::clone(copy)),
            }
            let (inputs, _) = game.encode(&game.rules().start(), net.encoding(), 1);
            net.evaluate(&inputs).map_err(TrainError::in_selfplay)?;
        }
        Ok(Self::Batched(copies))
    }

    /// The run's teacher, if it has one that is to play any game from `first_id` on.
    pub(crate) fn teacher(
        game: GameHandle,
        settings: &Settings,
        first_id: u64,
        devices: &Devices,
    ) -> Result<Option<Self>, TrainError> {
        let Some(spec) = settings.teacher.player.spec() else { return Ok(None) };
        if first_id >= settings.teacher.end() {
            return Ok(None);
        }
        let PlayerKind::Net(Some(path)) = &spec.kind else {
            return Ok(Some(Self::AlphaBeta(spec.limits.or(Limits::nodes(TEACHER_NODES)))));
        };
        let checkpoint =
            read_checkpoint(&net_file(Path::new(path)), &game.encodings()).map_err(TrainError::Teacher)?;
        Self::new(game, &checkpoint.weights, devices, settings.net.precision).map(Some)
    }

    /// Its player in a gate. A batched net plays on the last device, which with several is not the one that learns.
    pub(crate) fn gate_player(&self, game: GameHandle, settings: &Settings) -> PlayerFactory {
        let net = match self {
            Self::Inline(net) => Net::Inline(Arc::clone(net)),
            Self::Batched(copies) => Net::Batched(Arc::clone(&copies[copies.len() - 1])),
            Self::AlphaBeta(_) => unreachable!("a teacher is never gated"),
        };
        PlayerFactory::net(game, net, Limits::nodes(settings.gate.simulations))
    }
}
