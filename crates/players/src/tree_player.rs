//! PUCT as a player.

use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use vibria_mcts::{AnySearch, Decision, Plan};
use vibria_rules::{AnyHistory, Oracle, Value};

use crate::{Eval, GameHandle, Goal, Limits, Player, SearchRequest, SearchResult, TreeSearch};

const FIRST_REPORT: u32 = 4096;
const MAX_BETWEEN_REPORTS: u32 = 1 << 17;
/// A tree's best line can stay short for ever, so a limit on depth also limits simulations to this a ply.
const SIMULATIONS_PER_PLY: u64 = 10_000;
/// The search for short mates gets a turn after this many simulations, and whenever their number has doubled.
const FIRST_MATE_SEARCH: u32 = 256;
/// Its nodes need no net, so these add little to a simulation's cost.
const MATE_NODES_PER_SIMULATION: u64 = 3;

/// For each line that is asked for, of a move that the search never tried.
const SIMULATIONS_PER_MISSING_LINE: u64 = 8;

/// Makes the search for a game, given the game's seed.
pub(crate) type NewSearch = Arc<dyn Fn(u64) -> Box<dyn TreeSearch> + Send + Sync>;

/// Plays the most visited move, with no noise.
pub(crate) struct TreePlayer {
    game: GameHandle,
    search: Box<dyn TreeSearch>,
    new_search: NewSearch,
    oracle: Option<Arc<dyn Oracle>>,
}

impl TreePlayer {
    pub fn new(game: GameHandle, new_search: NewSearch, seed: u64) -> Self {
        Self { game, search: new_search(seed), new_search, oracle: None }
    }

    fn begin(&mut self, history: &AnyHistory, request: &SearchRequest<'_>) {
        let by_depth = request.limits.depth.map(|depth| u64::from(depth) * SIMULATIONS_PER_PLY);
        let simulations = request.limits.nodes.or(by_depth).unwrap_or(u64::MAX);
        let plan = Plan::best_play(simulations.try_into().unwrap_or(u32::MAX));
        let tree = self.search.tree();
        // One simulation stands for the policy's first choice, which a kept tree would overrule.
        if plan.simulations <= 1 {
            tree.clear();
        }
        // The plan leaves nothing to chance, so the seed does not matter.
        tree.begin(history, plan, &mut Xoshiro256PlusPlus::seed_from_u64(0));
        tree.restrict_root(request.search_moves);
    }

    fn add_missing_lines(
        &self,
        result: &mut SearchResult,
        history: &AnyHistory,
        request: &SearchRequest<'_>,
    ) {
        while 1 + result.alternatives.len() < request.multipv {
            let mut unlisted = request.search_moves.to_vec();
            if unlisted.is_empty() {
                unlisted = history.legal_moves();
            }
            unlisted.retain(|candidate| result.lines().all(|(pv, _)| pv.first() != Some(candidate)));
            if unlisted.is_empty() {
                return;
            }
            let limits = Limits::nodes(SIMULATIONS_PER_MISSING_LINE);
            let mut helper = Self::new(self.game, Arc::clone(&self.new_search), 0);
            let line = helper
                .think(history, &SearchRequest { search_moves: &unlisted, ..SearchRequest::new(limits) });
            let Some(eval) = line.eval else { return };
            result.alternatives.push((line.pv, eval));
        }
    }

    fn think(&mut self, history: &AnyHistory, request: &SearchRequest<'_>) -> SearchResult {
        self.begin(history, request);
        let is_forced = request.limits.clock.is_some() && history.legal_moves().len() == 1;
        let soft_time_limit = if is_forced { 0.0 } else { 1.0 };
        let mut next_report = FIRST_REPORT;
        let mut next_mate_search = if self.search.uses_rules() { FIRST_MATE_SEARCH } else { u32::MAX };
        let mut mates = None;
        let should_stop = || (request.should_stop)() || (request.time_used)() > soft_time_limit;
        while self.search.long_step(next_report.min(next_mate_search), &should_stop) {
            let tree = self.search.tree();
            if tree.simulations() >= next_mate_search {
                let mates = mates
                    .get_or_insert_with(|| self.game.mate_search(history, request.search_moves, Goal::Cheap));
                if let Some((first, plies)) =
                    mates.resume(MATE_NODES_PER_SIMULATION * u64::from(next_mate_search), &|| false)
                {
                    return result_of(tree, request.multipv).with_mate(first, plies);
                }
                next_mate_search = next_mate_search.saturating_mul(2);
            }
            if tree.simulations() >= next_report {
                next_report = next_report.saturating_add(next_report.min(MAX_BETWEEN_REPORTS));
                (request.on_progress)(&result_of(tree, request.multipv));
            }
            if should_stop() {
                break;
            }
            if request.limits.depth.is_some_and(|depth| tree.principal_variation().len() >= depth as usize) {
                break;
            }
        }
        result_of(self.search.tree(), request.multipv)
    }
}

impl Player for TreePlayer {
    fn new_game(&mut self, seed: u64) {
        self.search = (self.new_search)(seed);
        if let Some(oracle) = self.oracle.take() {
            self.set_oracle(oracle);
        }
    }

    fn set_oracle(&mut self, oracle: Arc<dyn Oracle>) {
        self.search.tree().set_oracle(Arc::clone(&oracle));
        self.oracle = Some(oracle);
    }

    fn search(&mut self, history: &AnyHistory, request: &SearchRequest<'_>) -> SearchResult {
        let mut result = self.think(history, request);
        self.add_missing_lines(&mut result, history, request);
        result
    }
}

fn result_of(tree: &dyn AnySearch, multipv: usize) -> SearchResult {
    let pv = tree.principal_variation();
    let others = if multipv > 1 { tree.alternatives(multipv - 1) } else { Vec::new() };
    SearchResult {
        depth: pv.len() as u32,
        pv,
        eval: tree.decision().map(eval_of),
        nodes: tree.simulations().into(),
        alternatives: others.into_iter().map(|(decision, line)| (line, eval_of(decision))).collect(),
        root: Some(tree.root_statistics()),
        ..SearchResult::default()
    }
}

fn eval_of(decision: Decision) -> Eval {
    match decision.proven_in {
        Some(plies) if decision.estimate.value == Value::WIN => Eval::WinIn(plies),
        Some(plies) if decision.estimate.value == Value::LOSS => Eval::LossIn(plies),
        _ => Eval::Wdl(decision.estimate),
    }
}
