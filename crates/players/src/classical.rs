use std::sync::Arc;

use vibria_alphabeta::{Heuristics, Report, SearchSettings, Searcher, Terms, minimax};
use vibria_rules::{History, Oracle};

use crate::{Player, PlayerSpec, Thought, Turn};

/// The game's own settings, as a player's text changes them.
pub(crate) fn search_settings<G: Heuristics>(spec: &PlayerSpec) -> SearchSettings {
    let mut settings = SearchSettings::of::<G>().sized_for(spec.limits.nodes.unwrap_or(u64::MAX));
    settings.threads = spec.threads;
    settings.table_bytes = spec.table_megabytes.map_or(settings.table_bytes, |megabytes| megabytes << 20);
    let base = if spec.is_exact { settings.techniques.exact_part() } else { settings.techniques };
    settings.techniques =
        spec.switches.iter().fold(base, |set, &(technique, is_on)| set.with(technique, is_on));
    settings
}

impl<G: Heuristics> Player<G> for Searcher<G> {
    fn new_game(&mut self, _seed: u64) {
        self.clear();
    }

    fn consult(&mut self, oracle: Arc<dyn Oracle<G>>) {
        Searcher::consult(self, oracle);
    }

    fn think(&mut self, history: &History<G>, turn: Turn<'_, G>) -> Thought<G> {
        think_by(&turn, |terms| self.search(history, terms))
    }
}

pub(crate) struct Minimax;

impl<G: Heuristics> Player<G> for Minimax {
    fn new_game(&mut self, _seed: u64) {}

    fn think(&mut self, history: &History<G>, turn: Turn<'_, G>) -> Thought<G> {
        think_by(&turn, |terms| minimax(history, terms))
    }
}

fn think_by<G: Heuristics>(
    turn: &Turn<'_, G>,
    search: impl FnOnce(&Terms<'_, G>) -> Report<G>,
) -> Thought<G> {
    let on_iteration = |report: &Report<G>| (turn.on_progress)(&thought(report));
    let mut terms = Terms::default();
    terms.depth = turn.limits.depth;
    terms.nodes = turn.limits.nodes;
    terms.lines = turn.lines;
    terms.only = turn.only;
    terms.should_stop = turn.should_stop;
    terms.time_used = turn.time_used;
    terms.on_iteration = &on_iteration;
    thought(&search(&terms))
}

fn thought<G: Heuristics>(report: &Report<G>) -> Thought<G> {
    let mut lines = report.lines.iter().map(|line| (line.moves.clone(), line.score.into()));
    let (line, assessment) = lines.next().unzip();
    Thought {
        line: line.unwrap_or_default(),
        assessment,
        depth: report.depth,
        nodes: report.nodes,
        alternatives: lines.collect(),
        games: report.games,
        forfeit: None,
    }
}
