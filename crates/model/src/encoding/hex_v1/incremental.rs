//! The same features, from those of the most similar recent position.
//!
//! A move changes the attacks of only a few ranks, and the features of only a few pieces. The search need not say
//! how it got from one position to the next: the difference is read off the two boards.

use multiversion::multiversion;
use vibria_rules::hex::{Cell, CellSet, Kind, Move, Piece, Position, Variant};
use vibria_rules::{BySide, Game, Side};

use super::control::{Control, Coverage, MAX_RANKS, before_pawns};
use super::moves::encode_moves;
use super::{Families, Features, encode_clock, encode_pawns, encode_safety, encode_siege, mobility};
use crate::{Encode, FeatureChanges, IncrementalEncoder, SLOT_COUNT};

/// A position, with what its features were read from.
#[derive(Clone)]
struct Slot<V: Variant> {
    position: Position<V>,
    control: BySide<Control>,
    coverage: BySide<[Coverage; MAX_RANKS]>,
    /// Of the officer on each hex.
    mobility: [u8; 192],
    /// The few features that are not about one piece, which are simply found afresh.
    summary: BySide<Features>,
}

pub(super) struct Incremental<V: Variant> {
    slots: Vec<Slot<V>>,
    /// For each slot in use, its position's armies, and when it was last used.
    armies: Vec<BySide<CellSet>>,
    last_used: [u64; SLOT_COUNT],
    clock: u64,
    current: usize,
    changes: Changes,
}

#[derive(Default)]
struct Changes {
    added: Features,
    removed: Features,
}

impl Changes {
    #[inline(always)]
    fn clear(&mut self) {
        self.added.clear();
        self.removed.clear();
    }

    /// Replaces one feature by another, if they differ. Either may be absent.
    #[inline(always)]
    fn replace(&mut self, (had_old, old): (bool, u16), (has_new, new): (bool, u16)) {
        let is_kept = had_old & has_new & (old == new);
        self.removed.add_if(had_old & !is_kept, old);
        self.added.add_if(has_new & !is_kept, new);
    }
}

impl<V: Variant> Incremental<V> {
    pub fn new() -> Self {
        let blank = Slot {
            position: Position::start(),
            control: BySide::default(),
            coverage: BySide::default(),
            mobility: [0; 192],
            summary: BySide::default(),
        };
        Self {
            slots: vec![blank; SLOT_COUNT],
            armies: Vec::new(),
            last_used: [0; SLOT_COUNT],
            clock: 0,
            current: 0,
            changes: Changes::default(),
        }
    }

    fn first_update(&mut self, position: &Position<V>) {
        let [first, blank] = self.slots.get_disjoint_mut([0, 1]).expect("there are several slots");
        follow(blank, position, true, first, &mut self.changes);
        let mut features = Vec::new();
        position.encode(&[], &mut features, &mut Vec::new());
        self.changes.clear();
        for feature in features {
            self.changes.added.add(feature ^ position.side_to_move() as u16);
        }
        self.armies.push(armies_of(position));
    }

    /// A slot that is not in use, or else the one that has gone unused for longest.
    fn spare_slot(&mut self) -> usize {
        if self.armies.len() < SLOT_COUNT {
            self.armies.push(BySide::default());
            return self.armies.len() - 1;
        }
        (0..SLOT_COUNT).min_by_key(|&slot| self.last_used[slot]).unwrap_or(0)
    }

    fn touch(&mut self, slot: usize) {
        self.clock += 1;
        self.last_used[slot] = self.clock;
        self.current = slot;
    }
}

impl<V: Variant> IncrementalEncoder<Position<V>> for Incremental<V> {
    fn update(&mut self, position: &Position<V>) -> FeatureChanges<'_> {
        let mut from = None;
        if self.armies.is_empty() {
            self.first_update(position);
        } else {
            let armies = armies_of(position);
            let (nearest, distance) = nearest(&self.armies, &armies);
            from = Some(nearest);
            self.touch(nearest);
            self.changes.clear();
            if distance > 0 || self.slots[nearest].position != *position {
                let spare = self.spare_slot();
                let [old, new] = self.slots.get_disjoint_mut([nearest, spare]).expect("it was just used");
                follow(old, position, false, new, &mut self.changes);
                self.armies[spare] = armies;
                self.touch(spare);
            }
        }
        FeatureChanges {
            from,
            to: self.current,
            added: self.changes.added.as_slice(),
            removed: self.changes.removed.as_slice(),
            is_flipped: position.side_to_move() == Side::Black,
        }
    }

    fn encode_moves(&self, moves: &[Move], move_features: &mut Vec<u16>) {
        let slot = &self.slots[self.current];
        encode_moves(&slot.position, &slot.control, moves, move_features);
    }
}

