//! Hexagonal chess, version 1: where the pieces stand, what they attack, and how safe the kings are.
//!
//! A piece's *rank* is its kind's place in [`Variant::KINDS`]. No feature holds a piece's value.

mod control;
mod incremental;
mod moves;

use std::marker::PhantomData;

use multiversion::multiversion;
use vibria_rules::hex::{Cell, CellSet, Kind, Move, Piece, Position, Variant};
use vibria_rules::{BySide, Game, Side};

use self::control::{Control, path_of};
use self::incremental::Incremental;
use self::moves::encode_moves;
use super::{Encode, Family, InputShape};
use crate::IncrementalEncoder;
use crate::ranks::rank_table;

/// Orthogonal steps between two hexes, or hexes ahead of one.
const DISTANCES: usize = 15;
/// A king has up to 12 neighbours.
const NEIGHBOURS: usize = 13;
const MOBILITIES: usize = 20;
const MAX_FEATURES: usize = 1024;
/// A pawn with fewer hexes than this ahead of it is a runner.
const RUNNING_DISTANCES: usize = 6;

/// The feature families of a variant; `moves.rs` has those of moves. A position's features are facts about one
/// side, as that side sees the board.
/// The last is always the *owner*: 0 if that side is to move, and 1 if not.
struct Families<V>(PhantomData<V>);

impl<V: Variant> Families<V> {
    const RANKS: usize = V::KINDS.len();
    /// A rank plus one, or 0 for no piece.
    const MAYBE_RANK: usize = Self::RANKS + 1;

    /// The fifty-move clock, in tens of plies.
    const CLOCK: Family<2> = Family::first([11, 2]);
    /// Rank, and the number of such pieces.
    const MATERIAL: Family<3> = Self::CLOCK.then([Self::RANKS, 16, 2]);
    /// Rank and hex.
    const PLACEMENT: Family<3> = Self::MATERIAL.then([Self::RANKS, Cell::COUNT, 2]);
    /// Rank, lowest-ranked attacker, whether there are several, and defenders. Not for a pawn at peace.
    const SAFETY: Family<5> = Self::PLACEMENT.then([Self::RANKS, Self::MAYBE_RANK, 2, 3, 2]);
    /// An attacked piece's rank, whether a lower rank attacks it, and whether it is defended.
    const THREAT: Family<4> = Self::SAFETY.then([Self::RANKS, 2, 2, 2]);
    /// Rank, and the hexes attacked that hold no friend, in threes.
    const MOBILITY: Family<3> = Self::THREAT.then([Self::RANKS, MOBILITIES, 2]);
    /// Rank, and distance from the enemy king.
    const APPROACH: Family<3> = Self::MOBILITY.then([Self::RANKS, DISTANCES, 2]);
    /// The enemy king's free and attacked neighbours.
    const SHELTER: Family<3> = Self::APPROACH.then([NEIGHBOURS, NEIGHBOURS, 2]);
    /// The pieces that attack a neighbour of the enemy king, and such hexes that only that king defends.
    const SIEGE: Family<3> = Self::SHELTER.then([6, 6, 2]);
    /// A rank that can give check, whether from an unguarded hex, and the king's free neighbours.
    const CHECKER: Family<4> = Self::SIEGE.then([Self::RANKS, 2, 4, 2]);
    /// The rank of a piece that alone screens the enemy king, and whether it is the enemy's.
    const SCREEN: Family<3> = Self::CHECKER.then([Self::RANKS, 2, 2]);
    /// The pawns that nothing defends.
    const LOOSE_PAWNS: Family<2> = Self::SCREEN.then([12, 2]);
    /// For a passed pawn: the hexes ahead, whether all are empty, and whether none is attacked.
    const PASSED: Family<4> = Self::LOOSE_PAWNS.then([DISTANCES, 2, 2, 2]);
    /// For a runner: the hexes ahead, their lowest-ranked attacker, and whether one is attacked and undefended
    /// plus whether one holds an enemy.
    const RUNNER: Family<4> = Self::PASSED.then([RUNNING_DISTANCES, Self::MAYBE_RANK, 3, 2]);

    const RANK_OF: [usize; 16] = rank_table::<V>();
}

impl<V: Variant> Encode for Position<V> {
    const ENCODING_VERSION: u32 = 1;
    const INPUT: InputShape =
        InputShape::new(Families::<V>::RUNNER.end(), Families::<V>::CASTLING.end(), 6).with_twins();

