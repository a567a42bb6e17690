//! Finds which terms apply to a position. Evaluating adds up their weights, and tuning lists them.

use vibria_rules::{BySide, Side};

use super::board::{Board, MAX_KINDS, PAWN, Set};
use super::geometry::Geometry;
use super::weights::*;

/// Takes the terms that apply to one side.
pub(super) trait Ledger {
    fn add(&mut self, place: usize, times: usize);
}

/// What one side attacks.
#[derive(Clone, Copy, Default)]
struct Attacks<S> {
    by_kind: [S; MAX_KINDS],
    /// By anything but the king.
    by_escort: S,
    all: S,
}

/// Fills in each side's ledger.
#[inline(always)]
pub(super) fn describe<B: Board, L: Ledger>(position: &B, geometry: &Geometry<B>, ledgers: &mut BySide<L>) {
    let mut attacks = BySide([Attacks::default(); 2]);
    ledgers[position.side_to_move()].add(TEMPO.at(0, 0), 1);
    for side in Side::BOTH {
        attacks[side].by_kind[PAWN] = pawns(position, geometry, side, &mut ledgers[side]);
    }
    for side in Side::BOTH {
        let guarded = attacks[!side].by_kind[PAWN];
        officers(position, geometry, side, guarded, &mut attacks[side], &mut ledgers[side]);
    }
    for side in Side::BOTH {
        threats(position, side, &attacks, &mut ledgers[side]);
        siege(position, side, &attacks, &mut ledgers[side]);
    }
}

/// Gives the cells that the pawns attack.
#[inline(always)]
fn pawns<B: Board>(position: &B, geometry: &Geometry<B>, side: Side, ledger: &mut impl Ledger) -> B::Set {
    let own = position.men(side, PAWN);
    let theirs = position.men(!side, PAWN);
    let mut attacked = B::Set::default();
    let mut doubled = 0;
    let mut isolated = 0;
    for cell in own.cells() {
        let view = geometry.view(side, cell);
        attacked = attacked | position.reach(side, PAWN, cell);
        ledger.add(PLACEMENT.at(PAWN, view.place), 1);
        doubled += usize::from(own.meets(view.ahead));
        isolated += usize::from(!own.meets(view.files_beside));
        if !theirs.meets(view.front) {
            let is_unblocked = !view.ahead.meets(position.army_of(side) | position.army_of(!side));
            ledger.add(PASSED.at(0, view.steps_left), 1);
            ledger.add(UNBLOCKED.at(0, view.steps_left), is_unblocked.into());
            for (term, owner) in [(ESCORT, side), (PURSUIT, !side)] {
                ledger.add(
                    term.at(0, B::distance(cell, position.king_of(owner))),
                    (view.steps_left <= 4).into(),
                );
            }
        }
    }
    ledger.add(MATERIAL.at(PAWN, 0), own.count());
    ledger.add(DOUBLED.at(0, 0), doubled);
    ledger.add(ISOLATED.at(0, 0), isolated);
    ledger.add(SUPPORTED.at(PAWN, 0), (own & attacked).count());
    attacked
}

#[inline(always)]
fn officers<B: Board>(
    position: &B,
    geometry: &Geometry<B>,
    side: Side,
    guarded: B::Set,
    attacks: &mut Attacks<B::Set>,
    ledger: &mut impl Ledger,
) {
    let king = position.king_of(side);
    let enemy_king = position.king_of(!side);
    let pawns = position.men(side, PAWN);
    let safe = !(position.army_of(side) | guarded);
    let zone = position.reach(!side, B::KING, enemy_king);
    let mut by_escort = attacks.by_kind[PAWN];
    let mut besiegers = 0;
    ledger.add(ZONE_ATTACK.at(PAWN, 0), (by_escort & zone).count());
    for kind in PAWN + 1..B::KING {
        let men = position.men(side, kind);
        let mut by_kind = B::Set::default();
        for cell in men.cells() {
            let view = geometry.view(side, cell);
            let reach = position.reach(side, kind, cell);
            let mobility = (reach & safe).count();
            let pressure = (reach & zone).count();
            by_kind = by_kind | reach;
            besiegers += usize::from(pressure > 0);
            ledger.add(MATERIAL.at(kind, 0), 1);
            ledger.add(PLACEMENT.at(kind, view.place), 1);
            ledger.add(MOBILITY.at(kind, mobility.min(9 + mobility / 4)), 1);
            ledger.add(APPROACH.at(kind, B::distance(cell, enemy_king)), 1);
            ledger.add(ZONE_ATTACK.at(kind, 0), pressure);
            ledger.add(OPEN_FILE.at(kind, 0), (!pawns.meets(view.file)).into());
        }
        ledger.add(SUPPORTED.at(kind, 0), (men & attacks.by_kind[PAWN]).count());
        attacks.by_kind[kind] = by_kind;
        by_escort = by_escort | by_kind;
    }
    let view = geometry.view(side, king);
    let around = position.reach(side, B::KING, king);
    attacks.by_kind[B::KING] = around;
    attacks.by_escort = by_escort;
    attacks.all = by_escort | around;
    ledger.add(PLACEMENT.at(B::KING, view.place), 1);
    ledger.add(OPEN_FILE.at(B::KING, 0), (!pawns.meets(view.ahead)).into());
    ledger.add(SHIELD.at(0, (around & pawns).count()), 1);
    ledger.add(BISHOPS.at(0, position.men(side, B::BISHOP).count()), 1);
    ledger.add(BESIEGERS.at(0, besiegers), 1);
}

/// The dangers to the pieces of `side`.
#[inline(always)]
fn threats<B: Board>(position: &B, side: Side, attacks: &BySide<Attacks<B::Set>>, ledger: &mut impl Ledger) {
    let is_to_move = usize::from(side == position.side_to_move());
    for cell in (position.army_of(side) & attacks[!side].all).cells() {
        let target = B::Set::of(cell);
        let attacker = attacks[!side].by_kind.iter().take_while(|attacked| !attacked.meets(target)).count();
        let is_defended = usize::from(attacks[side].all.meets(target));
        ledger.add(THREATENED.at(position.kind_on(cell), 4 * attacker + 2 * is_defended + is_to_move), 1);
    }
}

/// What `side` threatens against the enemy king.
#[inline(always)]
fn siege<B: Board>(position: &B, side: Side, attacks: &BySide<Attacks<B::Set>>, ledger: &mut impl Ledger) {
    let own = &attacks[side];
    let theirs = &attacks[!side];
    let king = position.king_of(!side);
    let zone = theirs.by_kind[B::KING];
    let room = (zone & !position.army_of(!side) & !own.all).count();
    ledger.add(KING_ROOM.at(0, room), 1);
    ledger.add(WEAK_ZONE.at(0, (zone & own.all & !theirs.by_escort).count()), 1);
    let urgency = 2 * room.min(3) + usize::from(side == position.side_to_move());
    for kind in (PAWN + 1..B::KING).filter(|&kind| !own.by_kind[kind].is_empty()) {
        let checks = position.reach(!side, kind, king) & own.by_kind[kind] & !position.army_of(side);
        ledger.add(SAFE_CHECK.at(kind, urgency), checks.meets(!theirs.all).into());
        ledger.add(GUARDED_CHECK.at(kind, 0), checks.meets(theirs.all).into());
    }
}