#[inline(always)]
fn armies_of<V: Variant>(position: &Position<V>) -> BySide<CellSet> {
    BySide([position.army(Side::White), position.army(Side::Black)])
}

/// The hexes whose owner, if any, differs.
#[inline(always)]
fn differences(a: &BySide<CellSet>, b: &BySide<CellSet>) -> CellSet {
    (a[Side::White] ^ b[Side::White]) | (a[Side::Black] ^ b[Side::Black])
}

/// The index of the known armies that differ from `wanted` on the fewest hexes, and that number.
#[multiversion(targets("x86_64+avx2+popcnt+lzcnt+bmi1+bmi2"))]
fn nearest(known: &[BySide<CellSet>], wanted: &BySide<CellSet>) -> (usize, usize) {
    let mut best = usize::MAX;
    for (index, armies) in known.iter().enumerate() {
        best = best.min(differences(armies, wanted).len() * SLOT_COUNT + index);
    }
    (best % SLOT_COUNT, best / SLOT_COUNT)
}

/// Fills `new` for `position`, and lists how its features differ from those of `old`. If `old` is blank, nothing
/// of it is taken over, and the list is of no use.
#[multiversion(targets("x86_64+avx2+popcnt+lzcnt+bmi1+bmi2"))]
fn follow<V: Variant>(
    old: &Slot<V>,
    position: &Position<V>,
    is_blank: bool,
    new: &mut Slot<V>,
    changes: &mut Changes,
) {
    new.position = *position;
    new.mobility = old.mobility;
    let changed = differences(&armies_of(&old.position), &armies_of(position));
    let mut moved = BySide([CellSet::EMPTY; 2]);
    for side in Side::BOTH {
        moved[side] = follow_attacks(old, is_blank, changed, side, new, changes);
    }
    for side in Side::BOTH {
        follow_safety(old, moved[side], side, new, changes);
        follow_summary(old, side, new, changes);
    }
}

/// Works out what `side` attacks, rank by rank. Gives the hexes that one of its pieces has left or reached.
#[inline(always)]
fn follow_attacks<V: Variant>(
    old: &Slot<V>,
    is_blank: bool,
    changed: CellSet,
    side: Side,
    new: &mut Slot<V>,
    changes: &mut Changes,
) -> CellSet {
    let position = &new.position;
    // Every officer's approach is measured from the enemy king, and a king's leaps are among its attacks.
    let redoes_officers = is_blank
        || position.king(!side) != old.position.king(!side)
        || position.may_leap(side) != old.position.may_leap(side);
    let mut moved = CellSet::EMPTY;
    let mut moved_ranks = 0u32;
    let mut stale_ranks = if redoes_officers { (1 << V::KINDS.len()) - 1 } else { 0u32 };
    for (rank, &kind) in V::KINDS.iter().enumerate() {
        let difference = position.pieces(side, kind) ^ old.position.pieces(side, kind);
        moved |= difference;
        moved_ranks |= u32::from(!difference.is_empty()) << rank;
        let is_affected = kind != Kind::Pawn && !(old.coverage[side][rank].once & changed).is_empty();
        stale_ranks |= u32::from(is_affected) << rank;
    }
    stale_ranks |= moved_ranks;

    new.coverage[side] = old.coverage[side];
    let has_new_pawns = stale_ranks & 1 == 1;
    while stale_ranks != 0 {
        let rank = stale_ranks.trailing_zeros() as usize;
        stale_ranks &= stale_ranks - 1;
        new.coverage[side][rank] = follow_reach(old, side, rank, &new.position, &mut new.mobility, changes);
        if moved_ranks >> rank & 1 == 1 {
            follow_placement(&old.position, &new.position, side, rank, changes);
        }
    }
    let ahead =
        if has_new_pawns { before_pawns(&new.position, side) } else { old.control[side].before_pawns };
    new.control[side].combine(&new.coverage[side][..V::KINDS.len()], ahead);
    moved
}

