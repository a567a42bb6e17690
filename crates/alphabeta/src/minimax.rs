//! The plain algorithm, which looks at every move.

use vibria_rules::History;

use crate::score::{self, MATE};
use crate::sorting::sort_few;
use crate::{Heuristics, Line, Report, Score, SearchLimits};

const NODES_BETWEEN_POLLS: u64 = 256;
/// No iteration begins after this share of an ordinary move's time.
const SOFT_TIME_LIMIT: f32 = 0.5;

/// Searches every line to the depth of the limits, or with none to the end of the game.
///
/// It goes a ply deeper at a time, so that it has a move whenever it is stopped. It does not see repetitions.
pub fn minimax<G: Heuristics>(history: &History<G>, limits: &SearchLimits<'_, G>) -> Report<G> {
    let root = history.position();
    let mut moves = root.legal_moves();
    moves.retain(|&legal| limits.allows(legal));
    let guess = Line {
        moves: moves.first().copied().into_iter().collect(),
        score: Score::from_raw(score::of_leaf(root, 0)),
    };
    let mut report = Report { lines: vec![guess], depth: 0, nodes: 0, games: None };
    let mut search = Minimax { limits, nodes: 0, games: 0, has_cut_a_line: !moves.is_empty() };
    while search.has_cut_a_line
        && report.depth < limits.last_depth()
        && (limits.time_used)() < SOFT_TIME_LIMIT
    {
        let depth = report.depth + 1;
        let Some(lines) = search.best_lines(root, &moves, depth) else { break };
        let games = if search.has_cut_a_line { None } else { Some(search.games) };
        report = Report { lines, depth, nodes: search.nodes, games };
        (limits.on_iteration)(&report);
    }
    Report { nodes: search.nodes, ..report }
}

struct Minimax<'a, G: Heuristics> {
    limits: &'a SearchLimits<'a, G>,
    nodes: u64,
    /// The lines of this iteration that reached the end of the game.
    games: u64,
    has_cut_a_line: bool,
}

impl<G: Heuristics> Minimax<'_, G> {
    /// One iteration, or none if the search must stop.
    fn best_lines(&mut self, root: &G, moves: &[G::Move], depth: u32) -> Option<Vec<Line<G>>> {
        self.games = 0;
        self.has_cut_a_line = false;
        let mut scored = Vec::new();
        for &first in moves {
            scored.push((-self.value(&root.after(first), depth - 1, 1)?, first));
        }
        sort_few(&mut scored, |&(score, _)| -score);
        scored.truncate(self.limits.multipv.max(1));
        Some(
            scored
                .iter()
                .map(|&(score, first)| Line { moves: vec![first], score: Score::from_raw(score) })
                .collect(),
        )
    }

    /// The position's value for the side to move, or none if the search must stop.
    fn value(&mut self, position: &G, depth: u32, ply: usize) -> Option<i32> {
        let is_polling = self.nodes % NODES_BETWEEN_POLLS == NODES_BETWEEN_POLLS - 1;
        if self.limits.nodes.is_some_and(|limit| self.nodes >= limit)
            || is_polling && (self.limits.should_stop)()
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
        let mut best = -MATE;
        for legal in position.legal_moves() {
            best = best.max(-self.value(&position.after(legal), depth - 1, ply + 1)?);
        }
        Some(best)
    }
}
