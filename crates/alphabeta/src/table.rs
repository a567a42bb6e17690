//! The transposition table.

use crate::score::DECISIVE;

const SLOTS: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bound {
    AtLeast,
    Exactly,
    AtMost,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry<M> {
    pub best: M,
    pub points: i16,
    pub depth: u8,
    pub bound: Bound,
}

impl<M> Entry<M> {
    /// The stored score, if it settles a search of this depth and window.
    pub fn settles(&self, depth: usize, alpha: i32, beta: i32) -> Option<i32> {
        let points = i32::from(self.points);
        let outside_window = match self.bound {
            Bound::AtLeast => points >= beta,
            Bound::Exactly => true,
            Bound::AtMost => points <= alpha,
        };
        (usize::from(self.depth) >= depth && outside_window).then_some(points)
    }
}

pub(crate) struct Table<M> {
    slots: Vec<Option<(u64, Entry<M>)>>,
    /// Mixed into every key, so that changing it empties the table at no cost.
    salt: u64,
}

impl<M: Copy> Table<M> {
    pub fn new() -> Self {
        Self { slots: vec![None; SLOTS], salt: 0 }
    }

    pub fn clear(&mut self) {
        self.salt += 1;
    }

    pub fn get(&self, key: u64, ply: usize) -> Option<Entry<M>> {
        let (_, entry) = self.slots[key as usize % SLOTS].filter(|slot| slot.0 == key ^ self.salt)?;
        Some(Entry { points: shift_win(entry.points, -(ply as i16)), ..entry })
    }

    pub fn put(&mut self, key: u64, ply: usize, entry: Entry<M>) {
        let entry = Entry { points: shift_win(entry.points, ply as i16), ..entry };
        self.slots[key as usize % SLOTS] = Some((key ^ self.salt, entry));
    }
}

/// Searches count a win's distance from the root, and the table from the position itself.
fn shift_win(points: i16, plies: i16) -> i16 {
    if i32::from(points).abs() > DECISIVE { points + points.signum() * plies } else { points }
}
