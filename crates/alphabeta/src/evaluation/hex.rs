//! Hexagonal chess: material, mobility, pawns near promotion, pressure on the king, and the final chase.

use vibria_rules::hex::{Cell, CellSet, Kind, Move, Piece, Position, Variant};
use vibria_rules::{BySide, Game, Side};

use crate::Heuristics;

const TEMPO: i32 = 10;
const ALL_THREE_BISHOPS: i32 = 100;
const HARASSED_BY_PAWN: i32 = 40;
/// For a pawn, by the forward steps left until it promotes.
const PAWN_ADVANCE: [i32; 9] = [260, 220, 150, 100, 64, 40, 24, 12, 5];
/// By the attacks on the hexes around the enemy king.
const KING_PRESSURE: [i32; 12] = [0, 4, 12, 26, 46, 72, 104, 142, 186, 236, 290, 350];
const LIMIT: i32 = 25_000;

/// The values given by the author of C'escacs. On the smaller boards the long-range pieces gain less.
fn worth<V: Variant>(kind: Kind) -> i32 {
    match kind {
        Kind::Pawn => 100,
        Kind::Elephant | Kind::Almogaver => 200,
        Kind::Bishop if V::RADIUS == 3 => 200,
        Kind::Bishop => 300,
        Kind::Knight if V::RADIUS == 3 => 280,
        Kind::Knight => 400,
        Kind::Pegasus => 800,
        Kind::Rook => 125 * (V::RADIUS as i32 + 1),
        Kind::Wyvern => 1500,
        Kind::Queen => 200 * (V::RADIUS as i32 + 1),
        _ => 0,
    }
}

/// For each safe hex that a piece attacks, and for each step nearer the centre.
fn mobility_and_centre(kind: Kind) -> (i32, i32) {
    match kind {
        Kind::Elephant | Kind::Almogaver => (3, 5),
        Kind::Knight => (4, 6),
        Kind::Bishop | Kind::Pegasus => (4, 1),
        Kind::Rook => (3, 0),
        _ => (2, 0),
    }
}

impl<V: Variant> Heuristics for Position<V> {
    fn evaluate(&self) -> i32 {
        let mover = self.side_to_move();
        let pawns = BySide(Side::BOTH.map(|side| Pawns::of(self, side)));
        let officers = BySide(Side::BOTH.map(|side| Officers::of(self, side, pawns[!side].attacks)));
        let total = |side: Side| {
            let (own, theirs) = (officers[side].material, officers[!side].material);
            // A king with little beside its pawns is chased to the edge.
            let chase =
                if theirs <= 2 * worth::<V>(Kind::Knight) && own > theirs { chase(self, side) } else { 0 };
            pawns[side].points + own + officers[side].activity + chase
        };
        // A lead that is not being converted fades as the fifty-move draw nears.
        let patience = 256 - self.halfmove_clock().min(100) as i32;
        ((total(mover) - total(!mover)) * patience / 256 + TEMPO).clamp(-LIMIT, LIMIT)
    }

    fn is_threatened(&self) -> bool {
        self.in_check()
    }

    fn add_captures(&self, moves: &mut Vec<Move>) {
        self.add_forcing_moves(moves);
    }

    fn gain(&self, legal_move: Move) -> i32 {
        let captured = self.captured_cell(legal_move).and_then(|cell| self.kind_at(cell));
        captured.map_or(0, worth::<V>)
            + legal_move.promotion().map_or(0, |kind| worth::<V>(kind) - worth::<V>(Kind::Pawn))
    }

    fn risk(&self, legal_move: Move) -> i32 {
        let defended = self.is_attacked(legal_move.destination(), !self.side_to_move());
        legal_move
            .promotion()
            .or(self.kind_at(legal_move.origin()))
            .filter(|_| defended)
            .map_or(0, worth::<V>)
    }
}

struct Pawns {
    points: i32,
    attacks: CellSet,
}

impl Pawns {
    fn of<V: Variant>(position: &Position<V>, side: Side) -> Self {
        let mut pawns = Self { points: 0, attacks: CellSet::EMPTY };
        for cell in position.pieces(side, Kind::Pawn) {
            let steps_left = Position::<V>::steps_to_far_edge(cell, side);
            pawns.points +=
                worth::<V>(Kind::Pawn) + PAWN_ADVANCE.get(steps_left).unwrap_or(&0) + centrality::<V>(cell);
            pawns.attacks |= position.attacks(Piece { side, kind: Kind::Pawn }, cell);
        }
        pawns
    }
}

/// A side's pieces other than pawns and king.
struct Officers {
    material: i32,
    activity: i32,
}

impl Officers {
    fn of<V: Variant>(position: &Position<V>, side: Side, enemy_pawn_attacks: CellSet) -> Self {
        let (safe, zone) = (!(position.army(side) | enemy_pawn_attacks), position.king_zone(!side));
        let (mut material, mut activity, mut pressure) = (0, 0, 0);
        for &kind in V::KINDS.iter().filter(|&&kind| kind != Kind::Pawn && kind != Kind::King) {
            let (pieces, (per_hex, per_step)) = (position.pieces(side, kind), mobility_and_centre(kind));
            for cell in pieces {
                let attacks = position.attacks(Piece { side, kind }, cell);
                material += worth::<V>(kind);
                activity += per_hex * (attacks & safe).len() as i32 + per_step * centrality::<V>(cell);
                activity -= HARASSED_BY_PAWN * i32::from(enemy_pawn_attacks.contains(cell));
                pressure += (attacks & zone).into_iter().count();
            }
        }
        activity += KING_PRESSURE[pressure.min(KING_PRESSURE.len() - 1)];
        activity += if position.pieces(side, Kind::Bishop).len() >= 3 { ALL_THREE_BISHOPS } else { 0 };
        Self { material, activity }
    }
}

fn centrality<V: Variant>(cell: Cell) -> i32 {
    V::RADIUS as i32 - i32::from(cell.distance(Cell::CENTRE))
}

/// Rewards driving the enemy king outwards and following it with one's own.
fn chase<V: Variant>(position: &Position<V>, side: Side) -> i32 {
    let (own, hunted) = (position.king(side), position.king(!side));
    16 * i32::from(hunted.distance(Cell::CENTRE)) + 8 * (14 - i32::from(own.distance(hunted)))
}