    fn encode(&self, moves: &[Move], position_features: &mut Vec<u16>, move_features: &mut Vec<u16>) {
        let mut features = Features::default();
        let control = BySide(Side::BOTH.map(|side| encode_reach(self, side, &mut features)));
        for side in Side::BOTH {
            encode_side(self, &control, side, &mut features);
        }
        position_features.extend_from_slice(features.as_slice());
        if !moves.is_empty() {
            encode_moves(self, &control, moves, move_features);
        }
    }

    fn incremental() -> Option<Box<dyn IncrementalEncoder<Self>>> {
        Some(Box::new(Incremental::new()))
    }
}

/// Room for the features of a board that is full of pieces. Writing here is much faster than to a list.
#[derive(Clone)]
struct Features {
    slots: [u16; MAX_FEATURES],
    count: usize,
}

impl Default for Features {
    fn default() -> Self {
        Self { slots: [0; MAX_FEATURES], count: 0 }
    }
}

impl Features {
    #[inline(always)]
    fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    fn as_slice(&self) -> &[u16] {
        &self.slots[..self.count]
    }

    /// Whether there is a feature at this index, and the feature if so.
    #[inline(always)]
    fn get(&self, index: usize) -> (bool, u16) {
        (index < self.count, self.slots[index % MAX_FEATURES])
    }

    #[inline(always)]
    fn add(&mut self, feature: u16) {
        self.add_if(true, feature);
    }

    /// It has no branch to mispredict.
    #[inline(always)]
    fn add_if(&mut self, applies: bool, feature: u16) {
        self.slots[self.count % MAX_FEATURES] = feature;
        self.count += usize::from(applies);
    }
}

#[inline(always)]
fn free_neighbours<V: Variant>(position: &Position<V>, control: &BySide<Control>, side: Side) -> usize {
    (position.king_zone(side) & !position.army(side) & !control[!side].attacked).len()
}

#[multiversion(targets("x86_64+avx2+popcnt+lzcnt+bmi1+bmi2"))]
fn encode_side<V: Variant>(
    position: &Position<V>,
    control: &BySide<Control>,
    side: Side,
    features: &mut Features,
) {
    let owner = usize::from(side != position.side_to_move());
    encode_clock(position, owner, features);
    encode_army(position, control, side, owner, features);
    encode_pawns(position, control, side, owner, features);
    encode_siege(position, control, side, owner, features);
}

/// Finds what `side` attacks, and adds the features of its pieces' reach on the way.
#[multiversion(targets("x86_64+avx2+popcnt+lzcnt+bmi1+bmi2"))]
fn encode_reach<V: Variant>(position: &Position<V>, side: Side, features: &mut Features) -> Control {
    let owner = usize::from(side != position.side_to_move());
    let enemy_king = position.king(!side);
    Control::of(
        position,
        side,
        #[inline(always)]
        |rank, cell, attacks| {
            let applies = V::KINDS[rank] != Kind::Elephant;
            let distance = cell.distance(enemy_king).into();
            let mobility = mobility(position, side, attacks);
            features.add_if(applies, Families::<V>::MOBILITY.feature([rank, mobility, owner]));
            features.add_if(applies, Families::<V>::APPROACH.feature([rank, distance, owner]));
        },
    )
}

#[inline(always)]
fn mobility<V: Variant>(position: &Position<V>, side: Side, attacks: CellSet) -> usize {
    ((attacks & !position.army(side)).len() / 3).min(MOBILITIES - 1)
}

#[inline(always)]
fn encode_clock<V: Variant>(position: &Position<V>, owner: usize, features: &mut Features) {
    features.add(Families::<V>::CLOCK.feature([(position.halfmove_clock() / 10).min(10), owner]));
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
    owner: usize,
    features: &mut Features,
) {
    let own = &control[side];
    let enemy = &control[!side];
    for (rank, &kind) in V::KINDS.iter().enumerate().take(V::KINDS.len() - 1) {
        let count = position.pieces(side, kind).len().min(15);
        features.add_if(count > 0, Families::<V>::MATERIAL.feature([rank, count, owner]));
    }
    let pawns = position.pieces(side, Kind::Pawn);
    for cell in pawns & !enemy.attacked {
        features.add(Families::<V>::PLACEMENT.feature([0, cell.seen_by(side).index(), owner]));
    }
    for cell in position.army(side) & !pawns & !enemy.attacked {
        let rank = rank_at(position, cell);
        features.add(Families::<V>::PLACEMENT.feature([rank, cell.seen_by(side).index(), owner]));
        features.add(Families::<V>::SAFETY.feature([rank, 0, 0, own.attackers(cell), owner]));
    }
    for cell in position.army(side) & enemy.attacked {
        features.add(Families::<V>::PLACEMENT.feature([
            rank_at(position, cell),
            cell.seen_by(side).index(),
            owner,
        ]));
        encode_safety(position, control, side, cell, owner, features);
    }
}

