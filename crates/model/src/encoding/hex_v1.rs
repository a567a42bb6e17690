//! Hexagonal chess, version 1: where the pieces stand, what they attack, and how safe the kings are.
//!
//! A piece's *rank* is its kind's place in [`Variant::KINDS`]. No feature holds a piece's value.

use std::marker::PhantomData;

use multiversion::multiversion;
use vibria_rules::hex::{Cell, CellSet, Kind, Move, Piece, Position, Variant};
use vibria_rules::{BySide, Game, Side};

use super::{Encode, Family, InputShape};
use crate::ranks::rank_table;

/// Columns apart times 15, plus whole hexes apart along a column.
const OFFSETS: usize = 15 * 15;
/// A king has up to 12 neighbours.
const NEIGHBOURS: usize = 13;
const MOBILITIES: usize = 20;
const CASTLINGS: usize = 24;

/// The feature families of a variant. An *owner* is 0 for the side to move and 1 for the other.
struct Families<V>(PhantomData<V>);

impl<V: Variant> Families<V> {
    const RANKS: usize = V::KINDS.len();
    /// A rank plus one, or 0 for no piece.
    const MAYBE_RANK: usize = Self::RANKS + 1;

    /// The fifty-move clock, in tens of plies.
    const CLOCK: Family<1> = Family::first([11]);
    /// Owner, rank and hex.
    const PLACEMENT: Family<3> = Self::CLOCK.then([2, Self::RANKS, Cell::COUNT]);
    /// Owner, rank, lowest-ranked attacker, whether there are several, and defenders.
    const SAFETY: Family<5> = Self::PLACEMENT.then([2, Self::RANKS, Self::MAYBE_RANK, 2, 3]);
    /// Owner, rank, and the hexes attacked that hold no friend, in threes.
    const MOBILITY: Family<3> = Self::SAFETY.then([2, Self::RANKS, MOBILITIES]);
    /// Owner, rank, and offset from the enemy king.
    const APPROACH: Family<3> = Self::MOBILITY.then([2, Self::RANKS, OFFSETS]);
    /// Owner, and its king's free and attacked neighbours.
    const SHELTER: Family<3> = Self::APPROACH.then([2, NEIGHBOURS, NEIGHBOURS]);

    /// Rank and hex.
    const ORIGIN: Family<2> = Family::first([Self::RANKS, Cell::COUNT]);
    const DESTINATION: Family<2> = Self::ORIGIN.then([Self::RANKS, Cell::COUNT]);
    /// Rank, and the origin's lowest-ranked attacker and defenders.
    const ESCAPE: Family<3> = Self::DESTINATION.then([Self::RANKS, Self::MAYBE_RANK, 3]);
    /// Rank, victim, and the destination's lowest-ranked attacker and other defenders.
    const EXCHANGE: Family<4> = Self::ESCAPE.then([Self::RANKS, Self::MAYBE_RANK, Self::MAYBE_RANK, 3]);
    /// Rank, and the destination's offset from the enemy king.
    const AIM: Family<2> = Self::EXCHANGE.then([Self::RANKS, OFFSETS]);
    /// Rank, 0 or for a check one more than the king's free neighbours, and whether the destination is attacked.
    const CHECK: Family<3> = Self::AIM.then([Self::RANKS, NEIGHBOURS + 1, 2]);
    /// These two take the place of `CHECK`. The new rank, and whether the destination is attacked.
    const PROMOTION: Family<2> = Self::CHECK.then([Self::RANKS, 2]);
    const CASTLING: Family<1> = Self::PROMOTION.then([CASTLINGS]);

    const RANK_OF: [usize; 16] = rank_table::<V>();
}

impl<V: Variant> Encode for Position<V> {
    const ENCODING_VERSION: u32 = 1;
    const INPUT: InputShape = InputShape::new(Families::<V>::SHELTER.end(), Families::<V>::CASTLING.end(), 6);

    fn encode(&self, moves: &[Move], position_features: &mut Vec<u16>, move_features: &mut Vec<u16>) {
        let control = encode_position(self, position_features);
        if !moves.is_empty() {
            encode_moves(self, &control, moves, move_features);
        }
    }
}

/// What one side attacks.
struct Control {
    attacked: CellSet,
    /// For each hex: its attackers, up to three, plus four times one more than the lowest rank among them.
    by_cell: [u8; 256],
}

impl Control {
    /// Finds what `side` attacks, and shows `visit` each piece's rank, hex and attacks on the way.
    #[inline(always)]
    fn of<V: Variant>(
        position: &Position<V>,
        side: Side,
        mut visit: impl FnMut(usize, Cell, CellSet),
    ) -> Self {
        let [mut once, mut twice, mut thrice] = [CellSet::EMPTY; 3];
        let mut lowest_rank_bits = [CellSet::EMPTY; 4];
        for (rank, &kind) in V::KINDS.iter().enumerate() {
            let by_lower_ranks = once;
            for cell in position.pieces(side, kind) {
                let attacks = position.attacks(Piece { side, kind }, cell);
                (thrice, twice, once) = (thrice | twice & attacks, twice | once & attacks, once | attacks);
                visit(rank, cell, attacks);
            }
            for (bit, cells) in lowest_rank_bits.iter_mut().enumerate() {
                if (rank + 1) >> bit & 1 == 1 {
                    *cells |= once & !by_lower_ranks;
                }
            }
        }
        let [bit_2, bit_3, bit_4, bit_5] = lowest_rank_bits;
        Self { attacked: once, by_cell: to_bytes([once ^ twice ^ thrice, twice, bit_2, bit_3, bit_4, bit_5]) }
    }

