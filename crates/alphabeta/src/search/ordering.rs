//! Killer moves, counter moves and the history heuristic: what cut-offs teach about the order of quiet moves.

use vibria_rules::Side;

use super::negamax::Node;
use super::params::{HISTORY_BONUS_OFFSET, HISTORY_BONUS_SLOPE, HISTORY_LIMIT, HISTORY_MAX_BONUS};
use super::picker::ScoredMove;
use super::thread::SearchThread;
use crate::score::{MATE_BOUND, MAX_PLY};
use crate::table::MoveTag;
use crate::{Heuristics, Technique, Trust};

const SLOTS: usize = 1 << 14;
const MATE_KILLER: i32 = 1 << 23;

#[derive(Clone, Copy)]
struct Killers {
    mating: MoveTag,
    recent: [MoveTag; 2],
}

const NO_KILLERS: Killers = Killers { mating: MoveTag::NONE, recent: [MoveTag::NONE; 2] };

pub(super) struct MoveOrdering {
    killers: [Killers; MAX_PLY],
    /// By the move answered.
    counter_moves: Vec<MoveTag>,
    history: Vec<[i16; 2]>,
}

impl MoveOrdering {
    pub fn new() -> Self {
        Self {
            killers: [NO_KILLERS; MAX_PLY],
            counter_moves: vec![MoveTag::NONE; SLOTS],
            history: vec![[0; 2]; SLOTS],
        }
    }

    pub fn clear(&mut self) {
        self.forget_killers();
        self.counter_moves.fill(MoveTag::NONE);
        self.history.fill([0; 2]);
    }

    /// They belong to plies, which shift with every move of the game.
    pub fn forget_killers(&mut self) {
        self.killers = [NO_KILLERS; MAX_PLY];
    }

    fn adjust_history(&mut self, mover: Side, tag: MoveTag, change: i32) {
        let history = &mut self.history[slot(tag)][mover as usize];
        *history += (change - i32::from(*history) * change.abs() / HISTORY_LIMIT) as i16;
    }
}

#[inline(always)]
fn slot(tag: MoveTag) -> usize {
    tag.index() % SLOTS
}

impl<G: Heuristics> SearchThread<'_, G> {
    /// Adds history, killer and counter-move bonuses to the scores of quiet moves.
    pub(super) fn add_history_scores(&self, mover: Side, ply: usize, moves: &mut [ScoredMove<G::Move>]) {
        let ordering = &self.data.ordering;
        let Killers { mating, recent } = ordering.killers[ply];
        let counter = self.last_move(ply).map_or(MoveTag::NONE, |last| ordering.counter_moves[slot(last)]);
        let Trust { history_weight, killer_bonus, .. } = self.trust();
        for ScoredMove { tag, score, .. } in moves {
            *score += history_weight * i32::from(ordering.history[slot(*tag)][mover as usize])
                + MATE_KILLER * i32::from(*tag == mating)
                + killer_bonus * i32::from((*tag == recent[0]) | (*tag == recent[1]))
                + killer_bonus / 2 * i32::from(*tag == counter);
        }
    }

    /// Rewards the quiet move that caused a cut-off, at the expense of those tried before it.
    pub(super) fn update_ordering(
        &mut self,
        position: &G,
        node: Node,
        cutoff_move: ScoredMove<G::Move>,
        tried: &[ScoredMove<G::Move>],
        score: i32,
    ) {
        if cutoff_move.gain != 0 {
            return;
        }
        let techniques = self.techniques;
        let last_move = self.last_move(node.ply);
        let tag = cutoff_move.tag;
        let ordering = &mut self.data.ordering;
        let killers = &mut ordering.killers[node.ply];
        if score > MATE_BOUND && techniques.has(Technique::MateKillers) {
            killers.mating = tag;
        } else if killers.recent[0] != tag && techniques.has(Technique::Killers) {
            killers.recent = [tag, killers.recent[0]];
        }
        if let Some(last_move) = last_move
            && techniques.has(Technique::CounterMoves)
        {
            ordering.counter_moves[slot(last_move)] = tag;
        }
        if techniques.has(Technique::History) {
            let mover = position.side_to_move();
            let bonus = (HISTORY_BONUS_SLOPE * node.depth - HISTORY_BONUS_OFFSET).min(HISTORY_MAX_BONUS);
            ordering.adjust_history(mover, tag, bonus);
            for failed in tried {
                if failed.tag != tag {
                    ordering.adjust_history(mover, failed.tag, -bonus);
                }
            }
        }
    }

    fn last_move(&self, ply: usize) -> Option<MoveTag> {
        Some(self.stack[ply.checked_sub(1)?].played)
    }
}
