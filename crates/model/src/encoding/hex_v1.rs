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
    /// Owner, rank, lowest-ranked attacker, whether there are several, and defenders. Not for a pawn at peace.
    const SAFETY: Family<5> = Self::PLACEMENT.then([2, Self::RANKS, Self::MAYBE_RANK, 2, 3]);
    /// Owner, rank, and the hexes attacked that hold no friend, in threes.
    const MOBILITY: Family<3> = Self::SAFETY.then([2, Self::RANKS, MOBILITIES]);
    /// Owner, rank, and offset from the enemy king.
    const APPROACH: Family<3> = Self::MOBILITY.then([2, Self::RANKS, OFFSETS]);
    /// Owner, and its king's free and attacked neighbours.
    const SHELTER: Family<3> = Self::APPROACH.then([2, NEIGHBOURS, NEIGHBOURS]);
    /// Owner, its pieces that attack a neighbour of the enemy king, and such hexes that only that king defends.
    const SIEGE: Family<3> = Self::SHELTER.then([2, 6, 6]);
    /// Owner, a rank that can give check, whether from an unguarded hex, and the king's free neighbours.
    const CHECKER: Family<4> = Self::SIEGE.then([2, Self::RANKS, 2, 4]);
    /// A king's owner, and the rank of a piece that alone screens it and whether that is its own.
    const SCREEN: Family<3> = Self::CHECKER.then([2, Self::RANKS, 2]);
    /// Owner, and its pawns that nothing defends.
    const LOOSE_PAWNS: Family<2> = Self::SCREEN.then([2, 12]);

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
    const INPUT: InputShape =
        InputShape::new(Families::<V>::LOOSE_PAWNS.end(), Families::<V>::CASTLING.end(), 6);

    fn encode(&self, moves: &[Move], position_features: &mut Vec<u16>, move_features: &mut Vec<u16>) {
        let control = encode_position(self, position_features);
        if !moves.is_empty() {
            encode_moves(self, &control, moves, move_features);
        }
    }
}

/// Room for the features of a board that is full of pieces. Writing here is much faster than to a list.
struct Features {
    slots: [u16; 1024],
    count: usize,
}

impl Features {
    #[inline(always)]
    fn add(&mut self, feature: u16) {
        self.add_if(true, feature);
    }

    /// It has no branch to mispredict.
    #[inline(always)]
    fn add_if(&mut self, applies: bool, feature: u16) {
        self.slots[self.count % 1024] = feature;
        self.count += usize::from(applies);
    }
}

/// What one side attacks.
struct Control {
    attacked: CellSet,
    /// By anything but the king.
    escorted: CellSet,
    by_rank: [CellSet; 10],
    /// The pieces, other than pawns and king, that attack a neighbour of the enemy king.
    besiegers: usize,
    /// For each hex: its attackers, up to three, plus four times one more than the lowest rank among them.
    by_cell: [u8; 256],
}

/// How many pieces attack each hex, up to three.
#[derive(Default)]
struct Counts([CellSet; 3]);

impl Counts {
    #[inline(always)]
    fn add(&mut self, attacks: CellSet) {
        let [once, twice, thrice] = self.0;
        self.0 = [once | attacks, twice | once & attacks, thrice | twice & attacks];
    }
}

