//! The transposition table (TT), by Zobrist key. Threads share it without locks: a slot that two wrote at once fails its check.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::Bound;
use crate::score::MATE_BOUND;
use crate::search::params::{TT_AGE_WEIGHT, TT_REPLACEMENT_MARGIN};

const EPOCH_MASK: u64 = 0xffff;
const AGES: u8 = 64;

/// Sixteen bits that tell a move from nearly all others of its position. A clash only spoils their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MoveTag(u16);

impl MoveTag {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn of(code: u32) -> Self {
        Self((code.wrapping_add(1).wrapping_mul(0x9e37_79b1) >> 16) as u16)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry {
    pub best_move: MoveTag,
    pub score: i32,
    pub static_eval: i32,
    pub depth: i32,
    pub bound: Bound,
}

impl Entry {
    /// Whether the true score is known to lie outside this window, or is known exactly.
    #[inline]
    pub fn allows_cutoff(&self, alpha: i32, beta: i32) -> bool {
        match self.bound {
            Bound::Lower => self.score >= beta,
            Bound::Exact => true,
            Bound::Upper => self.score <= alpha,
        }
    }

    #[inline]
    fn pack(self, age: u8) -> u64 {
        u64::from(self.best_move.0)
            | u64::from(self.score as u16) << 16
            | u64::from(self.static_eval as u16) << 32
            | u64::from(self.depth as u8) << 48
            | (self.bound as u64) << 56
            | u64::from(age) << 58
    }

    #[inline]
    fn unpack(bits: u64) -> Self {
        Self {
            best_move: MoveTag(bits as u16),
            score: ((bits >> 16) as i16).into(),
            static_eval: ((bits >> 32) as i16).into(),
            depth: ((bits >> 48) as u8).into(),
            bound: [Bound::Lower, Bound::Exact, Bound::Upper, Bound::Upper][(bits >> 56) as usize & 3],
        }
    }
}

#[derive(Default)]
struct Slot {
    /// The label, exclusive-or the contents.
    check: AtomicU64,
    contents: AtomicU64,
}

impl Slot {
    #[inline]
    fn label_and_contents(&self) -> (u64, u64) {
        let contents = self.contents.load(Relaxed);
        (self.check.load(Relaxed) ^ contents, contents)
    }
}

/// One cache line.
#[derive(Default)]
#[repr(align(64))]
struct Bucket([Slot; 4]);

pub(crate) struct TranspositionTable {
    buckets: Vec<Bucket>,
    /// Part of every label, so that changing it empties the table at no cost. Never 0.
    epoch: u16,
    /// Counts searches, so that old entries give way.
    age: u8,
}

impl TranspositionTable {
    /// A table of this size, or of half as much until the memory is there.
    pub fn new(bytes: usize) -> Self {
        let mut buckets = Vec::new();
        let mut count = (bytes / size_of::<Bucket>()).max(1);
        while buckets.try_reserve_exact(count).is_err() && count > 1 {
            count /= 2;
        }
        buckets.resize_with(count, Bucket::default);
        Self { buckets, epoch: 1, age: 0 }
    }

    pub fn clear(&mut self) {
        if self.epoch == u16::MAX {
            self.buckets.fill_with(Bucket::default);
        }
        self.epoch = self.epoch % u16::MAX + 1;
        self.age = 0;
    }

    pub fn begin_search(&mut self) {
        self.age = (self.age + 1) % AGES;
    }

    #[inline]
    pub fn probe(&self, key: u64, ply: usize) -> Option<Entry> {
        let (label, slots) = self.locate(key);
        let (_, contents) = slots.iter().map(Slot::label_and_contents).find(|slot| slot.0 == label)?;
        let entry = Entry::unpack(contents);
        Some(Entry { score: shift_mate(entry.score, -(ply as i32)), ..entry })
    }

    #[inline]
    pub fn store(&self, key: u64, ply: usize, mut entry: Entry) {
        let (label, slots) = self.locate(key);
        let Some(slot) = slots.iter().min_by_key(|slot| self.worth_keeping(slot, label)) else { return };
        let (old_label, old_contents) = slot.label_and_contents();
        if old_label == label {
            let old = Entry::unpack(old_contents);
            if entry.bound != Bound::Exact
                && entry.depth + TT_REPLACEMENT_MARGIN < old.depth
                && self.staleness(old_contents) == 0
            {
                return;
            }
            if entry.best_move == MoveTag::NONE {
                entry.best_move = old.best_move;
            }
        }
        let contents = Entry { score: shift_mate(entry.score, ply as i32), ..entry }.pack(self.age);
        slot.contents.store(contents, Relaxed);
        slot.check.store(label ^ contents, Relaxed);
    }

    /// The key's high bits choose the bucket, and its low ones go into the label.
    #[inline]
    fn locate(&self, key: u64) -> (u64, &[Slot; 4]) {
        let index = (u128::from(key) * self.buckets.len() as u128) >> 64;
        (key << 16 | u64::from(self.epoch), &self.buckets[index as usize].0)
    }

    #[inline]
    fn worth_keeping(&self, slot: &Slot, new_label: u64) -> i32 {
        match slot.label_and_contents() {
            (label, _) if label == new_label => i32::MIN,
            (label, _) if label & EPOCH_MASK != new_label & EPOCH_MASK => i32::MIN + 1,
            (_, contents) => Entry::unpack(contents).depth - TT_AGE_WEIGHT * self.staleness(contents),
        }
    }

    #[inline]
    fn staleness(&self, contents: u64) -> i32 {
        ((self.age + AGES - (contents >> 58) as u8) % AGES).into()
    }
}

/// Searches count a win's distance from the root, and the table from the position itself.
#[inline]
fn shift_mate(score: i32, plies: i32) -> i32 {
    if score.abs() > MATE_BOUND { score + score.signum() * plies } else { score }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::MATE;

    #[test]
    fn a_mate_keeps_its_distance_from_the_position_and_no_entry_outlives_a_clear() {
        let mut table = TranspositionTable::new(64);
        let entry = Entry {
            best_move: MoveTag::of(7),
            score: 9 - MATE,
            static_eval: -5,
            depth: 4,
            bound: Bound::Upper,
        };
        table.store(77, 3, entry);
        assert_eq!(table.probe(77, 5), Some(Entry { score: 11 - MATE, ..entry }));
        for _ in 0..70_000 {
            table.clear();
            assert_eq!(table.probe(77, 3), None);
        }
    }
}
