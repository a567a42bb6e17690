use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use vibria_mcts::{Decision, Evaluator, Plan, Search, SearchSettings};
use vibria_rules::{Game, History, Oracle, Value};

use crate::{Assessment, Player, Thought, Turn};

const FIRST_REPORT: u32 = 4096;
const MAX_BETWEEN_REPORTS: u32 = 1 << 17;
/// A tree's best line can stay short for ever, so a limit on depth also limits simulations to this a ply.
const SIMULATIONS_PER_PLY: u64 = 10_000;

/// A way to get a search its evaluations.
pub(crate) trait Grower<G: Game>: Send {
    /// How seldom the clock is worth asking.
    const SIMULATIONS_BETWEEN_POLLS: u32;

    /// Searches until the plan is done or `should_stop`, which is asked only once there is a move to play.
    fn grow(&mut self, search: &mut Search<G>, should_stop: impl FnMut(&Search<G>) -> bool);
}

/// Evaluates one position at a time.
pub(crate) struct Inline<E>(pub E);

impl<G: Game, E: Evaluator<G> + Send> Grower<G> for Inline<E> {
    const SIMULATIONS_BETWEEN_POLLS: u32 = 8;

    fn grow(&mut self, search: &mut Search<G>, should_stop: impl FnMut(&Search<G>) -> bool) {
        search.run(&mut self.0, should_stop);
    }
}

/// Plays by PUCT, with no noise, on whatever evaluator it makes for each game.
pub(crate) struct TreePlayer<G: Game, E, F> {
    search: Search<G>,
    evaluator: E,
    make_evaluator: F,
}

impl<G: Game, E, F: Fn(u64) -> E> TreePlayer<G, E, F> {
    pub fn new(settings: SearchSettings, seed: u64, make_evaluator: F) -> Self {
        Self { search: Search::new(settings), evaluator: make_evaluator(seed), make_evaluator }
    }
}

impl<G: Game, E: Grower<G>, F: Fn(u64) -> E + Send> Player<G> for TreePlayer<G, E, F> {
    fn new_game(&mut self, seed: u64) {
        self.search.forget();
        self.evaluator = (self.make_evaluator)(seed);
    }

    fn consult(&mut self, oracle: Arc<dyn Oracle<G>>) {
        self.search.consult(oracle);
    }

    fn think(&mut self, history: &History<G>, turn: Turn<'_, G>) -> Thought<G> {
        let depth = turn.limits.depth;
        let simulations = turn.limits.nodes.or(depth.map(|depth| u64::from(depth) * SIMULATIONS_PER_PLY));
        let plan = Plan::best_play(simulations.and_then(|count| count.try_into().ok()).unwrap_or(u32::MAX));
        // One simulation stands for the policy's first choice, which a kept tree would overrule.
        if plan.simulations <= 1 {
            self.search.forget();
        }
        // The plan leaves nothing to chance, so the seed does not matter.
        self.search.begin(history, plan, &mut Xoshiro256PlusPlus::seed_from_u64(0));
        self.search.keep_to(turn.only);
        let is_forced =
            turn.limits.clock.is_some() && history.position().count_legal_moves(&mut Vec::new()) == 1;
        let mut next_report = FIRST_REPORT;
        let mut next_poll = E::SIMULATIONS_BETWEEN_POLLS;
        self.evaluator.grow(&mut self.search, |search| {
            let done = search.simulations();
            if done < next_poll {
                return false;
            }
            next_poll = done + E::SIMULATIONS_BETWEEN_POLLS;
            if done >= next_report {
                next_report = next_report.saturating_add(next_report.min(MAX_BETWEEN_REPORTS));
                (turn.on_progress)(&thought(search, turn.lines));
            }
            (turn.should_stop)()
                || (turn.time_used)() > if is_forced { 0.0 } else { 1.0 }
                || depth.is_some_and(|depth| search.principal_variation().len() >= depth as usize)
        });
        thought(&self.search, turn.lines)
    }
}

fn thought<G: Game>(search: &Search<G>, lines: usize) -> Thought<G> {
    let line = search.principal_variation();
    let others = (lines > 1).then(|| search.alternatives().take(lines - 1)).into_iter().flatten();
    Thought {
        depth: line.len() as u32,
        line,
        assessment: search.decision().map(assessment),
        nodes: search.simulations().into(),
        alternatives: others.map(|(decision, line)| (line, assessment(decision))).collect(),
        ..Thought::of_move(None)
    }
}

fn assessment<G: Game>(decision: Decision<G>) -> Assessment {
    match decision.proven_in {
        Some(plies) if decision.estimate.value == Value::WIN => Assessment::WinIn(plies),
        Some(plies) if decision.estimate.value == Value::LOSS => Assessment::LossIn(plies),
        _ => Assessment::Chances(decision.estimate),
    }
}
