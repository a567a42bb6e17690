//! Gives out a position's moves, likeliest first: the table's, sound captures, quiet moves, losing captures.
//!
//! Most cut-offs come early, so each group is ranked only when its turn comes.

use super::walk::Walk;
use crate::table::MoveTag;
use crate::{Heuristics, Technique};

const TABLE_MOVE: i32 = 1 << 30;
const SOUND_CAPTURE: i32 = 1 << 26;
/// More than this many of a group are seldom wanted unless all are.
const PICKED_ONE_BY_ONE: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct Ranked<M> {
    pub game_move: M,
    pub tag: MoveTag,
    pub gain: i32,
    pub rank: i32,
}

impl<M> Ranked<M> {
    pub fn is_sound_capture(&self) -> bool {
        self.gain > 0 && self.rank >= SOUND_CAPTURE
    }
}

/// A picker's memory, which the next one reuses.
pub(super) struct Lists<M> {
    /// The moves that are in no other list yet.
    unranked: Vec<M>,
    hints: Vec<i32>,
    captures: Vec<Ranked<M>>,
    quiet: Vec<Ranked<M>>,
    losing: Vec<Ranked<M>>,
}

impl<M> Default for Lists<M> {
    fn default() -> Self {
        Self {
            unranked: Vec::new(),
            hints: Vec::new(),
            captures: Vec::new(),
            quiet: Vec::new(),
            losing: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    TableMove,
    RankCaptures,
    Captures,
    Quiet,
    Losing,
}

pub(super) struct Picker<M> {
    lists: Lists<M>,
    stage: Stage,
    first: MoveTag,
    ply: usize,
    count: usize,
    /// How many of the stage's moves have been given.
    given: usize,
    quiet_given: usize,
    gives_quiet_moves: bool,
    gives_losing_captures: bool,
}

impl<M: Copy> Picker<M> {
    pub fn of_all<G: Heuristics<Move = M>>(
        walk: &mut Walk<'_, G>,
        position: &G,
        first: MoveTag,
        ply: usize,
    ) -> Self {
        Self::new(walk, first, ply, true, |moves| position.add_legal_moves(moves))
    }

    /// Gives only the captures that do not lose material.
    pub fn of_captures<G: Heuristics<Move = M>>(
        walk: &mut Walk<'_, G>,
        position: &G,
        first: MoveTag,
        ply: usize,
    ) -> Self {
        Self::new(walk, first, ply, false, |moves| position.add_captures(moves))
    }

    #[inline]
    fn new<G: Heuristics<Move = M>>(
        walk: &mut Walk<'_, G>,
        first: MoveTag,
        ply: usize,
        gives_all: bool,
        generate: impl FnOnce(&mut Vec<M>),
    ) -> Self {
        let mut lists = walk.spare_lists.pop().unwrap_or_default();
        generate(&mut lists.unranked);
        Self {
            count: lists.unranked.len(),
            lists,
            stage: if first == MoveTag::NONE { Stage::RankCaptures } else { Stage::TableMove },
            first,
            ply,
            given: 0,
            quiet_given: 0,
            gives_quiet_moves: gives_all,
            gives_losing_captures: gives_all,
        }
    }

    /// The number of moves, given or not.
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn skip_quiet_moves(&mut self) {
        self.gives_quiet_moves = false;
    }

    pub fn quiet_moves_given(&self) -> &[Ranked<M>] {
        &self.lists.quiet[..self.quiet_given]
    }

    pub fn finish<G: Heuristics<Move = M>>(self, walk: &mut Walk<'_, G>) {
        let mut lists = self.lists;
        lists.unranked.clear();
        [&mut lists.captures, &mut lists.quiet, &mut lists.losing].into_iter().for_each(Vec::clear);
        walk.spare_lists.push(lists);
    }

    pub fn next<G: Heuristics<Move = M>>(
        &mut self,
        walk: &mut Walk<'_, G>,
        position: &G,
    ) -> Option<Ranked<M>> {
        loop {
            let found = match self.stage {
                Stage::TableMove => self.table_move(position),
                Stage::RankCaptures => None,
                Stage::Captures => self.sound_capture(walk, position),
                Stage::Quiet if self.gives_quiet_moves => pick(&mut self.lists.quiet, &mut self.quiet_given),
                Stage::Quiet => None,
                Stage::Losing if self.gives_losing_captures => {
                    return pick(&mut self.lists.losing, &mut self.given);
                }
                Stage::Losing => return None,
            };
            if found.is_some() {
                return found;
            }
            self.begin_next_stage(walk, position);
        }
    }

    fn begin_next_stage<G: Heuristics<Move = M>>(&mut self, walk: &mut Walk<'_, G>, position: &G) {
        self.given = 0;
        self.stage = match self.stage {
            Stage::TableMove | Stage::RankCaptures => {
                self.rank_captures(position);
                Stage::Captures
            }
            Stage::Captures if self.gives_quiet_moves => {
                self.rank_quiet_moves(walk, position);
                Stage::Quiet
            }
            _ => Stage::Losing,
        };
    }

    fn table_move<G: Heuristics<Move = M>>(&mut self, position: &G) -> Option<Ranked<M>> {
        self.stage = Stage::RankCaptures;
        let unranked = &mut self.lists.unranked;
        let place = unranked.iter().position(|&legal| MoveTag::of(G::move_code(legal)) == self.first)?;
        let gain = position.gain(unranked[place]);
        if gain > 0 || self.gives_quiet_moves {
            Some(Ranked { game_move: unranked.swap_remove(place), tag: self.first, gain, rank: TABLE_MOVE })
        } else {
            None
        }
    }

    fn rank_captures<G: Heuristics<Move = M>>(&mut self, position: &G) {
        self.lists.unranked.retain(|&game_move| {
            let gain = position.gain(game_move);
            if gain > 0 {
                let rank = SOUND_CAPTURE + 64 * gain - position.stake(game_move);
                self.lists.captures.push(Ranked {
                    game_move,
                    tag: MoveTag::of(G::move_code(game_move)),
                    gain,
                    rank,
                });
            }
            gain == 0
        });
    }

    fn sound_capture<G: Heuristics<Move = M>>(
        &mut self,
        walk: &Walk<'_, G>,
        position: &G,
    ) -> Option<Ranked<M>> {
        loop {
            let capture = pick(&mut self.lists.captures, &mut self.given)?;
            let is_risky = walk.uses(Technique::Exchange) && position.stake(capture.game_move) > capture.gain;
            if !is_risky || position.exchange(capture.game_move) >= 0 {
                return Some(capture);
            }
            self.lists.losing.push(Ranked { rank: capture.gain, ..capture });
        }
    }

    fn rank_quiet_moves<G: Heuristics<Move = M>>(&mut self, walk: &mut Walk<'_, G>, position: &G) {
        let Lists { unranked, hints, quiet, .. } = &mut self.lists;
        hints.clear();
        hints.resize(unranked.len(), 0);
        if walk.uses(Technique::Hints) && unranked.len() > 1 {
            walk.worker.evaluator.hint_moves(position, unranked, hints);
        }
        let ranked = |(&game_move, &rank)| Ranked {
            game_move,
            tag: MoveTag::of(G::move_code(game_move)),
            gain: 0,
            rank,
        };
        quiet.extend(unranked.iter().zip(hints.iter()).map(ranked));
        walk.rank_by_experience(position.side_to_move(), self.ply, quiet);
    }
}

/// Puts the best of the moves not yet given in its place, and gives it.
#[inline]
fn pick<M: Copy>(moves: &mut [Ranked<M>], given: &mut usize) -> Option<Ranked<M>> {
    let rest = &mut moves[*given..];
    if *given < PICKED_ONE_BY_ONE {
        // A maximum of plain integers has no branches.
        let best = rest.iter().zip(0..).map(|(ranked, place)| i64::from(ranked.rank) << 32 | place).max()?;
        rest.swap(0, best as u32 as usize);
    } else if *given == PICKED_ONE_BY_ONE {
        rest.sort_by_key(|ranked| -ranked.rank);
    }
    rest.first().copied().inspect(|_| *given += 1)
}
