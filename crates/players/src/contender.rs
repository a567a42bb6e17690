use std::sync::Arc;

use vibria_alphabeta::{HandMade, Searcher};
use vibria_mcts::{Rollouts, SearchSettings};
use vibria_rules::Game;

use crate::batched::BatchedGrower;
use crate::classical::{Minimax, search_settings};
use crate::guided::{Guided, Guides};
use crate::hybrid::NetJudge;
use crate::loader::HAS_RESNETS;
use crate::random::RandomPlayer;
use crate::tree::{Inline, TreePlayer};
use crate::{Limits, Loader, Net, NetEvaluator, Playable, Player, PlayerError, PlayerKind, PlayerSpec};

/// The most leaves that a resnet's player evaluates at once, unless its text says otherwise.
const BATCH_SIZE: usize = 32;
/// Random games say little, so their search needs more exploration than a net's.
const ROLLOUT_EXPLORATION: f32 = 3.0;

/// A policy learned from a few simulations a move is too narrow for a longer search, so play widens it.
fn net_settings() -> SearchSettings {
    let mut settings = SearchSettings::default();
    settings.exploration = 1.0;
    settings.prior_temperature = 1.35;
    settings.first_play_reduction = 0.08;
    settings.certainty_damping = 0.8;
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

    /// The same contender, with these to look its moves up in.
    pub fn guided_by(self, guides: Guides<G>) -> Self {
        let guides = Arc::new(guides);
        Self::new(self.limits, move |seed| Guided::new(self.player(seed), Arc::clone(&guides), seed))
    }

    /// A player of its own for one thread.
    pub fn player(&self, seed: u64) -> Box<dyn Player<G>> {
        (self.factory)(seed)
    }
}

impl<G: Playable> Contender<G> {
    /// The player that `spec` names, unless it needs another program, a book or tables.
    pub fn load(spec: &PlayerSpec, loader: &dyn Loader) -> Result<Self, PlayerError> {
        Ok(match &spec.kind {
            _ if spec.book.is_some() || spec.tables.is_some() => {
                return Err(PlayerError::Invalid(format!("{spec}: a book or tables cannot be opened here")));
            }
            PlayerKind::Random => Self::random(),
            PlayerKind::Minimax => Self::new(spec.limits, |_| Minimax),
            PlayerKind::AlphaBeta => Self::classical(spec),
            PlayerKind::Hybrid(path) => {
                let Net::Sparse(net) = Net::load::<G>(loader, path.as_deref(), Some("cpu"), 1)? else {
                    return Err(PlayerError::Invalid(format!(
                        "{spec}: hybrid needs a sparse net, and this is a resnet"
                    )));
                };
                let mut settings = search_settings::<G>(spec);
                let uses_policy = spec.uses_policy;
                settings.trusts_evaluator = uses_policy;
                Self::new(spec.limits, move |_| {
                    Searcher::new(settings, || NetJudge::new(Arc::clone(&net), uses_policy))
                })
            }
            PlayerKind::Uci(_) => {
                return Err(PlayerError::Invalid(format!("{spec}: an outside engine cannot play here")));
            }
            PlayerKind::Rollouts => {
                let mut settings = SearchSettings::default();
                settings.exploration = spec.exploration.unwrap_or(ROLLOUT_EXPLORATION);
                Self::new(spec.limits, move |seed| {
                    TreePlayer::new(settings, seed, |seed| Inline(Rollouts::new(seed)))
                })
            }
            PlayerKind::Net(path) => {
                let batch_size = spec.batch_size.unwrap_or(BATCH_SIZE);
                let net = Net::load::<G>(loader, path.as_deref(), spec.device.as_deref(), batch_size)?;
                let mut settings = net_settings();
                settings.exploration = spec.exploration.unwrap_or(settings.exploration);
                settings.prior_temperature = spec.prior_temperature.unwrap_or(settings.prior_temperature);
                Self::tuned_net(net, spec.limits, settings, batch_size)
            }
        })
    }

    /// Any legal move.
    pub fn random() -> Self {
        Self::new(Limits::default(), RandomPlayer::new)
    }

    /// The classical engine at full strength.
    pub fn alphabeta(limits: Limits) -> Self {
        let mut spec = PlayerSpec::of_kind(PlayerKind::AlphaBeta, "alphabeta");
        spec.limits = limits;
        Self::classical(&spec)
    }

    fn classical(spec: &PlayerSpec) -> Self {
        let settings = search_settings::<G>(spec);
        Self::new(spec.limits, move |_| Searcher::new(settings, || HandMade))
    }

    /// Tree search on a net made for this game.
    pub fn net(net: Net, limits: Limits) -> Self {
        Self::tuned_net(net, limits, net_settings(), BATCH_SIZE)
    }

    fn tuned_net(net: Net, limits: Limits, settings: SearchSettings, batch_size: usize) -> Self {
        match net {
            Net::Sparse(net) => Self::new(limits, move |seed| {
                let net = Arc::clone(&net);
                TreePlayer::new(settings, seed, move |_| Inline(NetEvaluator::new(Arc::clone(&net))))
            }),
            Net::Resnet(_) if !HAS_RESNETS => unreachable!("none can be loaded"),
            Net::Resnet(net) => Self::new(limits, move |seed| {
                let net = Arc::clone(&net);
                TreePlayer::new(settings, seed, move |_| BatchedGrower::new(Arc::clone(&net), batch_size))
            }),
        }
    }
}
