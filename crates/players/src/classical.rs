use vibria_alphabeta::{Heuristics, Limits, Report, Searcher};
use vibria_rules::History;

use crate::{Player, Thought, Turn};

impl<G: Heuristics> Player<G> for Searcher<G> {
    fn new_game(&mut self, _seed: u64) {
        self.clear();
    }

    fn think(&mut self, history: &History<G>, turn: Turn<'_, G>) -> Thought<G> {
        let mut limits = Limits::default();
        (limits.depth, limits.nodes) = (turn.limits.depth, turn.limits.nodes);
        thought(
            &self.search(history, limits, turn.should_stop, &mut |report| {
                (turn.on_progress)(&thought(report))
            }),
        )
    }
}

fn thought<G: Heuristics>(report: &Report<G>) -> Thought<G> {
    Thought {
        line: report.line.clone(),
        assessment: Some(report.score.into()),
        depth: report.depth,
        nodes: report.nodes,
    }
}
