//! The state of one thread's search.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use vibria_rules::{History, Oracle, mix};

use super::picker::Lists;
use super::{SearchSettings, ThreadData};
use crate::score::{self, MAX_PLY};
use crate::table::{MoveTag, TranspositionTable};
use crate::{Heuristics, SearchLimits, Technique, Techniques, Trust};

const NODES_BETWEEN_POLLS: u64 = 64;

/// What all the threads of a search see.
pub(super) struct Shared<'a, G: Heuristics> {
    pub table: &'a TranspositionTable,
    pub history: &'a History<G>,
    pub is_over: AtomicBool,
    settings: SearchSettings,
    oracle: Option<&'a dyn Oracle>,
    /// Each thread adds to it when it polls.
    nodes: AtomicU64,
}

impl<'a, G: Heuristics> Shared<'a, G> {
    pub fn new(
        table: &'a TranspositionTable,
        settings: SearchSettings,
        oracle: Option<&'a dyn Oracle>,
        history: &'a History<G>,
    ) -> Self {
        Self { table, history, settings, oracle, is_over: AtomicBool::new(false), nodes: AtomicU64::new(0) }
    }

    /// Sets `is_over` when dropped, so that even a panic stops the helpers.
    pub fn end_on_drop(&self) -> impl Drop {
        struct Guard<'a>(&'a AtomicBool);
        impl Drop for Guard<'_> {
            fn drop(&mut self) {
                self.0.store(true, Relaxed);
            }
        }
        Guard(&self.is_over)
    }
}

/// What a ply of the current line leaves for those below it.
#[derive(Clone, Copy)]
pub(super) struct StackEntry {
    /// None in check.
    pub static_eval: Option<i32>,
    /// The move being searched; none for a null move.
    pub played: MoveTag,
}

pub(super) struct SearchThread<'a, G: Heuristics> {
    pub shared: &'a Shared<'a, G>,
    pub data: &'a mut ThreadData<G>,
    pub limits: &'a SearchLimits<'a, G>,
    pub techniques: Techniques,
    pub trusts_evaluator: bool,
    /// Whether the value must be that of plain minimax.
    pub is_exact: bool,
    pub is_stopped: bool,
    pub root_depth: i32,
    /// No null move is tried nearer the root than this, while one is being verified.
    pub nmp_min_ply: usize,
    pub stack: [StackEntry; MAX_PLY],
    /// The keys of the positions that led to the current one.
    pub keys: Vec<u64>,
    pub spare_lists: Vec<Lists<G::Move>>,
    /// The positions that all threads had visited at this one's last poll, and its own since.
    polled_nodes: u64,
    unpolled_nodes: u64,
}

impl<'a, G: Heuristics> SearchThread<'a, G> {
    pub fn new(
        shared: &'a Shared<'a, G>,
        data: &'a mut ThreadData<G>,
        limits: &'a SearchLimits<'a, G>,
    ) -> Self {
        let SearchSettings { techniques, trusts_evaluator, .. } = shared.settings;
        Self {
            shared,
            data,
            limits,
            techniques,
            trusts_evaluator,
            is_exact: techniques == techniques.exact_part(),
            is_stopped: false,
            root_depth: 0,
            nmp_min_ply: 0,
            stack: [StackEntry { static_eval: None, played: MoveTag::NONE }; MAX_PLY],
            keys: shared.history.earlier_keys().to_vec(),
            spare_lists: Vec::new(),
            polled_nodes: 0,
            unpolled_nodes: 0,
        }
    }

    #[inline(always)]
    pub fn uses(&self, technique: Technique) -> bool {
        self.techniques.has(technique)
    }

    #[inline(always)]
    pub fn trust(&self) -> Trust {
        if self.trusts_evaluator { G::TRUST } else { Trust::NONE }
    }

    pub fn nodes(&self) -> u64 {
        self.polled_nodes + self.unpolled_nodes
    }

    /// Counts a position, and gives its score if there is nothing to search.
    #[inline]
    pub fn enter_node(&mut self, position: &G, ply: usize) -> Option<i32> {
        if self.unpolled_nodes == NODES_BETWEEN_POLLS {
            self.poll();
        }
        self.is_stopped |= self.limits.nodes.is_some_and(|limit| self.nodes() >= limit);
        if self.is_stopped {
            return Some(0);
        }
        self.unpolled_nodes += 1;
        if let Some(ending) = position.ending() {
            return Some(score::of_ending::<G>(ending.value, ply));
        }
        // If repeating once is best, so is repeating until the draw.
        if self.uses(Technique::Repetitions) && History::repeats(position, &self.keys) > 0 {
            return Some(0);
        }
        if let Some(oracle) = self.shared.oracle
            && let Some(outcome) = oracle.sure_outcome_of(position)
        {
            return Some(score::of_ending::<G>(outcome.value, ply + (outcome.plies as usize).min(MAX_PLY)));
        }
        if ply >= MAX_PLY - 1 {
            return Some(self.data.evaluator.evaluate(position));
        }
        None
    }

    fn poll(&mut self) {
        let own = std::mem::take(&mut self.unpolled_nodes);
        self.polled_nodes = self.shared.nodes.fetch_add(own, Relaxed) + own;
        self.is_stopped |= (self.limits.should_stop)();
    }

    /// Where a position is filed. An exact search must tell apart those whose fifty-move clocks differ.
    #[inline]
    pub fn tt_key(&self, position: &G) -> u64 {
        if self.is_exact { position.key() ^ mix(position.reversible_plies() as u64) } else { position.key() }
    }
}
