//! The tables of the games on smaller boards: Gliński's, McCooey's and Mini Hexchess.

use super::fen::cell_at;
use super::geometry::{self, far_edges, for_each_side, hexagon};
use super::variant::{Definition, Family, PawnRules, Quota, Rules};
use super::{Cell, CellSet, Kind, Position, Variant};
use crate::{BySide, Value};

/// A position of Gliński's hexagonal chess.
pub type Glinski = Position<GlinskiRules>;
/// A position of McCooey's hexagonal chess.
pub type McCooey = Position<McCooeyRules>;
/// A Mini Hexchess position.
pub type MiniHexchess = Position<MiniHexchessRules>;

/// The [`Variant`] of [`Glinski`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GlinskiRules;

/// The [`Variant`] of [`McCooey`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct McCooeyRules;

/// The [`Variant`] of [`MiniHexchess`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MiniHexchessRules;

const NOWHERE: BySide<CellSet> = BySide([CellSet::EMPTY; 2]);

impl Variant for McCooeyRules {
    const KINDS: &'static [Kind] =
        &[Kind::Pawn, Kind::Bishop, Kind::Knight, Kind::Rook, Kind::Queen, Kind::King];
}

impl Definition for McCooeyRules {
    const RULES: &'static Rules = &Rules {
        name: "mccooey",
        title: "McCooey",
        family: Family::Orthodox,
        start: "b/qbk/rnbnr/ppppppp/9/11/11/5P5/4PBP4/3PNBNP3/2PRQBKRP2 w - 0 1",
        radius: 5,
        board: hexagon(5),
        columns: "abcdefghikl",
        letters: "PBNRQK",
        stalemate: Value::DRAW,
        harmless: Some(&[]),
        knights_ride: false,
        wide_en_passant: false,
        pawns: PawnRules {
            attacks: geometry::forward_diagonals,
            step_obliquely: false,
            captures_scorn: false,
            double_step_from: pawn_homes([0, 0, 1, 2, 3, 0, 3, 2, 1, 0, 0]),
            triple_step_from: NOWHERE,
            promote_on: far_edges(5),
            promotions: &[
                (Kind::Queen, Quota::Unlimited),
                (Kind::Rook, Quota::Unlimited),
                (Kind::Bishop, Quota::Unlimited),
                (Kind::Knight, Quota::Unlimited),
            ],
        },
        // With no leap and no castling, the homes are never read.
        king_home: Cell::CENTRE,
        rook_homes: [Cell::CENTRE; 2],
        leaps: NOWHERE,
        castlings: &[],
    };
}

impl Variant for GlinskiRules {
    const KINDS: &'static [Kind] = McCooeyRules::KINDS;
}

impl Definition for GlinskiRules {
    const RULES: &'static Rules = &Rules {
        name: "glinski",
        title: "Gliński",
        start: "b/qbk/n1b1n/r5r/ppppppppp/11/5P5/4P1P4/3P1B1P3/2P2B2P2/1PRNQBKNRP1 w - 0 1",
        stalemate: Value(-0.5),
        harmless: None,
        pawns: PawnRules {
            attacks: geometry::obliques,
            double_step_from: pawn_homes([0, 1, 2, 3, 4, 5, 4, 3, 2, 1, 0]),
            ..McCooeyRules::RULES.pawns
        },
        ..*McCooeyRules::RULES
    };
}

impl Variant for MiniHexchessRules {
    const KINDS: &'static [Kind] = &[Kind::Pawn, Kind::Bishop, Kind::Knight, Kind::Rook, Kind::King];
}

impl Definition for MiniHexchessRules {
    const RULES: &'static Rules = &Rules {
        name: "mini-hexchess",
        title: "Mini Hexchess",
        start: "b/nkr/ppppp/7/3P3/2PKP2/1PNBRP1 w - 0 1",
        radius: 3,
        board: hexagon(3),
        columns: "abcdefg",
        letters: "PBNRK",
        pawns: PawnRules {
            double_step_from: NOWHERE,
            promote_on: far_edges(3),
            promotions: McCooeyRules::RULES.pawns.promotions.split_at(1).1,
            ..McCooeyRules::RULES.pawns
        },
        ..*McCooeyRules::RULES
    };
}

/// From White's rank on each file of the 91 hexes, or 0 for none.
const fn pawn_homes(ranks: [i8; 11]) -> BySide<CellSet> {
    let mut cells = [Cell::CENTRE; 11];
    let mut count = 0;
    let mut file = 0;
    while file < ranks.len() {
        if ranks[file] > 0 {
            cells[count] = cell_at(5, file as i8, ranks[file]);
            count += 1;
        }
        file += 1;
    }
    for_each_side(cells.split_at(count).0)
}
