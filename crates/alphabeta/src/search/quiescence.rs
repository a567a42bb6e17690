//! Beyond the depth, captures and threats are played out, so that no position is judged in mid-exchange.

use super::node::Node;
use super::picker::{Picker, Ranked};
use super::selectivity::logits;
use super::walk::Walk;
use crate::score::{DECISIVE, WIN};
use crate::table::MoveTag;
use crate::{Heuristics, Technique};

impl<G: Heuristics> Walk<'_, G> {
    pub(super) fn quiesce(&mut self, position: &G, asked: Node) -> i32 {
        if !self.uses(Technique::Quiescence) {
            return self.worker.evaluator.evaluate(position);
        }
        let entry = self.look_up(position, asked.ply);
        if let Some(points) = self.settled_by(entry, asked) {
            return points;
        }
        let standing = self.judge(position, asked, entry);
        let (best, best_move) = match standing {
            Some(points) if points >= asked.beta => (points, MoveTag::NONE),
            _ => self.search_forcing_moves(
                position,
                asked,
                standing,
                entry.map_or(MoveTag::NONE, |entry| entry.best),
            ),
        };
        self.store(position, asked, best, best_move);
        best
    }

    /// A side that is not threatened may also stand on its evaluation.
    fn search_forcing_moves(
        &mut self,
        position: &G,
        mut node: Node,
        standing: Option<i32>,
        first: MoveTag,
    ) -> (i32, MoveTag) {
        let mut picker = match standing {
            Some(_) => Picker::of_captures(self, position, first, node.ply),
            None => Picker::of_all(self, position, first, node.ply),
        };
        let mut best = standing.unwrap_or(-WIN);
        let mut best_move = MoveTag::NONE;
        node.alpha = node.alpha.max(best);
        self.keys.push(position.key());
        while let Some(candidate) = picker.next(self, position) {
            if let Some(most) = self.too_little(standing, candidate, node.alpha) {
                best = best.max(most);
                continue;
            }
            let child = position.after(candidate.game_move);
            self.steps[node.ply].played = candidate.tag;
            let points = -self.search(&child, node.child(0, child.is_threatened()));
            best = best.max(points);
            if points > node.alpha {
                node.alpha = points;
                best_move = candidate.tag;
            }
            if self.is_stopped || points >= node.beta {
                break;
            }
            if best > -DECISIVE && self.uses(Technique::LateMovePruning) {
                picker.skip_quiet_moves();
            }
        }
        self.keys.pop();
        picker.finish(self);
        (best, best_move)
    }

    /// The most that a capture could bring, if that does not reach `alpha`.
    fn too_little(&self, standing: Option<i32>, capture: Ranked<G::Move>, alpha: i32) -> Option<i32> {
        let most = standing? + capture.gain + logits::<G>(1.0);
        if self.uses(Technique::Delta) && most <= alpha { Some(most) } else { None }
    }
}
