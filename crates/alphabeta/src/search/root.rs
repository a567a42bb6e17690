//! The root: iterative deepening, the windows that drive each iteration, and when to stop.

use vibria_rules::mix;

use super::negamax::Node;
use super::params::*;
use super::picker::{MovePicker, ScoredMove};
use super::thread::SearchThread;
use crate::score::{self, MATE, MATE_BOUND, Score};
use crate::sorting::sort_few;
use crate::table::MoveTag;
use crate::{Heuristics, Line, Report, Technique};

#[derive(Clone, Copy)]
struct RootMove<M> {
    candidate: ScoredMove<M>,
    /// The last score with which it came first among the moves searched with it.
    score: Option<i32>,
}

impl<M> RootMove<M> {
    fn is_mate_within(&self, depth: u32) -> bool {
        self.score.is_some_and(|score| score.abs() >= MATE - depth as i32)
    }
}

impl<G: Heuristics> SearchThread<'_, G> {
    pub fn iterative_deepening(&mut self, first_depth: u32) -> Report<G> {
        let root = self.shared.history.position();
        let mut moves = self.root_moves(root);
        if moves.is_empty() {
            return self.report(root, &moves, 0);
        }
        let multipv = self.limits.multipv.clamp(1, moves.len());
        let mut finished_depth = 0;
        let mut stability = 0;
        self.keys.push(root.key());
        for depth in first_depth..=self.limits.last_depth() {
            let previous = moves.clone();
            self.root_depth = depth as i32;
            for line in 0..multipv {
                self.find_best(root, &mut moves[line..]);
            }
            if self.is_stopped {
                // Several lines compare only if they are of one depth.
                if multipv > 1 && finished_depth > 0 {
                    moves = previous;
                }
                break;
            }
            sort_few(&mut moves[..multipv], |root_move| root_move.score.map(|score| -score));
            finished_depth = depth;
            (self.limits.on_iteration)(&self.report(root, &moves, depth));

            if moves[..multipv].iter().all(|root_move| root_move.is_mate_within(depth)) {
                break;
            }
            stability = if moves[0].candidate.tag == previous[0].candidate.tag { stability + 1 } else { 0 };
            let score_drop = match (previous[0].score, moves[0].score) {
                (Some(before), Some(now)) => before - now,
                _ => 0,
            };
            let soft_limit = if moves.len() == 1 { 0.0 } else { soft_time_limit::<G>(stability, score_drop) };
            if (self.limits.time_used)() > soft_limit {
                break;
            }
        }
        self.report(root, &moves, finished_depth)
    }

    fn root_moves(&mut self, root: &G) -> Vec<RootMove<G::Move>> {
        let tt_move = self.tt_probe(root, 0).map_or(MoveTag::NONE, |entry| entry.best_move);
        self.stack[0].static_eval =
            if root.is_in_check() { None } else { Some(self.data.evaluator.evaluate(root)) };
        self.data.ordering.forget_killers();
        let mut picker = MovePicker::of_all(self, root, tt_move, 0);
        let mut moves = Vec::new();
        while let Some(candidate) = picker.next(self, root) {
            if self.limits.allows(candidate.game_move) {
                moves.push(RootMove { candidate, score: None });
            }
        }
        // A search cut short sees only its first moves, which should not always be the same piece's.
        for equals in moves.chunk_by_mut(|a, b| a.candidate.score == b.candidate.score) {
            sort_few(equals, |root_move| mix(root.key() ^ root_move.candidate.tag.index() as u64));
        }
        moves
    }

    /// Brings the best of `moves` to the front, with its score.
    fn find_best(&mut self, root: &G, moves: &mut [RootMove<G::Move>]) {
        let guess = moves[0].score;
        if self.uses(Technique::Mtdf) {
            self.mtdf(root, moves, guess.unwrap_or(0));
        } else if let Some(guess) = guess
            && self.uses(Technique::Aspiration)
            && self.root_depth >= ASPIRATION_MIN_DEPTH
        {
            self.aspiration_search(root, moves, guess);
        } else {
            self.search_root(root, moves, -MATE, MATE);
        }
    }

    /// Widens the window on the side where the score fell outside, until it does not.
    fn aspiration_search(&mut self, root: &G, moves: &mut [RootMove<G::Move>], guess: i32) {
        let mut delta = self.eval_margin(ASPIRATION_WINDOW);
        let mut alpha = guess - delta;
        let mut beta = guess + delta;
        while !self.is_stopped {
            let score = self.search_root(root, moves, alpha.max(-MATE), beta.min(MATE));
            delta = if score.abs() > MATE_BOUND { MATE } else { (2 * delta).min(MATE) };
            if score <= alpha {
                alpha = score - delta;
            } else if score >= beta {
                beta = score + delta;
            } else {
                return;
            }
        }
    }

    /// MTD(f): closes in on the score from both sides with null windows.
    fn mtdf(&mut self, root: &G, moves: &mut [RootMove<G::Move>], mut guess: i32) {
        let mut lower = -MATE;
        let mut upper = MATE;
        while lower < upper && !self.is_stopped {
            let beta = guess.max(lower + 1);
            guess = self.search_root(root, moves, beta - 1, beta);
            if guess < beta {
                upper = guess;
            } else {
                lower = guess;
            }
        }
    }

    /// A move that beats `alpha` and all before it goes to the front at once, in case time runs out.
    /// None is pruned, even by a policy: in self-play a net learns by trying the moves that it overvalues.
    fn search_root(&mut self, root: &G, moves: &mut [RootMove<G::Move>], alpha: i32, beta: i32) -> i32 {
        let mut node = Node { depth: self.root_depth, alpha, beta, ply: 0, in_check: root.is_in_check() };
        let mut best_score = -MATE;
        for index in 0..moves.len() {
            let score = self.search_move(root, node, moves[index].candidate, index);
            if self.is_stopped {
                break;
            }
            best_score = best_score.max(score);
            if score > node.alpha {
                node.alpha = score;
                moves[index].score = Some(score);
                moves[..=index].rotate_right(1);
            }
            if score >= beta {
                break;
            }
        }
        best_score
    }

    fn report(&self, root: &G, moves: &[RootMove<G::Move>], depth: u32) -> Report<G> {
        let mut lines = Vec::new();
        for root_move in moves.iter().take(self.limits.multipv.max(1)) {
            let Some(score) = root_move.score else { break };
            // Extensions find mates that are longer than the depth.
            let plies = if score.abs() > MATE_BOUND { (MATE - score.abs()) as u32 } else { depth };
            let pv = self.principal_variation(root, root_move.candidate.game_move, plies);
            lines.push(Line { moves: pv, score: Score::from_raw(score) });
        }
        if lines.is_empty() {
            lines.push(self.unsearched_line(root, moves));
        }
        Report { lines, depth, nodes: self.nodes(), games: None }
    }

    /// The answer of a search that has scored no move.
    fn unsearched_line(&self, root: &G, moves: &[RootMove<G::Move>]) -> Line<G> {
        let Some(first) = moves.first() else {
            return Line { moves: Vec::new(), score: Score::from_raw(score::of_leaf(root, 0)) };
        };
        let score = self.stack[0].static_eval.unwrap_or_else(|| score::of_leaf(root, 0));
        Line { moves: vec![first.candidate.game_move], score: Score::from_raw(score) }
    }

    /// A root move, continued by the table's moves.
    fn principal_variation(&self, root: &G, first: G::Move, plies: u32) -> Vec<G::Move> {
        let mut pv = vec![first];
        let mut position = root.after(first);
        let mut seen = vec![root.key()];
        while pv.len() < plies as usize && position.ending().is_none() && !seen.contains(&position.key()) {
            let Some(entry) = self.tt_probe(&position, 0) else { break };
            let is_tt_move = |&legal: &G::Move| MoveTag::of(G::move_code(legal)) == entry.best_move;
            let Some(reply) = position.legal_moves().into_iter().find(is_tt_move) else { break };
            seen.push(position.key());
            pv.push(reply);
            position.play(reply);
        }
        pv
    }
}

/// The share of an ordinary move's time after which no iteration begins.
fn soft_time_limit<G: Heuristics>(stability: u32, score_drop: i32) -> f32 {
    let limit = 1.0 - TIME_STABILITY_STEP * stability.min(TIME_MAX_STABILITY) as f32;
    if score_drop > margin::<G>(TIME_SCORE_DROP) { limit * TIME_SCORE_DROP_FACTOR } else { limit }
}