    #[inline(always)]
    fn attackers(&self, cell: Cell) -> usize {
        usize::from(self.by_cell[cell.index()] & 3)
    }

    #[inline(always)]
    fn lowest_attacker(&self, cell: Cell) -> usize {
        usize::from(self.by_cell[cell.index()] >> 2)
    }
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
    let (mut table, mut bits) = ([0; 256], 1);
    while bits < 256 {
        table[bits] = table[bits / 2] << 8 | bits as u64 & 1;
        bits += 1;
    }
    table
};

#[inline(always)]
fn offset(cell: Cell, king: Cell) -> usize {
    usize::from(cell.column().abs_diff(king.column())) * 15
        + usize::from(cell.line().abs_diff(king.line())) / 2
}

#[inline(always)]
fn free_neighbours<V: Variant>(position: &Position<V>, control: &BySide<Control>, side: Side) -> usize {
    (position.king_zone(side) & !position.army(side) & !control[!side].attacked).len()
}

#[multiversion(targets("x86_64+avx2+popcnt+lzcnt+bmi1+bmi2"))]
fn encode_position<V: Variant>(position: &Position<V>, features: &mut Vec<u16>) -> BySide<Control> {
    let mover = position.side_to_move();
    features.push(Families::<V>::CLOCK.feature([(position.halfmove_clock() / 10).min(10)]));
    let white = encode_reach(position, Side::White, features);
    let control = BySide([white, encode_reach(position, Side::Black, features)]);
    for (owner, side) in [mover, !mover].into_iter().enumerate() {
        let (own, enemy) = (&control[side], &control[!side]);
        for cell in position.army(side) {
            let rank = position.kind_at(cell).map_or(0, |kind| Families::<V>::RANK_OF[kind as usize]);
            let (several, defenders) = (enemy.attackers(cell) / 2, own.attackers(cell).min(2));
            features.extend([
                Families::<V>::PLACEMENT.feature([owner, rank, cell.seen_by(mover).index()]),
                Families::<V>::SAFETY.feature([owner, rank, enemy.lowest_attacker(cell), several, defenders]),
            ]);
        }
        let pressed = (position.king_zone(side) & enemy.attacked).len();
        features.push(Families::<V>::SHELTER.feature([
            owner,
            free_neighbours(position, &control, side),
            pressed,
        ]));
    }
    control
}

#[inline(always)]
fn encode_reach<V: Variant>(position: &Position<V>, side: Side, features: &mut Vec<u16>) -> Control {
    let owner = usize::from(side != position.side_to_move());
    Control::of(position, side, |rank, cell, attacks| {
        if !matches!(V::KINDS[rank], Kind::Pawn | Kind::Elephant) {
            let mobility = ((attacks & !position.army(side)).len() / 3).min(MOBILITIES - 1);
            features.extend([
                Families::<V>::MOBILITY.feature([owner, rank, mobility]),
                Families::<V>::APPROACH.feature([owner, rank, offset(cell, position.king(!side))]),
            ]);
        }
    })
}

#[multiversion(targets("x86_64+avx2+popcnt+lzcnt+bmi1+bmi2"))]
fn encode_moves<V: Variant>(
    position: &Position<V>,
    control: &BySide<Control>,
    moves: &[Move],
    features: &mut Vec<u16>,
) {
    let mover = position.side_to_move();
    let (own, enemy, enemy_king) = (&control[mover], &control[!mover], position.king(!mover));
    let check_with_room = 1 + free_neighbours(position, control, !mover);
    let rank_of = |kind: Kind| Families::<V>::RANK_OF[kind as usize];
    for same_piece in moves.chunk_by(|a, b| a.origin() == b.origin()) {
        let from = same_piece[0].origin();
        let Some(kind) = position.kind_at(from) else { continue };
        let rank = rank_of(kind);
        let origin = Families::<V>::ORIGIN.feature([rank, from.seen_by(mover).index()]);
        let escape =
            Families::<V>::ESCAPE.feature([rank, enemy.lowest_attacker(from), own.attackers(from).min(2)]);
        let covered = position.attacks(Piece { side: mover, kind }, from);
        let checking = position.attacks(Piece { side: !mover, kind }, enemy_king);
        for candidate in same_piece {
            let to = candidate.destination();
            let victim = position.kind_at(to).map_or(0, |kind| 1 + rank_of(kind));
            let defenders = (own.attackers(to) - usize::from(covered.contains(to))).min(2);
            let attacked = usize::from(enemy.attackers(to) > 0);
            let detail = match (candidate.promotion(), candidate.castling()) {
                (Some(promoted), _) => Families::<V>::PROMOTION.feature([rank_of(promoted), attacked]),
                (_, Some(castling)) => Families::<V>::CASTLING.feature([castling]),
                _ => Families::<V>::CHECK.feature([
                    rank,
                    usize::from(checking.contains(to)) * check_with_room,
                    attacked,
                ]),
            };
            features.extend([
                origin,
                escape,
                Families::<V>::DESTINATION.feature([rank, to.seen_by(mover).index()]),
                Families::<V>::EXCHANGE.feature([rank, victim, enemy.lowest_attacker(to), defenders]),
                Families::<V>::AIM.feature([rank, offset(to, enemy_king)]),
                detail,
            ]);
        }
    }
}