/// For any piece but a pawn that nothing attacks.
#[inline(always)]
fn encode_safety<V: Variant>(
    position: &Position<V>,
    control: &BySide<Control>,
    side: Side,
    cell: Cell,
    owner: usize,
    features: &mut Features,
) {
    let rank = rank_at(position, cell);
    let attacker = control[!side].lowest_attacker(cell);
    let several = control[!side].twice.contains(cell).into();
    let defenders = control[side].attackers(cell);
    features.add(Families::<V>::SAFETY.feature([rank, attacker, several, defenders, owner]));
    let threat = Families::<V>::THREAT.feature([rank, (attacker <= rank).into(), defenders.min(1), owner]);
    features.add_if(attacker > 0, threat);
}

#[inline(always)]
fn encode_pawns<V: Variant>(
    position: &Position<V>,
    control: &BySide<Control>,
    side: Side,
    owner: usize,
    features: &mut Features,
) {
    let own = &control[side];
    let enemy = &control[!side];
    let pawns = position.pieces(side, Kind::Pawn);
    let runs = const { &running_hexes(V::RADIUS) }[side];
    features.add(Families::<V>::LOOSE_PAWNS.feature([(pawns & !own.attacked).len().min(11), owner]));
    for cell in pawns & (runs | !enemy.before_pawns) {
        let path = path_of(cell, side) & Position::<V>::BOARD;
        let steps = Position::<V>::steps_to_far_edge(cell, side);
        let [is_open, is_safe] =
            [position.occupied(), enemy.attacked].map(|cells| (path & cells).is_empty().into());
        features.add_if(
            !enemy.before_pawns.contains(cell),
            Families::<V>::PASSED.feature([steps, is_open, is_safe, owner]),
        );
        if steps < RUNNING_DISTANCES {
            let guard = (path & enemy.attacked).into_iter().map(|cell| enemy.lowest_attacker(cell)).min();
            let obstacles = [enemy.attacked & !own.attacked, position.army(!side)];
            let obstacles = obstacles.into_iter().filter(|&cells| !(path & cells).is_empty()).count();
            features.add(Families::<V>::RUNNER.feature([steps, guard.unwrap_or(0), obstacles, owner]));
        }
    }
}

/// Where each side's pawns are runners, on a board of this radius.
const fn running_hexes(radius: usize) -> BySide<CellSet> {
    let mut sets = [CellSet::EMPTY; 2];
    let mut place = 0;
    while place < 15 * 29 {
        let column = (place / 29) as i8;
        let line = (place % 29) as i8;
        let lines_left = 14 + 2 * radius as i8 - (column - 7).abs() - line;
        if let Some(cell) = Cell::at(column, line)
            && lines_left < 2 * RUNNING_DISTANCES as i8
        {
            sets = [sets[0].with(cell), sets[1].with(cell.seen_by(Side::Black))];
        }
        place += 1;
    }
    BySide(sets)
}

/// What `side` threatens against the enemy king.
#[inline(always)]
fn encode_siege<V: Variant>(
    position: &Position<V>,
    control: &BySide<Control>,
    side: Side,
    owner: usize,
    features: &mut Features,
) {
    let own = &control[side];
    let enemy = &control[!side];
    let pressed = position.king_zone(!side) & own.attacked;
    let room = free_neighbours(position, control, !side);
    features.add(Families::<V>::SHELTER.feature([room, pressed.len(), owner]));
    features.add(Families::<V>::SIEGE.feature([
        own.besiegers.min(5),
        (pressed & !enemy.escorted).len().min(5),
        owner,
    ]));
    for (rank, &kind) in V::KINDS.iter().enumerate().take(V::KINDS.len() - 1).skip(1) {
        let checks = position.attacks(Piece { side: !side, kind }, position.king(!side))
            & own.by_rank[rank]
            & !position.army(side);
        let is_safe = usize::from(!(checks & !enemy.attacked).is_empty());
        features
            .add_if(!checks.is_empty(), Families::<V>::CHECKER.feature([rank, is_safe, room.min(3), owner]));
    }
    for cell in position.screens(!side) {
        let is_theirs = usize::from(position.army(!side).contains(cell));
        features.add(Families::<V>::SCREEN.feature([rank_at(position, cell), is_theirs, owner]));
    }
}
