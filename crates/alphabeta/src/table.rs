//! The transposition table. Threads share it without locks: a slot that two wrote at once fails its check.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::Bound;
use crate::score::DECISIVE;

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
    pub best: MoveTag,
    pub points: i32,
    /// The evaluation of the position as it stands.
    pub standing: i32,
    pub depth: i32,
    pub bound: Bound,
}

impl Entry {
    /// Whether the true score is known to lie outside this window, or is known exactly.
    #[inline]
    pub fn settles(&self, alpha: i32, beta: i32) -> bool {
        match self.bound {
            Bound::AtLeast => self.points >= beta,
            Bound::Exactly => true,
            Bound::AtMost => self.points <= alpha,
        }
    }

    #[inline]
    fn pack(self, age: u8) -> u64 {
        u64::from(self.best.0)
            | u64::from(self.points as u16) << 16
            | u64::from(self.standing as u16) << 32
            | u64::from(self.depth as u8) << 48
            | (self.bound as u64) << 56
            | u64::from(age) << 58
    }

    #[inline]
    fn unpack(bits: u64) -> Self {
        Self {
            best: MoveTag(bits as u16),
            points: ((bits >> 16) as i16).into(),
            standing: ((bits >> 32) as i16).into(),
            depth: ((bits >> 48) as u8).into(),
            bound: [Bound::AtLeast, Bound::Exactly, Bound::AtMost, Bound::AtMost][(bits >> 56) as usize & 3],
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

pub(crate) struct Table {
    buckets: Vec<Bucket>,
    /// Part of every label, so that changing it empties the table at no cost. Never 0.
    epoch: u16,
    /// Counts searches, so that old entries give way.
    age: u8,
}

impl Table {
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
    pub fn get(&self, key: u64, ply: usize) -> Option<Entry> {
        let (label, slots) = self.locate(key);
        let (_, contents) = slots.iter().map(Slot::label_and_contents).find(|slot| slot.0 == label)?;
        let entry = Entry::unpack(contents);
        Some(Entry { points: shift_win(entry.points, -(ply as i32)), ..entry })
    }

    #[inline]
    pub fn put(&self, key: u64, ply: usize, mut entry: Entry) {
        let (label, slots) = self.locate(key);
        let Some(slot) = slots.iter().min_by_key(|slot| self.worth_keeping(slot, label)) else { return };
        let (old_label, old_contents) = slot.label_and_contents();
        if old_label == label {
            let old = Entry::unpack(old_contents);
            if entry.bound != Bound::Exactly
                && entry.depth + 3 < old.depth
                && self.staleness(old_contents) == 0
            {
                return;
            }
            entry.best = if entry.best == MoveTag::NONE { old.best } else { entry.best };
        }
        let contents = Entry { points: shift_win(entry.points, ply as i32), ..entry }.pack(self.age);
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
            (_, contents) => Entry::unpack(contents).depth - 4 * self.staleness(contents),
        }
    }

    #[inline]
    fn staleness(&self, contents: u64) -> i32 {
        ((self.age + AGES - (contents >> 58) as u8) % AGES).into()
    }
}

/// Searches count a win's distance from the root, and the table from the position itself.
#[inline]
fn shift_win(points: i32, plies: i32) -> i32 {
    if points.abs() > DECISIVE { points + points.signum() * plies } else { points }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::WIN;

    #[test]
    fn a_mate_keeps_its_distance_from_the_position_and_no_entry_outlives_a_clear() {
        let mut table = Table::new(64);
        let entry =
            Entry { best: MoveTag::of(7), points: 9 - WIN, standing: -5, depth: 4, bound: Bound::AtMost };
        table.put(77, 3, entry);
        assert_eq!(table.get(77, 5), Some(Entry { points: 11 - WIN, ..entry }));
        for _ in 0..70_000 {
            table.clear();
            assert_eq!(table.get(77, 3), None);
        }
    }
}
