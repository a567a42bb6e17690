//! What one side attacks, in the forms that the features read.

use vibria_rules::hex::{Cell, CellSet, Kind, Piece, Position, Variant};
use vibria_rules::{BySide, Side};

pub(super) const MAX_RANKS: usize = 10;

/// What the pieces of one rank attack.
#[derive(Clone, Copy, Default)]
pub(super) struct Coverage {
    /// By at least one, two and three of them.
    pub once: CellSet,
    twice: CellSet,
    thrice: CellSet,
    besiegers: usize,
}

impl Coverage {
    #[inline(always)]
    pub fn add(&mut self, kind: Kind, attacks: CellSet, enemy_zone: CellSet) {
        self.thrice |= self.twice & attacks;
        self.twice |= self.once & attacks;
        self.once |= attacks;
        self.besiegers +=
            usize::from(kind != Kind::Pawn && kind != Kind::King && !(attacks & enemy_zone).is_empty());
    }
}

#[derive(Clone, Default)]
pub(super) struct Control {
    /// By at least one, two and three pieces.
    pub attacked: CellSet,
    pub twice: CellSet,
    thrice: CellSet,
    /// By anything but the king.
    pub escorted: CellSet,
    pub by_rank: [CellSet; MAX_RANKS],
    /// The hexes ahead of a pawn, on its column and the two beside it. An enemy pawn elsewhere is passed.
    pub before_pawns: CellSet,
    /// The bits of one more than the lowest rank that attacks each hex.
    lowest_rank_bits: [CellSet; 4],
    /// The pieces, other than pawns and king, that attack a neighbour of the enemy king.
    pub besiegers: usize,
}

impl Control {
    /// Tells `on_officer` the rank, hex and attacks of each piece that is no pawn.
    #[inline(always)]
    pub fn of<V: Variant>(
        position: &Position<V>,
        side: Side,
        mut on_officer: impl FnMut(usize, Cell, CellSet),
    ) -> Self {
        let [mut attacked, mut twice, mut thrice, mut escorted, mut before_pawns] = [CellSet::EMPTY; 5];
        let mut by_rank = [CellSet::EMPTY; MAX_RANKS];
        let mut lowest_rank_bits = [CellSet::EMPTY; 4];
        let mut besiegers = 0;
        let zone = position.king_zone(!side);
        for (rank, &kind) in V::KINDS.iter().enumerate() {
            escorted = attacked;
            for cell in position.pieces(side, kind) {
                let attacks = position.attacks(Piece { side, kind }, cell);
                thrice |= twice & attacks;
                twice |= attacked & attacks;
                attacked |= attacks;
                by_rank[rank] |= attacks;
                if kind == Kind::Pawn {
                    before_pawns |= FRONTS[side][cell.index()];
                } else {
                    besiegers += usize::from(kind != Kind::King && !(attacks & zone).is_empty());
                    on_officer(rank, cell, attacks);
                }
            }
            mark_lowest(&mut lowest_rank_bits, rank, attacked ^ escorted);
        }
        Self { attacked, twice, thrice, escorted, by_rank, before_pawns, lowest_rank_bits, besiegers }
    }

    /// Becomes what [`Control::of`] would give, from what each rank attacks.
    #[inline(always)]
    pub fn combine(&mut self, ranks: &[Coverage], before_pawns: CellSet) {
        let [mut attacked, mut twice, mut thrice, mut escorted] = [CellSet::EMPTY; 4];
        let mut lowest_rank_bits = [CellSet::EMPTY; 4];
        let mut besiegers = 0;
        for (rank, coverage) in ranks.iter().enumerate() {
            escorted = attacked;
            thrice |= coverage.thrice | twice & coverage.once | attacked & coverage.twice;
            twice |= coverage.twice | attacked & coverage.once;
            attacked |= coverage.once;
            besiegers += coverage.besiegers;
            self.by_rank[rank] = coverage.once;
            mark_lowest(&mut lowest_rank_bits, rank, attacked ^ escorted);
        }
        self.attacked = attacked;
        self.twice = twice;
        self.thrice = thrice;
        self.escorted = escorted;
        self.before_pawns = before_pawns;
        self.lowest_rank_bits = lowest_rank_bits;
        self.besiegers = besiegers;
    }

    /// The hexes for which `other` has another number of [`Control::attackers`].
    #[inline(always)]
    pub fn changed_counts(&self, other: &Self) -> CellSet {
        (self.attacked ^ other.attacked) | (self.twice ^ other.twice)
    }

