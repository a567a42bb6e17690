//! The table of Grand C'escacs, its author's variant with 37 pieces a side.

use super::cescacs::{at, castling};
use super::geometry::for_each_side;
use super::variant::{Definition, PawnRules, Quota, Rules};
use super::{CescacsRules, Kind, Position, Variant};

/// A Grand C'escacs position.
pub type GrandCescacs = Position<GrandCescacsRules>;

/// The [`Variant`] of [`GrandCescacs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GrandCescacsRules;

impl Variant for GrandCescacsRules {
    const KINDS: &'static [Kind] = {
        use Kind::*;
        &[Pawn, Elephant, Almogaver, Bishop, Knight, Pegasus, Rook, Wyvern, Queen, King]
    };
}

impl Definition for GrandCescacsRules {
    const HAS_ALMOGAVERS: bool = true;
    const RULES: &'static Rules = &Rules {
        name: "grand-cescacs",
        title: "Grand C'escacs",
        start: "/28:v/27:dk/26:gjg/25:nnnn/24:rejer/23:1meem1/22:pppjppp/21:pmppppmp/20:3p3/19:1p4p1\
                /9:1P4P1/8:3P3/7:PMPPPPMP/6:PPPJPPP/5:1MEEM1/4:REJER/3:NNNN/2:GJG/1:DK/0:V/ w RKRrkr - 0 1",
        letters: "PEMJNGRVDK",
        harmless: Some(&[Kind::Knight, Kind::Bishop, Kind::Elephant, Kind::Almogaver]),
        wide_en_passant: true,
        pawns: PawnRules {
            captures_scorn: true,
            triple_step_from: for_each_side(&[
                at("B6"),
                at("C7"),
                at("D6"),
                at("E7"),
                at("G7"),
                at("H6"),
                at("I7"),
                at("K6"),
            ]),
            promotions: &[
                (Kind::Queen, Quota::Total(1)),
                (Kind::Wyvern, Quota::Total(1)),
                (Kind::Rook, Quota::Total(2)),
                (Kind::Pegasus, Quota::Total(2)),
                (Kind::Knight, Quota::Total(4)),
                (Kind::Bishop, Quota::OnePerColour),
            ],
            ..CescacsRules::RULES.pawns
        },
        rook_homes: [at("K4"), at("B4")],
        castlings: &[
            castling("krk-ii", "I5", "I3", ""),
            castling("krk-ik", "I5", "K6", ""),
            castling("krk-ih", "I5", "H6", ""),
            castling("krk-hi", "H6", "I5", ""),
            castling("krk-hg", "H6", "G7", ""),
            castling("krk-fg", "F6", "G7", ""),
            castling("krk-ff", "F6", "F8", ""),
            castling("krd-fe", "F6", "", "E7"),
            castling("krd-ff", "F6", "", "F8"),
            castling("krd-ed", "E5", "", "D6"),
            castling("krd-ee", "E5", "", "E7"),
            castling("krd-dc", "D2", "", "C3"),
            castling("krd-de", "D2", "", "E1"),
            castling("krr-fgf", "F6", "G7", "F8"),
            castling("krr-ffe", "F6", "F8", "E7"),
        ],
        ..*CescacsRules::RULES
    };
}
