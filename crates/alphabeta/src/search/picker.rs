//! Staged move ordering: the TT move, good captures by MVV-LVA, quiet moves, then captures that SEE finds bad.
//!
//! Most cut-offs come early, so each group is scored only when its turn comes.

use super::thread::SearchThread;
use crate::sorting::sort_few;
use crate::table::MoveTag;
use crate::{Heuristics, Technique};

const TT_MOVE: i32 = 1 << 30;
const GOOD_CAPTURE: i32 = 1 << 26;
/// MVV-LVA: the victim counts this many times as much as the attacker.
const VICTIM_WEIGHT: i32 = 64;
/// More than this many of a group are seldom wanted unless all are.
const PICKED_ONE_BY_ONE: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct ScoredMove<M> {
    pub game_move: M,
    pub tag: MoveTag,
    pub gain: i32,
    pub score: i32,
}

impl<M> ScoredMove<M> {
    pub fn is_good_capture(&self) -> bool {
        self.gain > 0 && self.score >= GOOD_CAPTURE
    }
}

/// A picker's memory, which the next one reuses.
pub(super) struct Lists<M> {
    /// The moves that are in no other list yet.
    unscored: Vec<M>,
    hints: Vec<i32>,
    captures: Vec<ScoredMove<M>>,
    quiet: Vec<ScoredMove<M>>,
    bad_captures: Vec<ScoredMove<M>>,
}

