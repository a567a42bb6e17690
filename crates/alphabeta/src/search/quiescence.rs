//! Quiescence search: captures and check evasions are played out, so that no position is evaluated in mid-exchange.

use super::negamax::Node;
use super::params::{DELTA_MARGIN, margin};
use super::picker::MovePicker;
use super::thread::SearchThread;
use crate::score::{MATE, MATE_BOUND};
use crate::table::MoveTag;
use crate::{Heuristics, Technique};

impl<G: Heuristics> SearchThread<'_, G> {
    pub(super) fn quiescence(&mut self, position: &G, node: Node) -> i32 {
        if !self.uses(Technique::Quiescence) {
            return self.data.evaluator.evaluate(position);
        }
        let entry = self.tt_probe(position, node.ply);
        if let Some(score) = self.tt_cutoff(entry, node) {
            return score;
        }
        let stand_pat = self.evaluate(position, node, entry);
        if let Some(score) = stand_pat
            && score >= node.beta
        {
            self.tt_store(position, node, score, MoveTag::NONE);
            return score;
        }
        let tt_move = entry.map_or(MoveTag::NONE, |entry| entry.best_move);
        let (best_score, best_move) = self.search_noisy_moves(position, node, stand_pat, tt_move);
        self.tt_store(position, node, best_score, best_move);
        best_score
    }

    /// Searches the good captures, or in check every move.
    fn search_noisy_moves(
        &mut self,
        position: &G,
        mut node: Node,
        stand_pat: Option<i32>,
        tt_move: MoveTag,
    ) -> (i32, MoveTag) {
        let mut picker = match stand_pat {
            Some(_) => MovePicker::of_captures(self, position, tt_move, node.ply),
            None => MovePicker::of_all(self, position, tt_move, node.ply),
        };
        let mut best_score = stand_pat.unwrap_or(-MATE);
        let mut best_move = MoveTag::NONE;
        node.alpha = node.alpha.max(best_score);
        self.keys.push(position.key());
        while let Some(candidate) = picker.next(self, position) {
            // Delta pruning.
            if let Some(stand_pat) = stand_pat {
                let best_case = stand_pat + candidate.gain + margin::<G>(DELTA_MARGIN);
                if self.uses(Technique::Delta) && best_case <= node.alpha {
                    best_score = best_score.max(best_case);
                    continue;
                }
            }
            let child = position.after(candidate.game_move);
            self.stack[node.ply].played = candidate.tag;
            let score = -self.negamax(&child, node.child(0, child.is_in_check()));
            best_score = best_score.max(score);
            if score > node.alpha {
                node.alpha = score;
                best_move = candidate.tag;
            }
            if self.is_stopped || score >= node.beta {
                break;
            }
            if best_score > -MATE_BOUND && self.uses(Technique::LateMovePruning) {
                picker.skip_quiet_moves();
            }
        }
        self.keys.pop();
        picker.finish(self);
        (best_score, best_move)
    }
}
