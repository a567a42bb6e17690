//! Move ordering: the table's move, sound captures, killers, then quiet moves by their history.

use std::marker::PhantomData;

use vibria_rules::{Side, mix};

use crate::Heuristics;
use crate::score::MAX_PLY;

const HISTORY_SLOTS: usize = 1 << 15;
const HISTORY_LIMIT: i32 = 1 << 14;
const TABLE_MOVE: i32 = 1 << 30;
const SOUND_CAPTURE: i32 = 1 << 26;
const KILLER: i32 = 1 << 25;

pub(crate) struct Ordering<G: Heuristics> {
    killers: [[Option<G::Move>; 2]; MAX_PLY],
    history: Vec<[i16; 2]>,
    game: PhantomData<G>,
}

impl<G: Heuristics> Ordering<G> {
    pub fn new() -> Self {
        Self { killers: [[None; 2]; MAX_PLY], history: vec![[0; 2]; HISTORY_SLOTS], game: PhantomData }
    }

    pub fn rank(&self, position: &G, candidate: G::Move, table_move: Option<G::Move>, ply: usize) -> i32 {
        if table_move == Some(candidate) {
            return TABLE_MOVE;
        }
        let gain = position.gain(candidate);
        if gain > 0 {
            let risk = position.risk(candidate);
            if gain >= risk {
                return SOUND_CAPTURE + 16 * gain - risk;
            }
        }
        if self.killers[ply].contains(&Some(candidate)) {
            return KILLER;
        }
        let history = i32::from(self.history[slot::<G>(candidate)][position.side_to_move() as usize]);
        // A search cut short at the root sees only its first moves, which should not always be the same piece's.
        let shuffle =
            if ply == 0 { mix(position.key() ^ u64::from(G::move_code(candidate))) % 16 } else { 0 };
        history + shuffle as i32
    }

    /// Rewards the quiet move that caused a cut-off, at the expense of those tried before it.
    pub fn record_cutoff(
        &mut self,
        mover: Side,
        best: G::Move,
        tried: &[(i32, G::Move)],
        depth: usize,
        ply: usize,
    ) {
        if self.killers[ply][0] != Some(best) {
            self.killers[ply] = [Some(best), self.killers[ply][0]];
        }
        let bonus = (24 * depth * depth).min(2000) as i32;
        for &(_, candidate) in tried {
            let history = &mut self.history[slot::<G>(candidate)][mover as usize];
            let change = if candidate == best { bonus } else { -bonus };
            *history += (change - i32::from(*history) * bonus / HISTORY_LIMIT) as i16;
        }
    }
}

fn slot<G: Heuristics>(candidate: G::Move) -> usize {
    G::move_code(candidate) as usize % HISTORY_SLOTS
}

/// Puts the move to try `index`-th in its place. Most cut-offs come early, so the full sort is put off.
pub(crate) fn pick<M: Copy>(ranked: &mut [(i32, M)], index: usize) -> M {
    const PICKED_ONE_BY_ONE: usize = 3;
    if index < PICKED_ONE_BY_ONE {
        let best = (index..ranked.len()).min_by_key(|&other| -ranked[other].0).unwrap_or(index);
        ranked.swap(index, best);
    } else if index == PICKED_ONE_BY_ONE {
        ranked[index..].sort_by_key(|&(rank, _)| -rank);
    }
    ranked[index].1
}
