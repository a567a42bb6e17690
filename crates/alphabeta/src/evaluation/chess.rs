//! Orthodox chess: material, mobility, pawn structure, and a king that hides early and comes out late.

use vibria_rules::chess::{Kind, Move, squares};
use vibria_rules::{BySide, Chess, Game, Side};

use crate::Heuristics;

const TEMPO: i32 = 10;
const WORTH: [i32; 6] = [100, 320, 330, 500, 950, 0];
/// For each safe square that a piece attacks, and for each step nearer the centre.
const MOBILITY_AND_CENTRE: [(i32, i32); 6] = [(0, 3), (4, 7), (4, 3), (2, 0), (1, 1), (0, 0)];
const BISHOP_PAIR: i32 = 35;
const DOUBLED_OR_ISOLATED: i32 = 12;
const ROOK_ON_OPEN_FILE: i32 = 18;
const SHIELDING_PAWN: i32 = 14;
/// For a passed pawn, by its rank from its own side. Other pawns get an eighth.
const PASSED_PAWN: [i32; 8] = [0, 8, 12, 24, 44, 76, 120, 0];
/// By the attacks on the squares around the enemy king.
const KING_PRESSURE: [i32; 8] = [0, 4, 14, 32, 58, 92, 134, 184];
/// A side's officers at the start. The fewer the enemy has, the safer the king is in the open.
const FULL_ARMY: i32 = 3250;
const FILE_A: u64 = 0x0101_0101_0101_0101;

impl Heuristics for Chess {
    fn evaluate(&self) -> i32 {
        let mover = self.side_to_move();
        let officers = BySide(Side::BOTH.map(|side| {
            OFFICERS.iter().map(|&kind| WORTH[kind as usize] * count(self.pieces(side, kind))).sum::<i32>()
        }));
        let total = |side: Side| {
            officers[side] + pawns(self, side) + activity(self, side) + king(self, side, officers)
        };
        // A lead that is not being converted fades as the fifty-move draw nears.
        let patience = 256 - self.halfmove_clock().min(100) as i32;
        (total(mover) - total(!mover)) * patience / 256 + TEMPO
    }

    fn is_threatened(&self) -> bool {
        self.in_check()
    }

    fn add_captures(&self, moves: &mut Vec<Move>) {
        self.add_forcing_moves(moves);
    }

    fn gain(&self, legal_move: Move) -> i32 {
        self.victim(legal_move).map_or(0, worth)
            + legal_move.promotion.map_or(0, |kind| worth(kind) - worth(Kind::Pawn))
    }

    fn risk(&self, legal_move: Move) -> i32 {
        let defended = self.is_attacked(legal_move.destination, !self.side_to_move());
        legal_move.promotion.or(self.kind_at(legal_move.origin)).filter(|_| defended).map_or(0, worth)
    }
}

const OFFICERS: [Kind; 4] = [Kind::Knight, Kind::Bishop, Kind::Rook, Kind::Queen];

fn worth(kind: Kind) -> i32 {
    WORTH[kind as usize]
}

fn count(set: u64) -> i32 {
    set.count_ones() as i32
}

/// From 0 in a corner to 6 in the middle.
fn centrality(square: u8) -> i32 {
    [square % 8, square / 8].map(|place| i32::from(place.min(7 - place))).iter().sum()
}

fn sideways(set: u64) -> u64 {
    set << 1 & !FILE_A | (set & !FILE_A) >> 1
}

/// The set as `side` sees it, playing up the board.
fn upright(set: u64, side: Side) -> u64 {
    if side == Side::White { set } else { set.swap_bytes() }
}

fn pawns(position: &Chess, side: Side) -> i32 {
    let [own, theirs] = [side, !side].map(|owner| upright(position.pieces(owner, Kind::Pawn), side));
    let judge = |square: u8| {
        let (file, ahead) = (FILE_A << (square % 8), FILE_A << 8 << square);
        let advance = PASSED_PAWN[usize::from(square / 8)]
            / if theirs & (ahead | sideways(ahead)) == 0 { 1 } else { 8 };
        let weaknesses = i32::from(own & ahead != 0) + i32::from(own & sideways(file) == 0);
        worth(Kind::Pawn) + advance + MOBILITY_AND_CENTRE[0].1 * centrality(square)
            - DOUBLED_OR_ISOLATED * weaknesses
    };
    squares(own).map(judge).sum()
}

fn activity(position: &Chess, side: Side) -> i32 {
    let by_enemy_pawns = upright(sideways(upright(position.pieces(!side, Kind::Pawn), side)) >> 8, side);
    let (safe, zone) =
        (!(position.army(side) | by_enemy_pawns), position.attacks(!side, Kind::King, position.king(!side)));
    let (mut points, mut pressure) =
        (BISHOP_PAIR * i32::from(count(position.pieces(side, Kind::Bishop)) > 1), 0);
    for kind in OFFICERS {
        let (per_square, per_step) = MOBILITY_AND_CENTRE[kind as usize];
        for square in squares(position.pieces(side, kind)) {
            let attacks = position.attacks(side, kind, square);
            let has_open_file =
                kind == Kind::Rook && position.pieces(side, Kind::Pawn) & FILE_A << (square % 8) == 0;
            points += per_square * count(attacks & safe)
                + per_step * centrality(square)
                + ROOK_ON_OPEN_FILE * i32::from(has_open_file);
            pressure += count(attacks & zone) as usize;
        }
    }
    points + KING_PRESSURE[pressure.min(KING_PRESSURE.len() - 1)]
}

fn king(position: &Chess, side: Side, officers: BySide<i32>) -> i32 {
    let (own, theirs) = (position.king(side), position.king(!side));
    let shield = count(position.attacks(side, Kind::King, own) & position.pieces(side, Kind::Pawn));
    let (hiding, roaming) = (SHIELDING_PAWN * shield - 12 * centrality(own), 8 * centrality(own));
    let danger = officers[!side].min(FULL_ARMY);
    let is_hunting = officers[!side] <= worth(Kind::Bishop) && officers[side] > officers[!side];
    let distance = i32::from((own % 8).abs_diff(theirs % 8) + (own / 8).abs_diff(theirs / 8));
    let chase = if is_hunting { 6 * (14 - distance) + 8 * (6 - centrality(theirs)) } else { 0 };
    (hiding * danger + roaming * (FULL_ARMY - danger)) / FULL_ARMY + chase
}
