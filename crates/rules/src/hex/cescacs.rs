//! The table of C'escacs, the game by Cesc Sasal i Lasaosa.

use super::geometry::{self, far_edges, for_each_side, hexagon};
use super::variant::{Castling, Definition, Family, PawnRules, Quota, Rules};
use super::{Cell, Kind, Position, Variant, pdtl};
use crate::{BySide, Value};

/// A C'escacs position.
pub type Cescacs = Position<CescacsRules>;

/// The [`Variant`] of [`Cescacs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CescacsRules;

impl Variant for CescacsRules {
    const KINDS: &'static [Kind] = {
        use Kind::*;
        &[Pawn, Elephant, Bishop, Knight, Pegasus, Rook, Wyvern, Queen, King]
    };
}

impl Definition for CescacsRules {
    const RULES: &'static Rules = &Rules {
        name: "cescacs",
        title: "C'escacs",
        family: Family::Cescacs,
        start: "/28:v/27:dk/26:gjg/25:rnnr/24:pejep/23:ppeepp/22:2pjp2/21:3pp3/20:3p3\
                /8:3P3/7:3PP3/6:2PJP2/5:PPEEPP/4:PEJEP/3:RNNR/2:GJG/1:DK/0:V/ w RKRrkr - 0 1",
        radius: 7,
        board: hexagon(7),
        columns: pdtl::COLUMNS,
        letters: "PEJNGRVDK",
        stalemate: Value(-1.0 / 3.0),
        harmless: Some(&[Kind::Knight, Kind::Bishop, Kind::Elephant]),
        knights_ride: true,
        wide_en_passant: false,
        pawns: PawnRules {
            attacks: geometry::forward_diagonals,
            step_obliquely: true,
            captures_scorn: false,
            double_step_from: BySide([hexagon(7); 2]),
            triple_step_from: for_each_side(&[
                at("B4"),
                at("C5"),
                at("D6"),
                at("E7"),
                at("G7"),
                at("H6"),
                at("I5"),
                at("K4"),
            ]),
            promote_on: far_edges(7),
            promotions: &[
                (Kind::Queen, Quota::Total(1)),
                (Kind::Wyvern, Quota::Total(1)),
                (Kind::Rook, Quota::Total(2)),
                (Kind::Pegasus, Quota::Total(2)),
                (Kind::Knight, Quota::Total(2)),
                (Kind::Bishop, Quota::OnePerColour),
            ],
        },
        king_home: at("G1"),
        rook_homes: [at("I3"), at("C3")],
        leaps: for_each_side(&[at("D2"), at("E5"), at("F6"), at("H6"), at("I5")]),
        castlings: &[
            castling("krk-ii", "I5", "I7", ""),
            castling("krk-ik", "I5", "K4", ""),
            castling("krk-ih", "I5", "H4", ""),
            castling("krk-hio", "H6", "I5", ""),
            castling("krk-hioo", "H6", "I7", ""),
            castling("krk-hh", "H6", "H4", ""),
            castling("krk-hg", "H6", "G5", ""),
            castling("krk-fg", "F6", "G5", ""),
            castling("krk-fe", "F6", "E7", ""),
            castling("krk-ef", "E5", "F6", ""),
            castling("krk-ee", "E5", "E7", ""),
            castling("krd-hh", "H6", "", "H8"),
            castling("krd-hg", "H6", "", "G7"),
            castling("krd-fg", "F6", "", "G7"),
            castling("krd-fe", "F6", "", "E5"),
            castling("krd-ef", "E5", "", "F6"),
            castling("krd-ed", "E5", "", "D4"),
            castling("krd-dd", "D2", "", "D4"),
            castling("krd-de", "D2", "", "E1"),
            castling("krr-hih", "H6", "I7", "H8"),
            castling("krr-hgg", "H6", "G5", "G7"),
            castling("krr-fgg", "F6", "G5", "G7"),
            castling("krr-fee", "F6", "E7", "E5"),
            castling("krr-eef", "E5", "E7", "F6"),
        ],
    };
}

pub(super) const fn at(name: &str) -> Cell {
    pdtl::parse_cell(name).unwrap()
}

pub(super) const fn castling(
    name: &'static str,
    king: &str,
    kings_rook: &str,
    queens_rook: &str,
) -> Castling {
    Castling { name, king: at(king), rooks: [pdtl::parse_cell(kings_rook), pdtl::parse_cell(queens_rook)] }
}
