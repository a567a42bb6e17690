//! The evaluation's terms, and the file that weighs them.
//!
//! The file is TOML with a `[middlegame]` and an `[endgame]` table. Each term is a list, or a table of lists by
//! kind of piece. Whatever is left out is 0.

use super::board::{Board, MAX_KINDS};

pub(super) const PHASES: [&str; 2] = ["middlegame", "endgame"];

/// A list of weights, or one for each kind.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub name: &'static str,
    pub start: usize,
    pub width: usize,
    pub is_by_kind: bool,
}

impl Term {
    const fn end(self) -> usize {
        self.start + self.width * if self.is_by_kind { MAX_KINDS } else { 1 }
    }

    const fn then(self, name: &'static str, is_by_kind: bool, width: usize) -> Self {
        Self { name, start: self.end(), width, is_by_kind }
    }

    /// The place of a weight. A column beyond the last counts as the last.
    #[inline(always)]
    pub fn at(self, kind: usize, column: usize) -> usize {
        self.start + kind * self.width + column.min(self.width - 1)
    }
}

const BY_KIND: bool = true;
const SHARED: bool = false;

pub(super) const TEMPO: Term = Term { name: "tempo", start: 0, width: 1, is_by_kind: SHARED };
pub(super) const MATERIAL: Term = TEMPO.then("material", BY_KIND, 1);
/// By the left half of the board, from the piece's own side.
pub(super) const PLACEMENT: Term = MATERIAL.then("placement", BY_KIND, 92);
/// By the cells attacked that hold no friend and that no enemy pawn guards; in fours from 12 on.
pub(super) const MOBILITY: Term = PLACEMENT.then("mobility", BY_KIND, 26);
/// By the distance to the enemy king.
pub(super) const APPROACH: Term = MOBILITY.then("approach", BY_KIND, 15);
/// On a file with no pawn of its own side.
pub(super) const OPEN_FILE: Term = APPROACH.then("open_file", BY_KIND, 1);
/// By their number.
pub(super) const BISHOPS: Term = OPEN_FILE.then("bishops", SHARED, 4);
/// For an attacked piece: four times its least attacker's kind, two if it is defended, one if its side is to move.
pub(super) const THREATENED: Term = BISHOPS.then("threatened", BY_KIND, 4 * MAX_KINDS);
/// For each attack on a neighbour of the enemy king.
pub(super) const ZONE_ATTACK: Term = THREATENED.then("zone_attack", BY_KIND, 1);
/// By the pieces that make such attacks.
pub(super) const BESIEGERS: Term = ZONE_ATTACK.then("besiegers", SHARED, 8);
/// By the attacked neighbours of the enemy king that only it defends.
pub(super) const WEAK_ZONE: Term = BESIEGERS.then("weak_zone", SHARED, 10);
/// By the cells that the enemy king can step to.
pub(super) const KING_ROOM: Term = WEAK_ZONE.then("king_room", SHARED, 13);
/// For a check from an unguarded cell: twice the king's room, up to 3, and one if the checking side is to move.
pub(super) const SAFE_CHECK: Term = KING_ROOM.then("safe_check", BY_KIND, 8);
pub(super) const GUARDED_CHECK: Term = SAFE_CHECK.then("guarded_check", BY_KIND, 1);
/// By the pawns next to their king.
pub(super) const SHIELD: Term = GUARDED_CHECK.then("shield", SHARED, 5);
/// For a pawn with no enemy pawn before it, by the steps left; and more if no piece is in its way.
pub(super) const PASSED: Term = SHIELD.then("passed", SHARED, 13);
pub(super) const UNBLOCKED: Term = PASSED.then("unblocked", SHARED, 13);
/// For such a pawn within four steps of promotion, by the distance of its own king and of the enemy's.
pub(super) const ESCORT: Term = UNBLOCKED.then("escort", SHARED, 12);
pub(super) const PURSUIT: Term = ESCORT.then("pursuit", SHARED, 12);
pub(super) const DOUBLED: Term = PURSUIT.then("doubled", SHARED, 1);
pub(super) const ISOLATED: Term = DOUBLED.then("isolated", SHARED, 1);
/// For a piece that a pawn defends.
pub(super) const SUPPORTED: Term = ISOLATED.then("supported", BY_KIND, 1);

pub(super) const TERMS: [Term; 22] = [
    TEMPO,
    MATERIAL,
    PLACEMENT,
    MOBILITY,
    APPROACH,
    OPEN_FILE,
    BISHOPS,
    THREATENED,
    ZONE_ATTACK,
    BESIEGERS,
    WEAK_ZONE,
    KING_ROOM,
    SAFE_CHECK,
    GUARDED_CHECK,
    SHIELD,
    PASSED,
    UNBLOCKED,
    ESCORT,
    PURSUIT,
    DOUBLED,
    ISOLATED,
    SUPPORTED,
];
/// A power of two, so that finding a weight needs no check of its bounds.
pub(super) const WEIGHT_COUNT: usize = SUPPORTED.end().next_power_of_two();

/// The points of every term, in the middlegame and in the endgame.
pub(super) struct Weights(pub Box<[[i16; 2]; WEIGHT_COUNT]>);

impl Weights {
    #[inline(always)]
    pub fn get(&self, place: usize) -> [i32; 2] {
        self.0[place % WEIGHT_COUNT].map(i32::from)
    }

    pub fn parse<B: Board>(text: &str) -> Result<Self, String> {
        let file: toml::Table = text.parse().map_err(|error| format!("{error}"))?;
        let mut weights = Box::new([[0; 2]; WEIGHT_COUNT]);
        for (phase, phase_name) in PHASES.into_iter().enumerate() {
            for (term, kind, name) in rows::<B>() {
                let list = name.split('.').fold(file.get(phase_name), |table, key| table?.get(key));
                let list: Vec<i16> = list
                    .map_or(Ok(Vec::new()), |list| list.clone().try_into())
                    .map_err(|error| format!("{phase_name}.{name}: {error}"))?;
                for (column, points) in list.into_iter().enumerate() {
                    weights[term.at(kind, column)][phase] = points;
                }
            }
        }
        Ok(Self(weights))
    }
}

/// Each list of a game's file: its term, its kind and its key.
pub(super) fn rows<B: Board>() -> impl Iterator<Item = (Term, usize, String)> {
    TERMS.into_iter().flat_map(|term| {
        let key = move |kind| {
            if term.is_by_kind { format!("{}.{}", term.name, B::kind_name(kind)) } else { term.name.into() }
        };
        (0..=if term.is_by_kind { B::KING } else { 0 }).map(move |kind| (term, kind, key(kind)))
    })
}
