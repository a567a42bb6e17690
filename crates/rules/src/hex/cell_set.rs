use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use super::Cell;

/// A set of hexes, one bit each. It iterates in the order of their numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(not(target_family = "wasm"), repr(align(32)))]
pub struct CellSet([u64; WORDS]);

/// A fourth word holds no hex, but makes a set one AVX2 register. In WebAssembly it would only add size.
const WORDS: usize = if cfg!(target_family = "wasm") { 3 } else { 4 };

static SINGLES: [CellSet; 256] = {
    let mut sets = [CellSet::EMPTY; 256];
    let mut index = 0;
    while index < Cell::COUNT {
        sets[index].0[index / 64] = 1 << (index % 64);
        index += 1;
    }
    sets
};

impl CellSet {
    /// No hex.
    pub const EMPTY: Self = Self([0; WORDS]);

    /// The set of one hex.
    #[inline(always)]
    pub const fn single(cell: Cell) -> Self {
        SINGLES[cell.index()]
    }

    /// This set and one more hex.
    #[inline(always)]
    pub const fn with(mut self, cell: Cell) -> Self {
        let added = Self::single(cell).0;
        let mut word = 0;
        while word < WORDS {
            self.0[word] |= added[word];
            word += 1;
        }
        self
    }

    /// Whether `cell` is in the set.
    #[inline(always)]
    pub fn contains(&self, cell: Cell) -> bool {
        self.0[cell.index() / 64] >> (cell.index() % 64) & 1 == 1
    }

    /// Whether the set has no hex.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0[0] | self.0[1] | self.0[2] | self.0[WORDS - 1] == 0
    }

    /// The number of hexes.
    #[inline(always)]
    pub fn len(self) -> usize {
        (self.0[0].count_ones() + self.0[1].count_ones() + self.0[2].count_ones()) as usize
    }

    /// The bits: hex `n` is bit `n % 64` of word `n / 64`.
    #[inline(always)]
    pub fn words(self) -> [u64; 3] {
        [self.0[0], self.0[1], self.0[2]]
    }

    /// The lowest-numbered hex.
    #[inline(always)]
    pub fn first(self) -> Option<Cell> {
        self.into_iter().next()
    }
}

/// The hexes of a [`CellSet`].
pub struct Cells {
    words: [u64; 3],
    base: usize,
}

impl Iterator for Cells {
    type Item = Cell;

    #[inline(always)]
    fn next(&mut self) -> Option<Cell> {
        while self.words[0] == 0 {
            if self.words[1] | self.words[2] == 0 {
                return None;
            }
            self.words = [self.words[1], self.words[2], 0];
            self.base += 64;
        }
        let bit = self.words[0].trailing_zeros() as usize;
        self.words[0] &= self.words[0] - 1;
        Some(Cell::from_index(self.base + bit))
    }
}

impl IntoIterator for CellSet {
    type Item = Cell;
    type IntoIter = Cells;

    #[inline(always)]
    fn into_iter(self) -> Cells {
        Cells { words: self.words(), base: 0 }
    }
}

impl Not for CellSet {
    type Output = Self;

    /// The complement includes bits that are no hex, so use it only as a mask.
    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self([u64::MAX; WORDS])
    }
}

macro_rules! bitwise {
    ($operator:ident, $method:ident, $assigning:ident, $assign:ident) => {
        impl $operator for CellSet {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                self.0[0].$assign(other.0[0]);
                self.0[1].$assign(other.0[1]);
                self.0[2].$assign(other.0[2]);
                if WORDS > 3 {
                    self.0[WORDS - 1].$assign(other.0[WORDS - 1]);
                }
                self
            }
        }

        impl $assigning for CellSet {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    };
}

bitwise!(BitAnd, bitand, BitAndAssign, bitand_assign);
bitwise!(BitOr, bitor, BitOrAssign, bitor_assign);
bitwise!(BitXor, bitxor, BitXorAssign, bitxor_assign);
