//! From a position's terms to its score.

use multiversion::multiversion;
use vibria_rules::{BySide, Side};

use super::board::{PAWN, Set};
use super::features::{Ledger, describe};
use super::weights::Weights;
use super::{Knowledge, Weighted};

const LIMIT: i32 = 20_000;
/// The phase of a board that still has the officers it began with.
pub(super) const FULL_PHASE: i32 = 256;
/// A lead starts to fade this many plies after the last capture or pawn move.
const FADE_START: usize = 16;
/// It then loses one part in this many with each ply.
const FADE_SCALE: usize = 256;
const FIFTY_MOVES: usize = 100;
/// A side that will hardly win has its lead divided by this.
const DRAWISH_DIVISOR: i32 = 4;

struct Sum<'a>(&'a Weights, [i32; 2]);

impl Ledger for Sum<'_> {
    #[inline(always)]
    fn add(&mut self, place: usize, times: usize) {
        let [middlegame, endgame] = self.0.get(place);
        self.1 = [self.1[0] + middlegame * times as i32, self.1[1] + endgame * times as i32];
    }
}

/// The worth of each side's pieces other than pawns.
#[derive(Clone, Copy)]
pub(super) struct Officers(BySide<i32>);

impl Officers {
    #[inline(always)]
    pub fn of<G: Weighted>(position: &G) -> Self {
        let mut worth = BySide([0; 2]);
        for side in Side::BOTH {
            for kind in PAWN + 1..G::KING {
                worth[side] += G::WORTH[kind] * position.men(side, kind).count() as i32;
            }
        }
        Self(worth)
    }

    pub fn total(self) -> i32 {
        self.0[Side::White] + self.0[Side::Black]
    }

    /// From 0 with none left to [`FULL_PHASE`].
    #[inline(always)]
    pub fn phase<G: Weighted>(self, knowledge: &Knowledge<G>) -> i32 {
        (FULL_PHASE * self.total() / knowledge.starting_officers).min(FULL_PHASE)
    }

    /// The side that has a bare king to mate, if any.
    #[inline(always)]
    pub fn hunter<G: Weighted>(self, position: &G) -> Option<Side> {
        let is_hunting =
            |&side: &Side| self.0[side] >= enough_to_mate::<G>() && position.army_of(!side).count() == 1;
        Side::BOTH.into_iter().find(is_hunting)
    }

    /// Whether `side`, with no pawn and too small a lead in officers, will hardly win.
    #[inline(always)]
    pub fn is_drawish<G: Weighted>(self, position: &G, side: Side) -> bool {
        let is_sparse = self.0[side] <= 3 * enough_to_mate::<G>();
        is_sparse
            && position.men(side, PAWN).is_empty()
            && self.0[side] - self.0[!side] < enough_to_mate::<G>()
    }
}

/// More than any one minor piece.
#[inline(always)]
fn enough_to_mate<G: Weighted>() -> i32 {
    G::WORTH[G::BISHOP] * 3 / 2
}

#[multiversion(targets("x86_64+avx2+popcnt+lzcnt+bmi1+bmi2"))]
pub(super) fn evaluate<G: Weighted>(position: &G, knowledge: &Knowledge<G>) -> i32 {
    let officers = Officers::of(position);
    let for_white = match officers.hunter(position) {
        Some(Side::White) => hunt(position, officers, Side::White),
        Some(Side::Black) => -hunt(position, officers, Side::Black),
        None => {
            let mut sums = BySide([Sum(&knowledge.weights, [0; 2]), Sum(&knowledge.weights, [0; 2])]);
            describe(position, &knowledge.geometry, &mut sums);
            let lead = |phase: usize| sums[Side::White].1[phase] - sums[Side::Black].1[phase];
            let phase = officers.phase(knowledge);
            let points = (lead(0) * phase + lead(1) * (FULL_PHASE - phase)) / FULL_PHASE;
            let leader = if points > 0 { Side::White } else { Side::Black };
            let faded = position.reversible_plies().clamp(FADE_START, FIFTY_MOVES) - FADE_START;
            let divisor = if officers.is_drawish(position, leader) { DRAWISH_DIVISOR } else { 1 };
            points * (FADE_SCALE - faded) as i32 / (FADE_SCALE as i32 * divisor)
        }
    };
    (if position.side_to_move() == Side::White { for_white } else { -for_white }).clamp(-LIMIT, LIMIT)
}

/// Rewards driving a bare king to where it can be mated, and following it with one's own.
fn hunt<G: Weighted>(position: &G, officers: Officers, side: Side) -> i32 {
    let distance = G::distance(position.king_of(side), position.king_of(!side)) as i32;
    let material = officers.0[side] + G::WORTH[PAWN] * position.men(side, PAWN).count() as i32;
    // Trading down to this must look better than any position that it could come from.
    2 * material + G::SCALE * (800 + 2 * position.cornering(!side) - 12 * distance) / 200
}
