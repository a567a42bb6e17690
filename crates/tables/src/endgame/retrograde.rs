//! Retrograde analysis: results spread backwards from the end of the game, a ply at a time.
//!
//! A position with a move to a lost one is won. One whose moves have all been struck off, as leading to won
//! ones, is lost. Whatever neither reaches is drawn. Each block is written by one thread, which reads the frontier
//! of that block and of those that its king can step to, so no entry is ever shared and the writes stay in cache.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use vibria_rules::Side;

use super::Stage;
use super::entry::Entry;
use super::layout::Layout;
use super::pieces::Pieces;

/// A king's move from the positions of one block to those of another.
struct KingStep {
    to: u8,
    pair: usize,
    /// The symmetry that takes the men from that block back to this.
    back: usize,
}

/// The positions with one pair of kings and one side to move.
struct Block<'a> {
    mover: Side,
    pair: usize,
    entries: &'a mut [Entry],
    king_steps: Vec<KingStep>,
    /// The highest urgency of a result here that has not been passed on; 0 if there is none.
    next: u16,
}

struct Analysis<'a> {
    men: &'a Pieces<'a>,
    layout: &'a Layout,
}

/// Fills in all the entries of a table.
pub(super) fn solve(
    men: &Pieces<'_>,
    layout: &Layout,
    entries: &mut [Entry],
    report: &(dyn Fn(Stage) + Sync),
) {
    let analysis = Analysis { men, layout };
    let listed = AtomicUsize::new(0);
    let pairs = layout.pairs.len();
    let mut blocks: Vec<_> = (entries.par_chunks_mut(layout.block_length).enumerate())
        .map(|(number, entries)| {
            report(Stage::Listing(listed.fetch_add(1, Relaxed) as f32 / (2 * pairs) as f32));
            analysis.list(Side::BOTH[number / pairs], number % pairs, entries)
        })
        .collect();
    while let Some(urgency) = blocks.iter().map(|block| block.next).max().filter(|&urgency| urgency > 0) {
        let settled = Entry::of_urgency(urgency);
        report(if settled.is_mate() { Stage::Mates } else { Stage::Stalemates }(settled.plies().div_ceil(2)));
        let (white, black) = blocks.split_at_mut(pairs);
        analysis.propagate(settled, white, black);
        analysis.propagate(settled, black, white);
        // Illegal moves are struck off first. That shows the games that are over, and no other goes on.
        if men.is_dead {
            break;
        }
    }
}

impl Analysis<'_> {
    fn list<'a>(&self, mover: Side, pair: usize, entries: &'a mut [Entry]) -> Block<'a> {
        let kings = self.layout.pairs[pair].cells;
        let king_steps = self.king_steps(mover, pair);
        let mut is_step = [false; 256];
        for step in king_steps.iter() {
            is_step[usize::from(step.to)] = true;
        }
        for (place, entry) in entries.iter_mut().enumerate() {
            let cells = self.men.cells(kings, self.layout.others_at(place));
            let blocked = cells[2..].iter().filter(|&&cell| is_step[usize::from(cell)]).count();
            *entry = self.men.first_entry(cells, mover, king_steps.len().saturating_sub(blocked) as u32);
        }
        Block { mover, pair, entries, king_steps, next: Entry::ILLEGAL.urgency() }
    }

    fn king_steps(&self, mover: Side, pair: usize) -> Vec<KingStep> {
        let mut kings = self.layout.pairs[pair].cells;
        let mut steps = Vec::new();
        let from = kings[mover as usize];
        let symmetries = &self.layout.symmetries;
        self.men.moves[mover as usize].quiet.open(from, [from; 4]).for_each(|to| {
            kings[mover as usize] = to;
            let Some((pair, there)) = self.layout.fold(kings) else { return };
            let undoes = |back: &Vec<u8>| {
                (0..).zip(&symmetries[there]).all(|(cell, &image)| back[usize::from(image)] == cell)
            };
            let back = symmetries.iter().position(undoes).expect("a symmetry's inverse is one too");
            steps.push(KingStep { to, pair, back });
        });
        steps
    }

    /// Tells the positions of `earlier` which of their moves lead to a position of `later` with this result.
    fn propagate(&self, result: Entry, later: &mut [Block<'_>], earlier: &mut [Block<'_>]) {
        let frontier: Vec<_> = later.par_iter_mut().map(|block| self.take_frontier(block, result)).collect();
        let result = result.for_previous_mover();
        earlier.par_iter_mut().for_each(|block| {
            let mover = block.mover;
            let kings = self.layout.pairs[block.pair].cells;
            let mut next = block.next;
            if result > Entry::DRAW {
                self.for_each_origin(block, &frontier, |entry, _| {
                    *entry = result.max(*entry);
                    next = result.urgency();
                });
            } else {
                self.for_each_origin(block, &frontier, |entry, place| {
                    if entry.is_undecided() && entry.count_down() {
                        let cells = self.men.cells(kings, self.layout.others_at(place));
                        *entry = self.men.last_entry(cells, mover, result);
                        next = next.max(entry.urgency());
                    }
                });
            }
            block.next = block.next.max(next);
        });
    }

    /// Where the men beside the kings stand in the block's positions that have this result.
    fn take_frontier(&self, block: &mut Block<'_>, result: Entry) -> Vec<[u8; 2]> {
        const RUN: usize = 32;
        let urgency = result.urgency();
        let mut found = Vec::new();
        if block.next < urgency {
            return found;
        }
        // Neither fold has a branch, so both run on vectors.
        let later = |entry: &Entry| if entry.urgency() < urgency { entry.urgency() as i16 } else { 0 };
        block.next = block.entries.iter().map(later).fold(0, i16::max) as u16;
        for (number, run) in block.entries.chunks(RUN).enumerate() {
            if run.iter().fold(false, |any, &entry| any | (entry == result)) {
                let places = (number * RUN..).zip(run).filter(|place| *place.1 == result);
                found.extend(places.map(|place| self.layout.others_at(place.0)));
            }
        }
        found.shrink_to_fit();
        found
    }

    /// Visits an entry of the block, with its place, once for each of its quiet moves that leads into the frontier.
    #[inline]
    fn for_each_origin(
        &self,
        block: &mut Block<'_>,
        frontier: &[Vec<[u8; 2]>],
        mut visit: impl FnMut(&mut Entry, usize),
    ) {
        let layout = self.layout;
        let entries = &mut *block.entries;
        for step in &block.king_steps {
            let back = &layout.symmetries[step.back];
            for others in &frontier[step.pair] {
                let place = layout.place_in_block(others.map(|cell| back[usize::from(cell)]));
                visit(&mut entries[place], place);
            }
        }
        for (man, piece_moves) in self.men.non_kings(block.mover) {
            let stride = layout.strides[man - 2];
            for &others in &frontier[block.pair] {
                let cells = self.men.cells(layout.pairs[block.pair].cells, others);
                let without = layout.place_in_block(others) - stride * usize::from(cells[man]);
                piece_moves.backwards.open(cells[man], cells).for_each(|from| {
                    let place = without + stride * usize::from(from);
                    visit(&mut entries[place], place);
                });
            }
        }
    }
}