impl<M> Default for Lists<M> {
    fn default() -> Self {
        Self {
            unscored: Vec::new(),
            hints: Vec::new(),
            captures: Vec::new(),
            quiet: Vec::new(),
            bad_captures: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    TtMove,
    ScoreCaptures,
    Captures,
    Quiet,
    BadCaptures,
}

pub(super) struct MovePicker<M> {
    lists: Lists<M>,
    stage: Stage,
    tt_move: MoveTag,
    ply: usize,
    count: usize,
    /// How many of the stage's moves have been given.
    given: usize,
    quiet_given: usize,
    gives_quiet_moves: bool,
    gives_bad_captures: bool,
}

impl<M: Copy> MovePicker<M> {
    pub fn of_all<G: Heuristics<Move = M>>(
        thread: &mut SearchThread<'_, G>,
        position: &G,
        tt_move: MoveTag,
        ply: usize,
    ) -> Self {
        Self::new(thread, tt_move, ply, true, |moves| position.add_legal_moves(moves))
    }

    /// Gives only the captures that do not lose material.
    pub fn of_captures<G: Heuristics<Move = M>>(
        thread: &mut SearchThread<'_, G>,
        position: &G,
        tt_move: MoveTag,
        ply: usize,
    ) -> Self {
        Self::new(thread, tt_move, ply, false, |moves| position.add_captures(moves))
    }

    #[inline]
    fn new<G: Heuristics<Move = M>>(
        thread: &mut SearchThread<'_, G>,
        tt_move: MoveTag,
        ply: usize,
        gives_all: bool,
        generate: impl FnOnce(&mut Vec<M>),
    ) -> Self {
        let mut lists = thread.spare_lists.pop().unwrap_or_default();
        generate(&mut lists.unscored);
        Self {
            count: lists.unscored.len(),
            lists,
            stage: if tt_move == MoveTag::NONE { Stage::ScoreCaptures } else { Stage::TtMove },
            tt_move,
            ply,
            given: 0,
            quiet_given: 0,
            gives_quiet_moves: gives_all,
            gives_bad_captures: gives_all,
        }
    }

    /// The number of moves, given or not.
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn skip_quiet_moves(&mut self) {
        self.gives_quiet_moves = false;
    }

    pub fn quiet_moves_given(&self) -> &[ScoredMove<M>] {
        &self.lists.quiet[..self.quiet_given]
    }

    pub fn finish<G: Heuristics<Move = M>>(self, thread: &mut SearchThread<'_, G>) {
        let mut lists = self.lists;
        lists.unscored.clear();
        lists.captures.clear();
        lists.quiet.clear();
        lists.bad_captures.clear();
        thread.spare_lists.push(lists);
    }

    pub fn next<G: Heuristics<Move = M>>(
        &mut self,
        thread: &mut SearchThread<'_, G>,
        position: &G,
    ) -> Option<ScoredMove<M>> {
        loop {
            let found = match self.stage {
                Stage::TtMove => self.take_tt_move(position),
                Stage::ScoreCaptures => None,
                Stage::Captures => self.good_capture(thread, position),
                Stage::Quiet if self.gives_quiet_moves => pick(&mut self.lists.quiet, &mut self.quiet_given),
                Stage::Quiet => None,
                Stage::BadCaptures if self.gives_bad_captures => {
                    return pick(&mut self.lists.bad_captures, &mut self.given);
                }
                Stage::BadCaptures => return None,
            };
            if found.is_some() {
                return found;
            }
            self.begin_next_stage(thread, position);
        }
    }

    fn begin_next_stage<G: Heuristics<Move = M>>(&mut self, thread: &mut SearchThread<'_, G>, position: &G) {
        self.given = 0;
        self.stage = match self.stage {
            Stage::TtMove | Stage::ScoreCaptures => {
                self.score_captures(position);
                Stage::Captures
            }
            Stage::Captures if self.gives_quiet_moves => {
                self.score_quiet_moves(thread, position);
                Stage::Quiet
            }
            _ => Stage::BadCaptures,
        };
    }

    fn take_tt_move<G: Heuristics<Move = M>>(&mut self, position: &G) -> Option<ScoredMove<M>> {
        self.stage = Stage::ScoreCaptures;
        let unscored = &mut self.lists.unscored;
        let index = unscored.iter().position(|&legal| MoveTag::of(G::move_code(legal)) == self.tt_move)?;
        let gain = position.gain(unscored[index]);
        if gain > 0 || self.gives_quiet_moves {
            Some(ScoredMove {
                game_move: unscored.swap_remove(index),
                tag: self.tt_move,
                gain,
                score: TT_MOVE,
            })
        } else {
            None
        }
    }

    fn score_captures<G: Heuristics<Move = M>>(&mut self, position: &G) {
        self.lists.unscored.retain(|&game_move| {
            let gain = position.gain(game_move);
            if gain > 0 {
                let score = GOOD_CAPTURE + VICTIM_WEIGHT * gain - position.mover_value(game_move);
                self.lists.captures.push(ScoredMove {
                    game_move,
                    tag: MoveTag::of(G::move_code(game_move)),
                    gain,
                    score,
                });
            }
            gain == 0
        });
    }

    fn good_capture<G: Heuristics<Move = M>>(
        &mut self,
        thread: &SearchThread<'_, G>,
        position: &G,
    ) -> Option<ScoredMove<M>> {
        loop {
            let capture = pick(&mut self.lists.captures, &mut self.given)?;
            let is_risky =
                thread.uses(Technique::See) && position.mover_value(capture.game_move) > capture.gain;
            if !is_risky || position.see(capture.game_move) >= 0 {
                return Some(capture);
            }
            self.lists.bad_captures.push(ScoredMove { score: capture.gain, ..capture });
        }
    }

    fn score_quiet_moves<G: Heuristics<Move = M>>(&mut self, thread: &mut SearchThread<'_, G>, position: &G) {
        let Lists { unscored, hints, quiet, .. } = &mut self.lists;
        hints.clear();
        hints.resize(unscored.len(), 0);
        if thread.uses(Technique::Hints) && unscored.len() > 1 {
            thread.data.evaluator.hint_moves(position, unscored, hints);
        }
        let scored = |(&game_move, &score)| ScoredMove {
            game_move,
            tag: MoveTag::of(G::move_code(game_move)),
            gain: 0,
            score,
        };
        quiet.extend(unscored.iter().zip(hints.iter()).map(scored));
        thread.add_history_scores(position.side_to_move(), self.ply, quiet);
    }
}

/// Puts the best of the moves not yet given in its place, and gives it.
#[inline]
fn pick<M: Copy>(moves: &mut [ScoredMove<M>], given: &mut usize) -> Option<ScoredMove<M>> {
    let rest = &mut moves[*given..];
    if *given < PICKED_ONE_BY_ONE {
        // A maximum of plain integers has no branches.
        let best = rest.iter().zip(0..).map(|(scored, index)| i64::from(scored.score) << 32 | index).max()?;
        rest.swap(0, best as u32 as usize);
    } else if *given == PICKED_ONE_BY_ONE {
        // The order is the same, and a browser must download the faster sort's code for each game.
        if cfg!(target_family = "wasm") {
            sort_few(rest, |scored| -scored.score);
        } else {
            rest.sort_by_key(|scored| -scored.score);
        }
    }
    let best = *rest.first()?;
    *given += 1;
    Some(best)
}
