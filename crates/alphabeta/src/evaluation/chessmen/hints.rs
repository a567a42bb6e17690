//! A first guess at which quiet moves are good, before any has caused a cut-off.

use multiversion::multiversion;

use super::board::{MAX_KINDS, PAWN, Set};
use super::evaluate::{FULL_PHASE, Officers};
use super::weights::PLACEMENT;
use super::{Knowledge, Weighted};

const SAFE_CHECK: i32 = 12_000;
/// For moving a piece onto a cell that a lesser one attacks; as much is won by moving it off one.
const PERIL: i32 = 14_000;
/// For a cell that only an equal or greater piece attacks.
const EXPOSURE: i32 = 3000;
/// For a step that gains a logit in the piece-square table.
const PLACEMENT_PER_LOGIT: i32 = 24_000;

#[multiversion(targets("x86_64+avx2+popcnt+lzcnt+bmi1+bmi2"))]
pub(super) fn hint_moves<G: Weighted>(
    position: &G,
    knowledge: &Knowledge<G>,
    moves: &[G::Move],
    hints: &mut [i32],
) {
    let side = position.side_to_move();
    let phase = Officers::of(position).phase(knowledge);
    let mut by_lesser = [G::Set::default(); MAX_KINDS];
    let mut checking = [G::Set::default(); MAX_KINDS];
    let mut attacked = G::Set::default();
    for kind in PAWN..G::KING {
        by_lesser[kind] =
            if kind > PAWN && G::WORTH[kind] == G::WORTH[kind - 1] { by_lesser[kind - 1] } else { attacked };
        checking[kind] = position.reach(!side, kind, position.king_of(!side));
        for cell in position.men(!side, kind).cells() {
            attacked = attacked | position.reach(!side, kind, cell);
        }
    }
    for (&candidate, hint) in moves.iter().zip(hints) {
        let (from, to) = G::ends(candidate);
        let kind = position.kind_on(from);
        let merit = |cell| {
            let [middlegame, endgame] =
                knowledge.weights.get(PLACEMENT.at(kind, knowledge.geometry.view(side, cell).place));
            (middlegame * phase + endgame * (FULL_PHASE - phase)) * (PLACEMENT_PER_LOGIT / G::SCALE)
                / FULL_PHASE
                - PERIL * i32::from(by_lesser[kind].meets(G::Set::of(cell)))
                - EXPOSURE * i32::from(attacked.meets(G::Set::of(cell)))
        };
        *hint = merit(to) - merit(from)
            + SAFE_CHECK * i32::from((checking[kind] & !attacked).meets(G::Set::of(to)));
    }
}
