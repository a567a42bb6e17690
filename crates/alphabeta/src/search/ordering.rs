//! What cut-offs teach about the order of quiet moves.

use vibria_rules::Side;

use super::node::Node;
use super::picker::Ranked;
use super::walk::Walk;
use crate::score::{DECISIVE, MAX_PLY};
use crate::table::MoveTag;
use crate::{Heuristics, Technique};

const SLOTS: usize = 1 << 14;
const HISTORY_LIMIT: i32 = 1 << 14;
const MATE_KILLER: i32 = 1 << 23;
const KILLER: i32 = 1 << 22;
const COUNTER_MOVE: i32 = 1 << 21;

#[derive(Clone, Copy)]
struct Killers {
    mating: MoveTag,
    recent: [MoveTag; 2],
}

const NO_KILLERS: Killers = Killers { mating: MoveTag::NONE, recent: [MoveTag::NONE; 2] };

pub(super) struct Ordering {
    killers: [Killers; MAX_PLY],
    /// By the move answered.
    counter_moves: Vec<MoveTag>,
    history: Vec<[i16; 2]>,
}

impl Ordering {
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

impl<G: Heuristics> Walk<'_, G> {
    /// Adds what experience says to the ranks of quiet moves.
    pub(super) fn rank_by_experience(&self, mover: Side, ply: usize, moves: &mut [Ranked<G::Move>]) {
        let ordering = &self.worker.ordering;
        let Killers { mating, recent } = ordering.killers[ply];
        let counter = self.last_move(ply).map_or(MoveTag::NONE, |last| ordering.counter_moves[slot(last)]);
        for Ranked { tag, rank, .. } in moves {
            *rank += i32::from(ordering.history[slot(*tag)][mover as usize])
                + MATE_KILLER * i32::from(*tag == mating)
                + KILLER * i32::from((*tag == recent[0]) | (*tag == recent[1]))
                + COUNTER_MOVE * i32::from(*tag == counter);
        }
    }

    /// Rewards the quiet move that caused a cut-off, at the expense of those given before it.
    pub(super) fn learn_from_cutoff(
        &mut self,
        position: &G,
        node: Node,
        refutation: Ranked<G::Move>,
        given: &[Ranked<G::Move>],
        points: i32,
    ) {
        if refutation.gain != 0 {
            return;
        }
        let techniques = self.techniques;
        let last = self.last_move(node.ply);
        let tag = refutation.tag;
        let ordering = &mut self.worker.ordering;
        let killers = &mut ordering.killers[node.ply];
        if points > DECISIVE && techniques.has(Technique::MateKillers) {
            killers.mating = tag;
        } else if killers.recent[0] != tag && techniques.has(Technique::Killers) {
            killers.recent = [tag, killers.recent[0]];
        }
        if let Some(last) = last.filter(|_| techniques.has(Technique::CounterMoves)) {
            ordering.counter_moves[slot(last)] = tag;
        }
        if techniques.has(Technique::History) {
            let mover = position.side_to_move();
            let bonus = (300 * node.depth - 150).min(2400);
            ordering.adjust_history(mover, tag, bonus);
            for failed in given.iter().filter(|failed| failed.tag != tag) {
                ordering.adjust_history(mover, failed.tag, -bonus);
            }
        }
    }

    fn last_move(&self, ply: usize) -> Option<MoveTag> {
        Some(self.steps[ply.checked_sub(1)?].played)
    }
}
