use std::sync::Arc;

use vibria_mcts::SearchSettings;
use vibria_model::{InlineNet, Net};

use crate::batched::SingleTreeBatches;
use crate::random::RandomPlayer;
use crate::tree_player::{NewSearch, TreePlayer};
use crate::{GameHandle, LeafEvaluator, Limits, Player, PlayerKind, PlayerSpec};

// PUCT in play. A policy learned from a few simulations a move is too narrow for a longer search, so it is widened.
// The Elo figures are from C'escacs at 500 to 3,000 simulations, and are good to about ±40.
/// 0.65 and 1.5 each lose about 70 Elo.
const NET_CPUCT: f32 = 1.0;
/// Worth 50 Elo over 1.
const NET_POLICY_TEMPERATURE: f32 = 1.35;
/// 0.3 loses 175 Elo, and 0.02 loses 110.
const NET_FPU_REDUCTION: f32 = 0.08;
/// Worth 40 Elo over none.
const NET_CERTAINTY_DAMPING: f32 = 0.8;
const NET_HISTORY_WEIGHT: f32 = 10.0;
/// Random games say little, so their search needs more exploration than a net's.
const ROLLOUT_CPUCT: f32 = 3.0;

/// A player with its net loaded, ready to be copied onto any number of threads.
#[derive(Clone)]
pub struct PlayerFactory {
    /// How long it thinks.
    pub limits: Limits,
    make: Arc<dyn Fn(u64) -> Box<dyn Player> + Send + Sync>,
}

impl PlayerFactory {
    /// A factory whose players `make` makes from a seed.
    pub fn new(limits: Limits, make: impl Fn(u64) -> Box<dyn Player> + Send + Sync + 'static) -> Self {
        Self { limits, make: Arc::new(make) }
    }

    /// A player of its own for one thread.
    pub fn player(&self, seed: u64) -> Box<dyn Player> {
        (self.make)(seed)
    }

    /// Any legal move.
    pub fn random() -> Self {
        Self::new(Limits::default(), |seed| Box::new(RandomPlayer::new(seed)))
    }

    /// The classical engine at full strength.
    pub fn alphabeta(game: GameHandle, limits: Limits) -> Self {
        Self::alphabeta_as(game, &PlayerSpec::with_limits(PlayerKind::AlphaBeta, limits), None)
    }

    /// Alpha-beta on a net made for this game.
    pub fn hybrid(game: GameHandle, net: Arc<dyn InlineNet>, limits: Limits) -> Self {
        Self::alphabeta_as(game, &PlayerSpec::with_limits(PlayerKind::Hybrid(None), limits), Some(net))
    }

    /// Tree search on a net made for this game.
    pub fn net(game: GameHandle, net: Net, limits: Limits) -> Self {
        Self::net_as(game, &PlayerSpec::with_limits(PlayerKind::Net(None), limits), net)
    }

    /// Alpha-beta with the game's own settings, as `spec` changes them.
    pub(crate) fn alphabeta_as(game: GameHandle, spec: &PlayerSpec, net: Option<Arc<dyn InlineNet>>) -> Self {
        let mut techniques = if spec.is_exact { game.techniques().exact_part() } else { game.techniques() };
        for &(technique, is_on) in &spec.switches {
            techniques = techniques.with(technique, is_on);
        }
        let mut settings = vibria_alphabeta::SearchSettings::new(techniques)
            .sized_for(spec.limits.nodes.unwrap_or(u64::MAX));
        if let Some(megabytes) = spec.table_megabytes {
            settings.table_bytes = megabytes << 20;
        }
        settings.threads = spec.threads;
        settings.trusts_evaluator = net.is_some() && spec.uses_policy;
        Self::new(spec.limits, move |_| game.alphabeta(settings, net.clone()))
    }

    pub(crate) fn rollouts_as(game: GameHandle, spec: &PlayerSpec) -> Self {
        let settings =
            SearchSettings { cpuct: spec.cpuct.unwrap_or(ROLLOUT_CPUCT), ..SearchSettings::default() };
        Self::tree_search(
            game,
            spec.limits,
            Arc::new(move |seed| game.inline_search(settings, LeafEvaluator::Rollouts(seed))),
        )
    }

    pub(crate) fn net_as(game: GameHandle, spec: &PlayerSpec, net: Net) -> Self {
        let settings = SearchSettings {
            cpuct: spec.cpuct.unwrap_or(NET_CPUCT),
            prior_temperature: spec.prior_temperature.unwrap_or(NET_POLICY_TEMPERATURE),
            fpu_reduction: NET_FPU_REDUCTION,
            history_weight: spec.history_weight.unwrap_or(NET_HISTORY_WEIGHT),
            certainty_damping: NET_CERTAINTY_DAMPING,
            ..SearchSettings::default()
        };
        let batch_size = spec.placement.batch_size;
        let threads = spec.threads;
        let new_search: NewSearch = Arc::new(move |_| match &net {
            Net::Inline(net) => game.inline_search(settings, LeafEvaluator::Net(Arc::clone(net), threads)),
            Net::Batched(net) => {
                let search = game.batched_search(settings, net.as_ref());
                Box::new(SingleTreeBatches::new(search, Arc::clone(net), batch_size))
            }
        });
        Self::tree_search(game, spec.limits, new_search)
    }

    fn tree_search(game: GameHandle, limits: Limits, new_search: NewSearch) -> Self {
        Self::new(limits, move |seed| Box::new(TreePlayer::new(game, Arc::clone(&new_search), seed)))
    }
}
