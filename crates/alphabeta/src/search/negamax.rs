//! The search of one position below the root.

use super::picker::{MovePicker, ScoredMove};
use super::thread::SearchThread;
use crate::score::{MATE, MATE_BOUND};
use crate::table::{Entry, MoveTag};
use crate::{Bound, Heuristics, Technique};

/// Stands in the table for the static evaluation of a position in check.
const NO_EVAL: i32 = -MATE;

/// What a position is searched for.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub depth: i32,
    pub alpha: i32,
    pub beta: i32,
    pub ply: usize,
    pub in_check: bool,
}

impl Node {
    /// Whether it wants a score. A null window only asks on which side of a bound the score lies.
    pub fn is_pv(self) -> bool {
        self.beta - self.alpha != 1
    }

    /// The same question as the opponent sees it, a ply further on.
    pub fn child(self, depth: i32, in_check: bool) -> Self {
        Self { depth, alpha: -self.beta, beta: -self.alpha, ply: self.ply + 1, in_check }
    }
}

impl<G: Heuristics> SearchThread<'_, G> {
    pub(super) fn negamax(&mut self, position: &G, mut node: Node) -> i32 {
        if let Some(score) = self.enter_node(position, node.ply) {
            return score;
        }
        if node.depth <= 0 {
            return self.quiescence(position, node);
        }
        // Mate distance pruning.
        if self.uses(Technique::MateDistance) {
            let mated_now = node.ply as i32 - MATE;
            let mate_next = MATE - node.ply as i32 - 1;
            if mate_next <= node.alpha || mated_now >= node.beta {
                return node.alpha.clamp(mated_now, mate_next);
            }
        }
        let entry = self.tt_probe(position, node.ply);
        if let Some(score) = self.tt_cutoff(entry, node) {
            return score;
        }
        let eval = self.evaluate(position, node, entry);
        self.keys.push(position.key());
        let score = match self.prune_node(position, node, eval) {
            Some(score) => score,
            None => {
                let tt_move = entry.map_or(MoveTag::NONE, |entry| entry.best_move);
                node.depth -= self.internal_iterative_reduction(node, tt_move);
                self.search_moves(position, node, tt_move, eval)
            }
        };
        self.keys.pop();
        score
    }

    fn search_moves(&mut self, position: &G, original: Node, tt_move: MoveTag, eval: Option<i32>) -> i32 {
        let mut picker = MovePicker::of_all(self, position, tt_move, original.ply);
        let mut node = original;
        let mut best_score = -MATE;
        let mut best_move = None;
        let mut moves_searched = 0;
        while let Some(candidate) = picker.next(self, position) {
            if best_score > -MATE_BOUND
                && self.prune_move(position, node, eval, candidate, moves_searched, &mut picker)
            {
                continue;
            }
            let score = self.search_move(position, node, candidate, moves_searched);
            moves_searched += 1;
            best_score = best_score.max(score);
            if score > node.alpha {
                node.alpha = score;
                best_move = Some(candidate);
            }
            if self.is_stopped || score >= node.beta {
                break;
            }
        }
        if let Some(cutoff_move) = best_move
            && best_score >= node.beta
            && !self.is_stopped
        {
            self.update_ordering(position, node, cutoff_move, picker.quiet_moves_given(), best_score);
        }
        picker.finish(self);
        self.tt_store(position, original, best_score, best_move.map_or(MoveTag::NONE, |best| best.tag));
        best_score
    }

    /// Principal variation search: a reduced null window, then a full-depth one, then the whole window.
    pub(super) fn search_move(
        &mut self,
        position: &G,
        node: Node,
        candidate: ScoredMove<G::Move>,
        moves_searched: usize,
    ) -> i32 {
        let child = position.after(candidate.game_move);
        let gives_check = child.is_in_check();
        let depth = node.depth - 1 + self.extension(position, node, candidate, gives_check);
        self.stack[node.ply].played = candidate.tag;

        let null_window =
            if self.uses(Technique::Pvs) { Node { beta: node.alpha + 1, ..node } } else { node };
        // With a learned policy, a move may be reduced all the way into quiescence.
        let max_reduction = if self.trusts_evaluator { depth } else { depth - 1 };
        let reduction =
            self.late_move_reduction(node, candidate, moves_searched, gives_check).min(max_reduction);
        if reduction > 0 {
            let score = -self.negamax(&child, null_window.child(depth - reduction, gives_check));
            if score <= node.alpha {
                return score;
            }
        }
        if moves_searched > 0 && null_window.beta < node.beta {
            let score = -self.negamax(&child, null_window.child(depth, gives_check));
            if score <= node.alpha || score >= node.beta {
                return score;
            }
        }
        -self.negamax(&child, node.child(depth, gives_check))
    }

    #[inline]
    pub(super) fn tt_probe(&self, position: &G, ply: usize) -> Option<Entry> {
        if !self.uses(Technique::Table) {
            return None;
        }
        self.shared.table.probe(self.tt_key(position), ply)
    }

    /// A stored score that makes searching needless.
    #[inline]
    pub(super) fn tt_cutoff(&self, entry: Option<Entry>, node: Node) -> Option<i32> {
        let entry = entry?;
        // The principal variation is searched afresh, so that it sees repetitions.
        if node.is_pv() && self.uses(Technique::Pvs) {
            return None;
        }
        // A deeper score is better, but is not minimax's.
        let is_deep_enough =
            if self.is_exact { entry.depth == node.depth } else { entry.depth >= node.depth };
        if is_deep_enough && entry.allows_cutoff(node.alpha, node.beta) { Some(entry.score) } else { None }
    }

    /// Puts the static evaluation on the stack, and gives it as any stored score corrects it. None in check.
    #[inline]
    pub(super) fn evaluate(&mut self, position: &G, node: Node, entry: Option<Entry>) -> Option<i32> {
        if node.in_check {
            self.stack[node.ply].static_eval = None;
            return None;
        }
        let static_eval = match entry {
            Some(entry) if entry.static_eval != NO_EVAL => entry.static_eval,
            _ => self.data.evaluator.evaluate(position),
        };
        self.stack[node.ply].static_eval = Some(static_eval);
        if let Some(entry) = entry
            && entry.score.abs() < MATE_BOUND
            && entry.allows_cutoff(static_eval, static_eval)
        {
            return Some(entry.score);
        }
        Some(static_eval)
    }

    #[inline]
    pub(super) fn tt_store(&self, position: &G, node: Node, score: i32, best_move: MoveTag) {
        if self.uses(Technique::Table) && !self.is_stopped {
            let static_eval = self.stack[node.ply].static_eval.unwrap_or(NO_EVAL);
            let bound = Bound::of(score, node.alpha, node.beta);
            let entry = Entry { best_move, score, static_eval, depth: node.depth.max(0), bound };
            self.shared.table.store(self.tt_key(position), node.ply, entry);
        }
    }
}
