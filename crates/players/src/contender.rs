use std::sync::Arc;

use vibria_alphabeta::Searcher;
use vibria_mcts::{Rollouts, SearchSettings};
use vibria_model::{Checkpoint, SparseNet};
use vibria_rules::Game;

use crate::random::RandomPlayer;
use crate::tree::TreePlayer;
use crate::{Limits, NetEvaluator, Playable, Player, PlayerError, PlayerKind, PlayerSpec};

/// Random games say little, so their search needs more exploration than a net's.
const ROLLOUT_EXPLORATION: f32 = 3.0;

/// A policy learned from a few simulations a move is too narrow for a longer search, so play widens it.
fn net_settings() -> SearchSettings {
    let mut settings = SearchSettings::default();
    (settings.exploration, settings.prior_temperature) = (1.6, 1.3);
    settings
}

type Factory<G> = dyn Fn(u64) -> Box<dyn Player<G>> + Send + Sync;

/// A player with its net loaded, ready to be copied onto any number of threads.
#[derive(Clone)]
pub struct Contender<G: Game> {
    /// How long it thinks.
    pub limits: Limits,
    factory: Arc<Factory<G>>,
}

impl<G: Game> Contender<G> {
    /// A contender whose players `factory` makes from a seed.
    pub fn new<P: Player<G> + 'static>(
        limits: Limits,
        factory: impl Fn(u64) -> P + Send + Sync + 'static,
    ) -> Self {
        Self { limits, factory: Arc::new(move |seed| Box::new(factory(seed))) }
    }

    /// A player of its own for one thread.
    pub fn player(&self, seed: u64) -> Box<dyn Player<G>> {
        (self.factory)(seed)
    }
}

impl<G: Playable> Contender<G> {
    /// The player that `spec` names. For a net, `read` gives the checkpoint's bytes or why it cannot.
    pub fn load(
        spec: &PlayerSpec,
        read: impl FnOnce(&str) -> Result<Vec<u8>, String>,
    ) -> Result<Self, PlayerError> {
        Ok(match &spec.kind {
            PlayerKind::Random => Self::random(),
            PlayerKind::AlphaBeta => Self::alphabeta(spec.limits),
            PlayerKind::Rollouts => {
                let mut settings = SearchSettings::default();
                settings.exploration = spec.exploration.unwrap_or(ROLLOUT_EXPLORATION);
                Self::new(spec.limits, move |seed| TreePlayer::new(settings, seed, Rollouts::new))
            }
            PlayerKind::Net(path) => {
                let parse =
                    |bytes: Vec<u8>| Checkpoint::from_bytes::<G>(&bytes).map_err(|error| error.to_string());
                let checkpoint = read(path)
                    .and_then(parse)
                    .map_err(|cause| PlayerError::Net { path: path.clone(), cause })?;
                let mut settings = net_settings();
                settings.exploration = spec.exploration.unwrap_or(settings.exploration);
                settings.prior_temperature = spec.prior_temperature.unwrap_or(settings.prior_temperature);
                Self::tuned_net(Arc::new(SparseNet::new(&checkpoint.weights)), spec.limits, settings)
            }
        })
    }

    /// Any legal move.
    pub fn random() -> Self {
        Self::new(Limits::default(), RandomPlayer::new)
    }

    /// The classical engine.
    pub fn alphabeta(limits: Limits) -> Self {
        Self::new(limits, |_| Searcher::new())
    }

    /// Tree search on a net made for this game.
    pub fn net(net: Arc<SparseNet>, limits: Limits) -> Self {
        Self::tuned_net(net, limits, net_settings())
    }

    fn tuned_net(net: Arc<SparseNet>, limits: Limits, settings: SearchSettings) -> Self {
        Self::new(limits, move |seed| {
            let net = Arc::clone(&net);
            TreePlayer::new(settings, seed, move |_| NetEvaluator::new(Arc::clone(&net)))
        })
    }
}
