//! The features of moves, as the side to move sees the board.
//!
//! A *rank* is a kind of piece's place in the game's order of worth. What many moves need is first worked out for
//! every hex, in tables, so that each move costs only look-ups.

use multiversion::multiversion;
use vibria_rules::hex::{Cell, CellSet, Kind, Move, Piece, Position, Variant};
use vibria_rules::{BySide, Game};

use super::control::Control;
use super::{Families, Family, NEIGHBOURS, free_neighbours, rank_at};

const COLUMNS: usize = 15;
const LINES: usize = 29;
const FEATURES_PER_MOVE: usize = 6;
/// Columns apart times [`COLUMNS`], plus whole hexes apart along a column.
const OFFSETS: usize = COLUMNS * COLUMNS;
const CASTLINGS: usize = 24;

impl<V: Variant> Families<V> {
    /// Rank and hex.
    const ORIGIN: Family<2> = Family::first([Self::RANKS, Cell::COUNT]);
    const DESTINATION: Family<2> = Self::ORIGIN.then([Self::RANKS, Cell::COUNT]);
    /// Rank, the origin's lowest-ranked attacker and defenders, and whether the piece is a passed pawn.
    const ESCAPE: Family<4> = Self::DESTINATION.then([Self::RANKS, Self::MAYBE_RANK, 3, 2]);
    /// Rank, victim, and the destination's lowest-ranked attacker and other defenders.
    const EXCHANGE: Family<4> = Self::ESCAPE.then([Self::RANKS, Self::MAYBE_RANK, Self::MAYBE_RANK, 3]);
    /// Rank, and the destination's offset from the enemy king.
    const AIM: Family<2> = Self::EXCHANGE.then([Self::RANKS, OFFSETS]);
    /// Rank; 0, or for a check one more than the king's free neighbours; whether the destination is attacked;
    /// and whether the piece would attack a higher rank from there, other than the king.
    const CHECK: Family<4> = Self::AIM.then([Self::RANKS, NEIGHBOURS + 1, 2, 2]);
    /// These two take the place of `CHECK`. The new rank, and whether the destination is attacked.
    const PROMOTION: Family<2> = Self::CHECK.then([Self::RANKS, 2]);
    pub(super) const CASTLING: Family<1> = Self::PROMOTION.then([CASTLINGS]);
}

#[multiversion(targets("x86_64+avx2+popcnt+lzcnt+bmi1+bmi2"))]
pub(super) fn encode_moves<V: Variant>(
    position: &Position<V>,
    control: &BySide<Control>,
    moves: &[Move],
    features: &mut Vec<u16>,
) {
    let mover = position.side_to_move();
    let own = &control[mover];
    let enemy = &control[!mover];
    let enemy_king = position.king(!mover);
    let contest = own.contest(enemy);
    let offsets = offsets_from(enemy_king);
    let victims = victims(position);
    let screens = position.screens(!mover);
    let menacing = menacing_hexes(position);
    let check_with_room = 1 + free_neighbours(position, control, !mover);
    let first = features.len();
    features.resize(first + FEATURES_PER_MOVE * moves.len(), 0);
    let mut slots = features[first..].as_chunks_mut::<FEATURES_PER_MOVE>().0.iter_mut();
    // The moves of one piece come together, and share what depends only on its origin.
    for same_piece in moves.chunk_by(|a, b| a.origin() == b.origin()) {
        let from = same_piece[0].origin();
        let Some(kind) = position.kind_at(from) else { continue };
        let rank = rank_at(position, from);
        let (attacker, _) = unpack(contest[from.index()]);
        let is_passed = usize::from(kind == Kind::Pawn && !enemy.before_pawns.contains(from));
        let origin = Families::<V>::ORIGIN.feature([rank, from.seen_by(mover).index()]);
        let escape = Families::<V>::ESCAPE.feature([rank, attacker, own.attackers(from), is_passed]);
        let covered = position.attacks(Piece { side: mover, kind }, from);
        let menacing = &menacing[rank];
        // A screen's move nearly always uncovers a check.
        let checking = if screens.contains(from) {
            Position::<V>::BOARD
        } else {
            position.attacks(Piece { side: !mover, kind }, enemy_king)
        };
        for (candidate, slot) in same_piece.iter().zip(slots.by_ref()) {
            let to = candidate.destination();
            let offset = usize::from(offsets[to.index()]);
            let victim = usize::from(victims[to.index()]);
            let (attacker, protectors) = unpack(contest[to.index()]);
            // The piece that moves there no longer defends the hex.
            let defenders = (protectors - usize::from(covered.contains(to))).min(2);
            let attacked = usize::from(attacker > 0);
            let check = usize::from(checking.contains(to)) * check_with_room;
            let detail = match (candidate.promotion(), candidate.castling()) {
                (None, None) => {
                    Families::<V>::CHECK.feature([rank, check, attacked, menacing.contains(to).into()])
                }
                (Some(kind), _) => {
                    Families::<V>::PROMOTION.feature([Families::<V>::RANK_OF[kind as usize], attacked])
                }
                (_, Some(castling)) => Families::<V>::CASTLING.feature([castling]),
            };
            *slot = [
                origin,
                escape,
                Families::<V>::DESTINATION.feature([rank, to.seen_by(mover).index()]),
                Families::<V>::EXCHANGE.feature([rank, victim, attacker, defenders]),
                Families::<V>::AIM.feature([rank, offset]),
                detail,
            ];
        }
    }
}

/// A byte of [`Control::contest`]: the enemy's lowest-ranked attacker, and the number of the mover's own.
#[inline(always)]
fn unpack(contest: u8) -> (usize, usize) {
    (usize::from(contest >> 2), usize::from(contest & 3))
}

/// Each hex's column and line, laid out for vector instructions.
static COORDINATES: [[u8; 256]; 2] = {
    let mut coordinates = [[0; 256]; 2];
    let mut place = 0;
    while place < COLUMNS * LINES {
        let column = place / LINES;
        let line = place % LINES;
        if let Some(cell) = Cell::at(column as i8, line as i8) {
            coordinates[0][cell.index()] = column as u8;
            coordinates[1][cell.index()] = line as u8;
        }
        place += 1;
    }
    coordinates
};

#[inline(always)]
fn offsets_from(king: Cell) -> [u8; 256] {
    let mut offsets = [0; 256];
    let [columns, lines] = &COORDINATES;
    for index in 0..192 {
        offsets[index] = columns[index].abs_diff(king.column() as u8) * COLUMNS as u8
            + lines[index].abs_diff(king.line() as u8) / 2;
    }
    offsets
}

/// For each hex, the rank of an enemy on it plus one, or 0.
#[inline(always)]
fn victims<V: Variant>(position: &Position<V>) -> [u8; 256] {
    let mut victims = [0; 256];
    for cell in position.army(!position.side_to_move()) {
        victims[cell.index()] = 1 + rank_at(position, cell) as u8;
    }
    victims
}

/// For each rank of the side to move, the hexes from which it would attack a higher rank other than the king.
#[inline(always)]
fn menacing_hexes<V: Variant>(position: &Position<V>) -> [CellSet; 10] {
    let enemy = !position.side_to_move();
    let mut hexes = [CellSet::EMPTY; 10];
    let mut higher = CellSet::EMPTY;
    for (rank, &kind) in V::KINDS.iter().enumerate().rev().skip(1) {
        if !position.pieces(!enemy, kind).is_empty() {
            for cell in higher {
                hexes[rank] |= position.attacks(Piece { side: enemy, kind }, cell);
            }
        }
        higher |= position.pieces(enemy, kind);
    }
    hexes
}
