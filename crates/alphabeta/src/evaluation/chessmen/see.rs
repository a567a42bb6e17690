//! Static exchange evaluation: both sides capture on one cell, least piece first, for as long as it pays.

use super::Weighted;
use super::board::{Cell, Set};
use crate::Heuristics;

/// What a legal move wins in the end. Pins and later promotions are ignored.
pub(super) fn see<G: Weighted>(position: &G, legal_move: G::Move) -> i32 {
    let (from, to) = G::ends(legal_move);
    let mover = position.side_to_move();
    let occupied = (position.army_of(mover) | position.army_of(!mover)) & !G::Set::of(from);
    position.gain(legal_move) - recapture(position, to, !mover, occupied, position.mover_value(legal_move))
}

/// What `side` can make of a piece worth `prize` on `cell`: nothing, if it does better to leave it.
fn recapture<G: Weighted>(
    position: &G,
    cell: Cell<G>,
    side: vibria_rules::Side,
    occupied: G::Set,
    prize: i32,
) -> i32 {
    /// A king can capture only last.
    const KINGS_WORTH: i32 = 100_000;
    let attackers = position.attackers_of(cell, side, occupied).cells();
    let Some(least) = attackers.min_by_key(|&attacker| position.kind_on(attacker)) else { return 0 };
    let mover_value =
        if position.kind_on(least) == G::KING { KINGS_WORTH } else { G::WORTH[position.kind_on(least)] };
    (prize - recapture(position, cell, !side, occupied & !G::Set::of(least), mover_value)).max(0)
}