impl Control {
    /// Finds what `side` attacks, and adds the features of its pieces' reach on the way.
    #[inline(always)]
    fn of<V: Variant>(position: &Position<V>, side: Side, features: &mut Features) -> Self {
        let (owner, enemy_king) = (usize::from(side != position.side_to_move()), position.king(!side));
        let (mut counts, mut by_rank, mut besiegers) = (Counts::default(), [CellSet::EMPTY; 10], 0);
        for cell in position.pieces(side, Kind::Pawn) {
            counts.add(position.attacks(Piece { side, kind: Kind::Pawn }, cell));
        }
        let (mut lowest_rank_bits, mut escorted) =
            ([counts.0[0], CellSet::EMPTY, CellSet::EMPTY, CellSet::EMPTY], CellSet::EMPTY);
        for (rank, &kind) in V::KINDS.iter().enumerate().skip(1) {
            escorted = counts.0[0];
            for cell in position.pieces(side, kind) {
                let attacks = position.attacks(Piece { side, kind }, cell);
                let mobility = ((attacks & !position.army(side)).len() / 3).min(MOBILITIES - 1);
                counts.add(attacks);
                by_rank[rank] |= attacks;
                besiegers +=
                    usize::from(kind != Kind::King && !(attacks & position.king_zone(!side)).is_empty());
                features
                    .add_if(kind != Kind::Elephant, Families::<V>::MOBILITY.feature([owner, rank, mobility]));
                features.add_if(
                    kind != Kind::Elephant,
                    Families::<V>::APPROACH.feature([owner, rank, offset(cell, enemy_king)]),
                );
            }
            for (bit, cells) in lowest_rank_bits.iter_mut().enumerate() {
                if (rank + 1) >> bit & 1 == 1 {
                    *cells |= by_rank[rank] & !escorted;
                }
            }
        }
        let ([once, twice, thrice], [bit_2, bit_3, bit_4, bit_5]) = (counts.0, lowest_rank_bits);
        let by_cell = to_bytes([once ^ twice ^ thrice, twice, bit_2, bit_3, bit_4, bit_5]);
        Self { attacked: once, escorted, by_rank, besiegers, by_cell }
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
fn encode_position<V: Variant>(position: &Position<V>, list: &mut Vec<u16>) -> BySide<Control> {
    let mut features = Features { slots: [0; 1024], count: 0 };
    features.add(Families::<V>::CLOCK.feature([(position.halfmove_clock() / 10).min(10)]));
    let control = BySide([
        Control::of(position, Side::White, &mut features),
        Control::of(position, Side::Black, &mut features),
    ]);
    for side in Side::BOTH {
        encode_army(position, &control, side, &mut features);
        encode_siege(position, &control, side, &mut features);
    }
    list.extend_from_slice(&features.slots[..features.count]);
    control
}

#[inline(always)]
fn rank_at<V: Variant>(position: &Position<V>, cell: Cell) -> usize {
    position.kind_at(cell).map_or(0, |kind| Families::<V>::RANK_OF[kind as usize])
}

#[inline(always)]
fn encode_army<V: Variant>(
    position: &Position<V>,
    control: &BySide<Control>,
    side: Side,
    features: &mut Features,
) {
    let (mover, own, enemy) = (position.side_to_move(), &control[side], &control[!side]);
    let (owner, pawns) = (usize::from(side != mover), position.pieces(side, Kind::Pawn));
    for cell in position.army(side) {
        features.add(Families::<V>::PLACEMENT.feature([
            owner,
            rank_at(position, cell),
            cell.seen_by(mover).index(),
        ]));
    }
    for cell in position.army(side) & (enemy.attacked | !pawns) {
        let (several, defenders) = (enemy.attackers(cell) / 2, own.attackers(cell).min(2));
        features.add(Families::<V>::SAFETY.feature([
            owner,
            rank_at(position, cell),
            enemy.lowest_attacker(cell),
            several,
            defenders,
        ]));
    }
    features.add(Families::<V>::LOOSE_PAWNS.feature([owner, (pawns & !own.attacked).len().min(11)]));
}

/// What `side` threatens against the enemy king.
#[inline(always)]
fn encode_siege<V: Variant>(
    position: &Position<V>,
    control: &BySide<Control>,
    side: Side,
    features: &mut Features,
) {
    let (owner, own, enemy) = (usize::from(side != position.side_to_move()), &control[side], &control[!side]);
    let (pressed, room) =
        (position.king_zone(!side) & own.attacked, free_neighbours(position, control, !side));
    features.add(Families::<V>::SHELTER.feature([1 - owner, room, pressed.len()]));
    features.add(Families::<V>::SIEGE.feature([
        owner,
        own.besiegers.min(5),
        (pressed & !enemy.escorted).len().min(5),
    ]));
    for (rank, &kind) in V::KINDS.iter().enumerate().take(V::KINDS.len() - 1).skip(1) {
        let checks = position.attacks(Piece { side: !side, kind }, position.king(!side))
            & own.by_rank[rank]
            & !position.army(side);
        let is_safe = usize::from(!(checks & !enemy.attacked).is_empty());
        features
            .add_if(!checks.is_empty(), Families::<V>::CHECKER.feature([owner, rank, is_safe, room.min(3)]));
    }
    for cell in position.screens(!side) {
        let is_own = usize::from(position.army(!side).contains(cell));
        features.add(Families::<V>::SCREEN.feature([1 - owner, rank_at(position, cell), is_own]));
    }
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
    let (screens, first) = (position.screens(!mover), features.len());
    features.resize(first + 6 * moves.len(), 0);
    let mut slots = features[first..].as_chunks_mut::<6>().0.iter_mut();
    for same_piece in moves.chunk_by(|a, b| a.origin() == b.origin()) {
        let from = same_piece[0].origin();
        let Some(kind) = position.kind_at(from) else { continue };
        let rank = rank_of(kind);
        let origin = Families::<V>::ORIGIN.feature([rank, from.seen_by(mover).index()]);
        let escape =
            Families::<V>::ESCAPE.feature([rank, enemy.lowest_attacker(from), own.attackers(from).min(2)]);
        let covered = position.attacks(Piece { side: mover, kind }, from);
        // A screen's move nearly always uncovers a check.
        let checking = if screens.contains(from) {
            Position::<V>::BOARD
        } else {
            position.attacks(Piece { side: !mover, kind }, enemy_king)
        };
        for (candidate, slot) in same_piece.iter().zip(slots.by_ref()) {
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
            *slot = [
                origin,
                escape,
                Families::<V>::DESTINATION.feature([rank, to.seen_by(mover).index()]),
                Families::<V>::EXCHANGE.feature([rank, victim, enemy.lowest_attacker(to), defenders]),
                Families::<V>::AIM.feature([rank, offset(to, enemy_king)]),
                detail,
            ];
        }
    }
}