    /// Those for which it has another [`Control::lowest_attacker`].
    #[inline(always)]
    pub fn changed_lowest(&self, other: &Self) -> CellSet {
        let mut changed = CellSet::EMPTY;
        for (&own, &others) in self.lowest_rank_bits.iter().zip(&other.lowest_rank_bits) {
            changed |= own ^ others;
        }
        changed
    }

    /// Up to two.
    #[inline(always)]
    pub fn attackers(&self, cell: Cell) -> usize {
        usize::from(self.attacked.contains(cell)) + usize::from(self.twice.contains(cell))
    }

    /// A rank plus one, or 0 if there is no attacker.
    #[inline(always)]
    pub fn lowest_attacker(&self, cell: Cell) -> usize {
        (0..4).map(|bit| usize::from(self.lowest_rank_bits[bit].contains(cell)) << bit).sum()
    }

    /// For each hex: these attackers, up to three, plus four times the enemy's `lowest_attacker`.
    #[inline(always)]
    pub fn contest(&self, enemy: &Self) -> [u8; 256] {
        let [bit_2, bit_3, bit_4, bit_5] = enemy.lowest_rank_bits;
        to_bytes([self.attacked ^ self.twice ^ self.thrice, self.twice, bit_2, bit_3, bit_4, bit_5])
    }
}

/// Notes that `rank` is the lowest that attacks these hexes.
#[inline(always)]
fn mark_lowest(lowest_rank_bits: &mut [CellSet; 4], rank: usize, hexes: CellSet) {
    for (bit, cells) in lowest_rank_bits.iter_mut().enumerate() {
        if (rank + 1) >> bit & 1 == 1 {
            *cells |= hexes;
        }
    }
}

/// [`Control::before_pawns`].
#[inline(always)]
pub(super) fn before_pawns<V: Variant>(position: &Position<V>, side: Side) -> CellSet {
    let mut hexes = CellSet::EMPTY;
    for cell in position.pieces(side, Kind::Pawn) {
        hexes |= FRONTS[side][cell.index()];
    }
    hexes
}

/// The hexes straight ahead of `cell` for `side`, on the largest board.
#[inline(always)]
pub(super) fn path_of(cell: Cell, side: Side) -> CellSet {
    PATHS[side][cell.index()]
}

static PATHS: BySide<[CellSet; 256]> = hexes_ahead(0);
static FRONTS: BySide<[CellSet; 256]> = hexes_ahead(1);

/// For each hex, those on a later line and at most `spread` columns away.
const fn hexes_ahead(spread: i8) -> BySide<[CellSet; 256]> {
    let mut sets = [[CellSet::EMPTY; 256]; 2];
    let mut place = 0;
    while place < 15 * 29 {
        let column = (place / 29) as i8;
        let line = (place % 29) as i8;
        let from = Cell::at(column, line);
        let mut other = 0;
        while let Some(from) = from
            && other < (2 * spread + 1) * (28 - line)
        {
            let across = other % (2 * spread + 1) - spread;
            let along = 1 + other / (2 * spread + 1);
            if let Some(to) = Cell::at(column + across, line + along) {
                let white = from.index();
                let black = from.seen_by(Side::Black).index();
                sets[0][white] = sets[0][white].with(to);
                sets[1][black] = sets[1][black].with(to.seen_by(Side::Black));
            }
            other += 1;
        }
        place += 1;
    }
    BySide(sets)
}

/// Gives each hex a byte whose bit `n` says whether the hex is in set `n`.
#[inline(always)]
fn to_bytes(sets: [CellSet; 6]) -> [u8; 256] {
    let mut bytes = [0; 256];
    for (word, cells) in bytes.as_chunks_mut::<64>().0.iter_mut().take(3).enumerate() {
        for (eighth, cells) in cells.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let spread = |set: CellSet| BITS_AS_BYTES[usize::from(set.words()[word].to_le_bytes()[eighth])];
            *cells = (0..6).fold(0, |sum, bit| sum | spread(sets[bit]) << bit).to_le_bytes();
        }
    }
    bytes
}

static BITS_AS_BYTES: [u64; 256] = {
    let mut table = [0; 256];
    let mut bits = 1;
    while bits < 256 {
        table[bits] = table[bits / 2] << 8 | bits as u64 & 1;
        bits += 1;
    }
    table
};
