//! The search of one position below the root.

use super::picker::{Picker, Ranked};
use super::walk::Walk;
use crate::score::{DECISIVE, WIN};
use crate::table::{Entry, MoveTag};
use crate::{Bound, Heuristics, Technique};

/// Stands in the table for the evaluation of a position whose side to move is threatened.
const UNJUDGED: i32 = -WIN;

/// What a position is searched for.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub depth: i32,
    pub alpha: i32,
    pub beta: i32,
    pub ply: usize,
    pub is_threatened: bool,
}

impl Node {
    /// Whether it only asks on which side of a bound the score lies.
    pub fn is_scout(self) -> bool {
        self.beta - self.alpha == 1
    }

    /// The same question as the opponent sees it, a ply further on.
    pub fn child(self, depth: i32, is_threatened: bool) -> Self {
        Self { depth, alpha: -self.beta, beta: -self.alpha, ply: self.ply + 1, is_threatened }
    }
}

impl<G: Heuristics> Walk<'_, G> {
    pub(super) fn search(&mut self, position: &G, mut node: Node) -> i32 {
        if let Some(points) = self.arrive(position, node.ply) {
            return points;
        }
        if node.depth <= 0 {
            return self.quiesce(position, node);
        }
        if self.uses(Technique::MateDistance) {
            let worst = node.ply as i32 - WIN;
            let best = WIN - node.ply as i32 - 1;
            if best <= node.alpha || worst >= node.beta {
                return node.alpha.clamp(worst, best);
            }
        }
        let entry = self.look_up(position, node.ply);
        if let Some(points) = self.settled_by(entry, node) {
            return points;
        }
        let standing = self.judge(position, node, entry);
        self.keys.push(position.key());
        let points = self.refuted_without_a_move(position, node, standing).unwrap_or_else(|| {
            let first = entry.map_or(MoveTag::NONE, |entry| entry.best);
            node.depth -= self.reduction_for_lack_of_a_first_move(node, first);
            self.search_moves(position, node, first, standing)
        });
        self.keys.pop();
        points
    }

    fn search_moves(&mut self, position: &G, asked: Node, first: MoveTag, standing: Option<i32>) -> i32 {
        let mut picker = Picker::of_all(self, position, first, asked.ply);
        let mut node = asked;
        let mut best = -WIN;
        let mut best_move = None;
        let mut searched = 0;
        while let Some(candidate) = picker.next(self, position) {
            if best > -DECISIVE
                && self.is_hopeless(position, node, standing, candidate, searched, &mut picker)
            {
                continue;
            }
            let points = self.search_move(position, node, candidate, searched);
            searched += 1;
            best = best.max(points);
            if points > node.alpha {
                node.alpha = points;
                best_move = Some(candidate);
            }
            if self.is_stopped || points >= node.beta {
                break;
            }
        }
        if let Some(refutation) = best_move.filter(|_| best >= node.beta && !self.is_stopped) {
            self.learn_from_cutoff(position, node, refutation, picker.quiet_moves_given(), best);
        }
        picker.finish(self);
        self.store(position, asked, best, best_move.map_or(MoveTag::NONE, |best| best.tag));
        best
    }

    /// Scores a move for the side that makes it, as cheaply as will show that it is no better than `alpha`.
    pub(super) fn search_move(
        &mut self,
        position: &G,
        node: Node,
        candidate: Ranked<G::Move>,
        searched: usize,
    ) -> i32 {
        let child = position.after(candidate.game_move);
        let threatens = child.is_threatened();
        let depth = node.depth - 1 + self.extension(position, node, candidate, threatens);
        self.steps[node.ply].played = candidate.tag;

        let scout = if self.uses(Technique::Scouting) { Node { beta: node.alpha + 1, ..node } } else { node };
        let reduction = self.reduction(node, candidate, searched, threatens).min(depth - 1);
        if reduction > 0 {
            let points = -self.search(&child, scout.child(depth - reduction, threatens));
            if points <= node.alpha {
                return points;
            }
        }
        if searched > 0 && scout.beta < node.beta {
            let points = -self.search(&child, scout.child(depth, threatens));
            if points <= node.alpha || points >= node.beta {
                return points;
            }
        }
        -self.search(&child, node.child(depth, threatens))
    }

    #[inline]
    pub(super) fn look_up(&self, position: &G, ply: usize) -> Option<Entry> {
        self.uses(Technique::Table).then(|| self.shared.table.get(self.table_key(position), ply)).flatten()
    }

    /// A stored score that makes searching needless. A deeper one is better, but is not minimax's.
    #[inline]
    pub(super) fn settled_by(&self, entry: Option<Entry>, node: Node) -> Option<i32> {
        let entry = entry.filter(|entry| entry.settles(node.alpha, node.beta))?;
        let is_deep_enough =
            if self.is_exact { entry.depth == node.depth } else { entry.depth >= node.depth };
        // The main line is searched afresh, so that it sees repetitions.
        let is_off_the_main_line = node.is_scout() || !self.uses(Technique::Scouting);
        if is_deep_enough && is_off_the_main_line { Some(entry.points) } else { None }
    }

    /// Notes the evaluation of an unthreatened position, and gives it as any stored score corrects it.
    #[inline]
    pub(super) fn judge(&mut self, position: &G, node: Node, entry: Option<Entry>) -> Option<i32> {
        let stored = entry.map(|entry| entry.standing).filter(|&standing| standing != UNJUDGED);
        let standing = if !node.is_threatened {
            Some(stored.unwrap_or_else(|| self.worker.evaluator.evaluate(position)))
        } else {
            None
        };
        self.steps[node.ply].standing = standing;
        let standing = standing?;
        let correction =
            entry.filter(|entry| entry.points.abs() < DECISIVE && entry.settles(standing, standing));
        Some(correction.map_or(standing, |entry| entry.points))
    }

    #[inline]
    pub(super) fn store(&self, position: &G, node: Node, points: i32, best: MoveTag) {
        if self.uses(Technique::Table) && !self.is_stopped {
            let standing = self.steps[node.ply].standing.unwrap_or(UNJUDGED);
            let bound = Bound::of(points, node.alpha, node.beta);
            let entry = Entry { best, points, standing, depth: node.depth.max(0), bound };
            self.shared.table.put(self.table_key(position), node.ply, entry);
        }
    }
}