/// What one rank attacks, with the mobility and approach of its pieces.
#[inline(always)]
fn follow_reach<V: Variant>(
    old: &Slot<V>,
    side: Side,
    rank: usize,
    position: &Position<V>,
    mobilities: &mut [u8; 192],
    changes: &mut Changes,
) -> Coverage {
    let kind = V::KINDS[rank];
    let pieces = position.pieces(side, kind);
    let mut coverage = Coverage::default();
    if kind == Kind::Pawn || kind == Kind::Elephant {
        for cell in pieces {
            coverage.add(kind, position.attacks(Piece { side, kind }, cell), position.king_zone(!side));
        }
        return coverage;
    }
    let old_pieces = old.position.pieces(side, kind);
    let features = |cell: Cell, mobility: u8, enemy_king: Cell| {
        let distance = cell.distance(enemy_king).into();
        (
            Families::<V>::MOBILITY.feature([rank, mobility.into(), side as usize]),
            Families::<V>::APPROACH.feature([rank, distance, side as usize]),
        )
    };
    for cell in old_pieces & !pieces {
        let (mobility, approach) = features(cell, old.mobility[cell.index()], old.position.king(!side));
        changes.removed.add(mobility);
        changes.removed.add(approach);
    }
    for cell in pieces {
        let attacks = position.attacks(Piece { side, kind }, cell);
        coverage.add(kind, attacks, position.king_zone(!side));
        mobilities[cell.index()] = mobility(position, side, attacks) as u8;
        let stays = old_pieces.contains(cell);
        let before = features(cell, old.mobility[cell.index()], old.position.king(!side));
        let after = features(cell, mobilities[cell.index()], position.king(!side));
        changes.replace((stays, before.0), (true, after.0));
        changes.replace((stays, before.1), (true, after.1));
    }
    coverage
}

#[inline(always)]
fn follow_placement<V: Variant>(
    old: &Position<V>,
    new: &Position<V>,
    side: Side,
    rank: usize,
    changes: &mut Changes,
) {
    let kind = V::KINDS[rank];
    let before = old.pieces(side, kind);
    let after = new.pieces(side, kind);
    for cell in before ^ after {
        let placement = Families::<V>::PLACEMENT.feature([rank, cell.seen_by(side).index(), side as usize]);
        changes.replace((before.contains(cell), placement), (after.contains(cell), placement));
    }
    let material = |pieces: CellSet| {
        let count = pieces.len().min(15);
        (count > 0, Families::<V>::MATERIAL.feature([rank, count, side as usize]))
    };
    // A king's count never changes, so it need not be told apart.
    changes.replace(material(before), material(after));
}

/// The pieces whose attackers or defenders have changed.
#[inline(always)]
fn follow_safety<V: Variant>(
    old: &Slot<V>,
    moved: CellSet,
    side: Side,
    new: &Slot<V>,
    changes: &mut Changes,
) {
    let defence = old.control[side].changed_counts(&new.control[side]);
    let attack = old.control[!side].changed_counts(&new.control[!side])
        | old.control[!side].changed_lowest(&new.control[!side]);
    let affected = moved | defence | attack;
    for (slot, features) in [(old, &mut changes.removed), (new, &mut changes.added)] {
        let pawns_at_peace = slot.position.pieces(side, Kind::Pawn) & !slot.control[!side].attacked;
        for cell in affected & slot.position.army(side) & !pawns_at_peace {
            encode_safety(&slot.position, &slot.control, side, cell, side as usize, features);
        }
    }
}

#[inline(always)]
fn follow_summary<V: Variant>(old: &Slot<V>, side: Side, new: &mut Slot<V>, changes: &mut Changes) {
    let summary = &mut new.summary[side];
    summary.clear();
    encode_clock(&new.position, side as usize, summary);
    encode_pawns(&new.position, &new.control, side, side as usize, summary);
    encode_siege(&new.position, &new.control, side, side as usize, summary);

    let before = &old.summary[side];
    for index in 0..before.count.max(summary.count) {
        changes.replace(before.get(index), summary.get(index));
    }
}
