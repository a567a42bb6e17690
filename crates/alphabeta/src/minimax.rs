//! The plain algorithm, which looks at every move.

use vibria_rules::History;

use crate::score::{self, WIN};
use crate::sorting::sort_few;
use crate::{Heuristics, Line, Report, Score, Terms};

const NODES_BETWEEN_POLLS: u64 = 256;

/// Searches every line to the depth of the terms, or with none to the end of the game.
///
/// It goes a ply deeper at a time, so that it has a move whenever it is stopped. It does not see repetitions.
pub fn minimax<G: Heuristics>(history: &History<G>, terms: &Terms<'_, G>) -> Report<G> {
    let root = history.position();
    let mut moves = root.legal_moves();
    moves.retain(|&legal| terms.allows(legal));
    let guess = Line {
        moves: moves.first().copied().into_iter().collect(),
        score: Score::from_points(score::as_it_stands(root, 0)),
    };
    let mut report = Report { lines: vec![guess], depth: 0, nodes: 0, games: None };
    let mut walk = Walk { terms, nodes: 0, games: 0, has_cut_a_line: !moves.is_empty() };
    while walk.has_cut_a_line && report.depth < terms.last_depth() && (terms.time_used)() < 0.5 {
        let depth = report.depth + 1;
        walk.games = 0;
        walk.has_cut_a_line = false;
        let scored = moves.iter().map(|&first| Some((-walk.value(&root.after(first), depth - 1, 1)?, first)));
        let Some(mut scored) = scored.collect::<Option<Vec<_>>>() else { break };
        sort_few(&mut scored, |&(points, _)| -points);
        let line = |&(points, first)| Line { moves: vec![first], score: Score::from_points(points) };
        let lines = scored.iter().take(terms.lines.max(1)).map(line).collect();
        report =
            Report { lines, depth, nodes: walk.nodes, games: (!walk.has_cut_a_line).then_some(walk.games) };
        (terms.on_iteration)(&report);
    }
    Report { nodes: walk.nodes, ..report }
}

struct Walk<'a, G: Heuristics> {
    terms: &'a Terms<'a, G>,
    nodes: u64,
    /// The lines of this iteration that reached the end of the game.
    games: u64,
    has_cut_a_line: bool,
}

impl<G: Heuristics> Walk<'_, G> {
    /// The position's value for the side to move, or none if the search must stop.
    fn value(&mut self, position: &G, depth: u32, ply: usize) -> Option<i32> {
        let is_polling = self.nodes % NODES_BETWEEN_POLLS == NODES_BETWEEN_POLLS - 1;
        if self.terms.nodes.is_some_and(|limit| self.nodes >= limit)
            || is_polling && (self.terms.should_stop)()
        {
            return None;
        }
        self.nodes += 1;
        if let Some(ending) = position.ending() {
            self.games += 1;
            return Some(score::of_ending::<G>(ending.value, ply));
        }
        if depth == 0 {
            self.has_cut_a_line = true;
            return Some(position.evaluate());
        }
        let mut best = -WIN;
        for legal in position.legal_moves() {
            best = best.max(-self.value(&position.after(legal), depth - 1, ply + 1)?);
        }
        Some(best)
    }
}
