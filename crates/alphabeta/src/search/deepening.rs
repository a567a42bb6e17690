//! The root: iterative deepening, the windows that drive each iteration, and when to stop.

use vibria_rules::mix;

use super::node::Node;
use super::picker::{Picker, Ranked};
use super::selectivity::logits;
use super::walk::Walk;
use crate::score::{self, DECISIVE, Score, WIN};
use crate::sorting::sort_few;
use crate::table::MoveTag;
use crate::{Heuristics, Line, Report, Technique};

/// Scores of shallower iterations swing too much for a narrow window.
const FIRST_ASPIRING_DEPTH: i32 = 4;

#[derive(Clone, Copy)]
struct RootMove<M> {
    ranked: Ranked<M>,
    /// The last score with which it came first among the moves searched with it.
    points: Option<i32>,
}

impl<G: Heuristics> Walk<'_, G> {
    pub fn deepen(&mut self, first_depth: u32) -> Report<G> {
        let root = self.shared.history.position();
        let mut moves = self.root_moves(root);
        let mut finished = 0;
        let mut steady_iterations = 0;
        self.keys.push(root.key());
        for depth in
            (first_depth..=self.terms.last_depth()).take(if moves.is_empty() { 0 } else { usize::MAX })
        {
            let settled = moves.clone();
            let earlier = moves[0];
            let lines = self.terms.lines.clamp(1, moves.len());
            self.root_depth = depth as i32;
            for line in 0..lines {
                self.find_best(root, &mut moves[line..]);
            }
            if self.is_stopped {
                // Several lines compare only if they are of one depth.
                moves = if lines > 1 && finished > 0 { settled } else { moves };
                break;
            }
            sort_few(&mut moves[..lines], |candidate| candidate.points.map(|points| -points));
            finished = depth;
            (self.terms.on_iteration)(&self.report(root, &moves, finished));

            steady_iterations =
                if moves[0].ranked.tag == earlier.ranked.tag { steady_iterations + 1 } else { 0 };
            let fall = earlier.points.zip(moves[0].points).map_or(0, |(before, now)| before - now);
            let is_proven = |line: &RootMove<G::Move>| {
                line.points.is_some_and(|points| points.abs() >= WIN - depth as i32)
            };
            let patience = if moves.len() == 1 { 0.0 } else { patience::<G>(steady_iterations, fall) };
            if moves[..lines].iter().all(is_proven) || (self.terms.time_used)() > patience {
                break;
            }
        }
        self.report(root, &moves, finished)
    }

    fn root_moves(&mut self, root: &G) -> Vec<RootMove<G::Move>> {
        let first = self.look_up(root, 0).map_or(MoveTag::NONE, |entry| entry.best);
        self.steps[0].standing = (!root.is_threatened()).then(|| self.worker.evaluator.evaluate(root));
        self.worker.ordering.forget_killers();
        let mut picker = Picker::of_all(self, root, first, 0);
        let mut moves = Vec::new();
        while let Some(ranked) = picker.next(self, root) {
            if self.terms.allows(ranked.game_move) {
                moves.push(RootMove { ranked, points: None });
            }
        }
        // A search cut short sees only its first moves, which should not always be the same piece's.
        for equals in moves.chunk_by_mut(|a, b| a.ranked.rank == b.ranked.rank) {
            sort_few(equals, |candidate| mix(root.key() ^ candidate.ranked.tag.index() as u64));
        }
        moves
    }

    /// Brings the best of `moves` to the front, with its score.
    fn find_best(&mut self, root: &G, moves: &mut [RootMove<G::Move>]) {
        match moves[0].points {
            guess if self.uses(Technique::Mtdf) => self.converge(root, moves, guess.unwrap_or(0)),
            Some(guess) if self.uses(Technique::Aspiration) && self.root_depth >= FIRST_ASPIRING_DEPTH => {
                self.aspire(root, moves, guess);
            }
            _ => drop(self.search_root(root, moves, -WIN, WIN)),
        }
    }

    /// Widens the window on the side where the score fell outside, until it does not.
    fn aspire(&mut self, root: &G, moves: &mut [RootMove<G::Move>], guess: i32) {
        let mut margin = logits::<G>(0.15);
        let mut alpha = guess - margin;
        let mut beta = guess + margin;
        while !self.is_stopped {
            let points = self.search_root(root, moves, alpha.max(-WIN), beta.min(WIN));
            margin = if points.abs() > DECISIVE { WIN } else { (2 * margin).min(WIN) };
            match points {
                _ if points <= alpha => alpha = points - margin,
                _ if points >= beta => beta = points + margin,
                _ => return,
            }
        }
    }

    /// MTD(f): closes in on the score from both sides with null windows.
    fn converge(&mut self, root: &G, moves: &mut [RootMove<G::Move>], mut guess: i32) {
        let mut lower = -WIN;
        let mut upper = WIN;
        while lower < upper && !self.is_stopped {
            let beta = guess.max(lower + 1);
            guess = self.search_root(root, moves, beta - 1, beta);
            *(if guess < beta { &mut upper } else { &mut lower }) = guess;
        }
    }

    /// A move that beats `alpha` and all before it goes to the front at once, in case time runs out.
    fn search_root(&mut self, root: &G, moves: &mut [RootMove<G::Move>], alpha: i32, beta: i32) -> i32 {
        let mut node =
            Node { depth: self.root_depth, alpha, beta, ply: 0, is_threatened: root.is_threatened() };
        let mut best = -WIN;
        for index in 0..moves.len() {
            let points = self.search_move(root, node, moves[index].ranked, index);
            if self.is_stopped {
                break;
            }
            best = best.max(points);
            if points > node.alpha {
                node.alpha = points;
                moves[index].points = Some(points);
                moves[..=index].rotate_right(1);
            }
            if points >= beta {
                break;
            }
        }
        best
    }

    fn report(&mut self, root: &G, moves: &[RootMove<G::Move>], depth: u32) -> Report<G> {
        let line = |candidate: &RootMove<G::Move>, points| Line {
            moves: self.continuation(root, candidate.ranked.game_move, depth),
            score: Score::from_points(points),
        };
        let scored = moves.iter().take(self.terms.lines.max(1));
        let mut lines: Vec<_> =
            scored.map_while(|candidate| Some(line(candidate, candidate.points?))).collect();
        if lines.is_empty() {
            let points = self.steps[0].standing.filter(|_| !moves.is_empty());
            let score = Score::from_points(points.unwrap_or_else(|| score::as_it_stands(root, 0)));
            lines.push(Line {
                moves: moves.first().map(|first| first.ranked.game_move).into_iter().collect(),
                score,
            });
        }
        Report { lines, depth, nodes: self.nodes(), games: None }
    }

    /// A root move, continued by the table's moves.
    fn continuation(&self, root: &G, first: G::Move, depth: u32) -> Vec<G::Move> {
        let mut line = vec![first];
        let mut position = root.after(first);
        let mut seen = vec![root.key()];
        while line.len() < depth as usize && position.ending().is_none() && !seen.contains(&position.key()) {
            let Some(entry) = self.look_up(&position, 0) else { break };
            let is_stored = |&legal: &G::Move| MoveTag::of(G::move_code(legal)) == entry.best;
            let Some(reply) = position.legal_moves().into_iter().find(is_stored) else { break };
            seen.push(position.key());
            line.push(reply);
            position.play(reply);
        }
        line
    }
}

/// The share of an ordinary move's time after which no iteration begins. Doubt about the best move earns more.
fn patience<G: Heuristics>(steady_iterations: u32, fall_in_score: i32) -> f32 {
    let doubt = 1.0 - 0.1 * steady_iterations.min(5) as f32;
    doubt * if fall_in_score > logits::<G>(0.2) { 1.5 } else { 1.0 }
}
