//! Where a man can go, and where it can have come from, with a few others in its way.

use vibria_rules::Side;
use vibria_rules::chessmen::{Chessmen, Route};

/// A set of cells.
#[derive(Clone, Copy, Default)]
pub(super) struct Cells([u64; 3]);

impl Cells {
    fn insert(&mut self, cell: u8) {
        self.0[usize::from(cell / 64)] |= 1 << (cell % 64);
    }

    #[inline]
    pub fn contains(&self, cell: u8) -> bool {
        self.0[usize::from(cell / 64)] >> (cell % 64) & 1 == 1
    }

    #[inline]
    pub fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(u8)) {
        for (base, mut word) in [0, 64, 128].into_iter().zip(self.0) {
            while word != 0 {
                visit(base + word.trailing_zeros() as u8);
                word &= word - 1;
            }
        }
    }
}

/// The ends of some routes from each cell, and the ends that a man on each other cell cuts off.
pub(super) struct Paths {
    ends: Vec<Cells>,
    shadows: Vec<Cells>,
}

impl Paths {
    fn new(cells: usize) -> Self {
        Self { ends: vec![Cells::default(); cells], shadows: vec![Cells::default(); cells * cells] }
    }

    fn add(&mut self, start: u8, end: u8, must_be_empty: impl Iterator<Item = u8>) {
        let row = self.ends.len() * usize::from(start);
        self.ends[usize::from(start)].insert(end);
        for cell in must_be_empty {
            self.shadows[row + usize::from(cell)].insert(end);
        }
    }

    /// The ends that are open from `start` if there are men on `taken`.
    #[inline]
    pub fn open(&self, start: u8, taken: [u8; 4]) -> Cells {
        let mut ends = self.ends[usize::from(start)];
        let row = self.ends.len() * usize::from(start);
        for cell in taken {
            let shadow = &self.shadows[row + usize::from(cell)];
            for (word, shadow) in ends.0.iter_mut().zip(shadow.0) {
                *word &= !shadow;
            }
        }
        ends
    }

    #[inline]
    pub fn is_open(&self, start: u8, end: u8, taken: [u8; 4]) -> bool {
        self.ends[usize::from(start)].contains(end) && self.open(start, taken).contains(end)
    }
}

/// How one man of one side moves.
pub(super) struct PieceMoves {
    pub side: Side,
    pub cells: Cells,
    /// The moves that neither capture nor promote, and the same backwards.
    pub quiet: Paths,
    pub backwards: Paths,
    pub captures: Paths,
    pub promotions: Paths,
    pub promotes_to: Vec<u8>,
}

impl PieceMoves {
    pub fn new(side: Side, role: u8, chessmen: &Chessmen) -> Self {
        let role = &chessmen.roles[usize::from(role)];
        let own =
            |cell: &u8| if side == Side::White { *cell } else { chessmen.reflection[usize::from(*cell)] };
        let mut cells = Cells::default();
        for cell in role.cells.iter() {
            cells.insert(own(cell));
        }
        let [mut quiet, mut backwards, mut captures, mut promotions] =
            [(); 4].map(|()| Paths::new(chessmen.reflection.len()));
        for route @ Route { from, via, to, .. } in &role.routes {
            let from = own(from);
            let via = || via.iter().map(own);
            let to = own(to);
            if route.captures {
                captures.add(from, to, via());
            }
            if route.is_quiet && cells.contains(to) {
                quiet.add(from, to, via().chain([to]));
                backwards.add(to, from, via().chain([from]));
            } else if route.is_quiet {
                promotions.add(from, to, via().chain([to]));
            }
        }
        Self { side, cells, quiet, backwards, captures, promotions, promotes_to: role.promotions.clone() }
    }
}
