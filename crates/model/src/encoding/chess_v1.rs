//! Orthodox chess, version 1: where the pieces stand, what they attack, and how safe the kings are.
//!
//! An *owner* is 0 for the side to move and 1 for the other. No feature holds a piece's value.

use multiversion::multiversion;
use vibria_rules::chess::{Kind, Move, squares};
use vibria_rules::{BySide, Chess, Game, Side};

use super::{Encode, Family, InputShape};

const KINDS: usize = 6;
/// A kind plus one, or 0 for no piece.
const MAYBE_KIND: usize = KINDS + 1;
/// A king has up to 8 neighbours.
const NEIGHBOURS: usize = 9;

/// The fifty-move clock, in tens of plies.
const CLOCK: Family<1> = Family::first([11]);
/// Owner, and its rights to castle short and long.
const RIGHTS: Family<3> = CLOCK.then([2, 2, 2]);
/// Owner, kind and square.
const PLACEMENT: Family<3> = RIGHTS.then([2, KINDS, 64]);
/// Owner, kind, least attacker, whether there are several, and defenders.
const SAFETY: Family<5> = PLACEMENT.then([2, KINDS, MAYBE_KIND, 2, 3]);
/// Owner, kind, and the squares attacked that hold no friend, in twos.
const MOBILITY: Family<3> = SAFETY.then([2, KINDS, 14]);
/// Owner, kind, and files and ranks from the enemy king.
const APPROACH: Family<3> = MOBILITY.then([2, KINDS, 64]);
/// A pawn's owner, its rank from its own side, and whether an enemy pawn is ahead on or beside its file.
const PAWN: Family<3> = APPROACH.then([2, 8, 2]);
/// Owner, and its king's free and attacked neighbours.
const SHELTER: Family<3> = PAWN.then([2, NEIGHBOURS, NEIGHBOURS]);

/// Kind and square.
const ORIGIN: Family<2> = Family::first([KINDS, 64]);
const DESTINATION: Family<2> = ORIGIN.then([KINDS, 64]);
/// Kind, and the origin's least attacker and defenders.
const ESCAPE: Family<3> = DESTINATION.then([KINDS, MAYBE_KIND, 3]);
/// Kind, victim, and the destination's least attacker and other defenders.
const EXCHANGE: Family<4> = ESCAPE.then([KINDS, MAYBE_KIND, MAYBE_KIND, 3]);
/// Kind, and the destination's files and ranks from the enemy king.
const AIM: Family<2> = EXCHANGE.then([KINDS, 64]);
/// Kind, 0 or for a check one more than the king's free neighbours, and whether the destination is attacked.
const CHECK: Family<3> = AIM.then([KINDS, NEIGHBOURS + 1, 2]);
/// These two take the place of `CHECK`. The new kind, and whether the destination is attacked.
const PROMOTION: Family<2> = CHECK.then([KINDS, 2]);
const CASTLING: Family<1> = PROMOTION.then([1]);

impl Encode for Chess {
    const ENCODING_VERSION: u32 = 1;
    const INPUT: InputShape = InputShape::new(SHELTER.end(), CASTLING.end(), 6);

    fn encode(&self, moves: &[Move], position_features: &mut Vec<u16>, move_features: &mut Vec<u16>) {
        let control = encode_position(self, position_features);
        encode_moves(self, &control, moves, move_features);
    }
}

/// What one side attacks.
#[derive(Default)]
struct Control {
    once: u64,
    twice: u64,
    thrice: u64,
    /// By each kind and the lesser ones.
    up_to_kind: [u64; KINDS],
}

impl Control {
    #[inline(always)]
    fn attackers(&self, square: u8) -> usize {
        [self.once, self.twice, self.thrice].iter().map(|set| (set >> square & 1) as usize).sum()
    }

    #[inline(always)]
    fn min_attacker(&self, square: u8) -> usize {
        (MAYBE_KIND - self.up_to_kind.iter().map(|set| (set >> square & 1) as usize).sum::<usize>())
            % MAYBE_KIND
    }
}

#[inline(always)]
fn seen_by(square: u8, side: Side) -> usize {
    usize::from(square ^ BySide([0, 56])[side])
}

#[inline(always)]
fn offset(square: u8, king: u8) -> usize {
    usize::from((square / 8).abs_diff(king / 8) * 8 + (square % 8).abs_diff(king % 8))
}

#[inline(always)]
fn neighbours(position: &Chess, side: Side) -> u64 {
    position.attacks(side, Kind::King, position.king(side))
}

#[inline(always)]
fn free_neighbours(position: &Chess, control: &BySide<Control>, side: Side) -> usize {
    (neighbours(position, side) & !position.army(side) & !control[!side].once).count_ones() as usize
}

#[multiversion(targets("x86_64+avx2+popcnt+lzcnt+bmi1+bmi2"))]
fn encode_position(position: &Chess, features: &mut Vec<u16>) -> BySide<Control> {
    let mover = position.side_to_move();
    features.push(CLOCK.feature([(position.halfmove_clock() / 10).min(10)]));
    let control = BySide([
        encode_reach(position, Side::White, features),
        encode_reach(position, Side::Black, features),
    ]);
    for (owner, side) in [mover, !mover].into_iter().enumerate() {
        let own = &control[side];
        let enemy = &control[!side];
        for kind in Kind::ALL {
            for square in squares(position.pieces(side, kind)) {
                let several = enemy.attackers(square) / 2;
                let defenders = own.attackers(square).min(2);
                features.extend([
                    PLACEMENT.feature([owner, kind as usize, seen_by(square, mover)]),
                    SAFETY.feature([owner, kind as usize, enemy.min_attacker(square), several, defenders]),
                ]);
            }
        }
        let [short, long] = position.castling_rights(side).map(usize::from);
        let pressed = (neighbours(position, side) & enemy.once).count_ones() as usize;
        features.push(RIGHTS.feature([owner, short, long]));
        features.push(SHELTER.feature([owner, free_neighbours(position, &control, side), pressed]));
    }
    control
}

#[inline(always)]
fn encode_reach(position: &Chess, side: Side, features: &mut Vec<u16>) -> Control {
    let owner = usize::from(side != position.side_to_move());
    let mut control = Control::default();
    for kind in Kind::ALL {
        for square in squares(position.pieces(side, kind)) {
            let attacks = position.attacks(side, kind, square);
            control.thrice |= control.twice & attacks;
            control.twice |= control.once & attacks;
            control.once |= attacks;
            if kind == Kind::Pawn {
                features.push(PAWN.feature([
                    owner,
                    seen_by(square, side) / 8,
                    usize::from(is_opposed(position, side, square)),
                ]));
            } else {
                features.extend([
                    MOBILITY.feature([
                        owner,
                        kind as usize,
                        (attacks & !position.army(side)).count_ones() as usize / 2,
                    ]),
                    APPROACH.feature([owner, kind as usize, offset(square, position.king(!side))]),
                ]);
            }
        }
        control.up_to_kind[kind as usize] = control.once;
    }
    control
}

#[inline(always)]
fn is_opposed(position: &Chess, side: Side, pawn: u8) -> bool {
    let enemies = position.pieces(!side, Kind::Pawn);
    let three_files = (7u64 << (pawn % 8) >> 1 & 0xff) * 0x0101_0101_0101_0101;
    BySide([enemies, enemies.swap_bytes()])[side] & three_files << 8 << (seen_by(pawn, side) & 56) != 0
}

#[multiversion(targets("x86_64+avx2+popcnt+lzcnt+bmi1+bmi2"))]
fn encode_moves(position: &Chess, control: &BySide<Control>, moves: &[Move], features: &mut Vec<u16>) {
    let mover = position.side_to_move();
    let own = &control[mover];
    let enemy = &control[!mover];
    let enemy_king = position.king(!mover);
    let check_with_room = 1 + free_neighbours(position, control, !mover);
    for same_piece in moves.chunk_by(|a, b| a.origin == b.origin) {
        let from = same_piece[0].origin;
        let Some(piece) = position.kind_at(from) else { continue };
        let covered = position.attacks(mover, piece, from);
        let checking = position.attacks(!mover, piece, enemy_king);
        let kind = piece as usize;
        let escape = ESCAPE.feature([kind, enemy.min_attacker(from), own.attackers(from).min(2)]);
        for &candidate in same_piece {
            let to = candidate.destination;
            let victim = position.victim(candidate).map_or(0, |victim| 1 + victim as usize);
            let defenders = (own.attackers(to) - (covered >> to & 1) as usize).min(2);
            let attacked = (enemy.once >> to & 1) as usize;
            let detail = match candidate.promotion {
                Some(promoted) => PROMOTION.feature([promoted as usize, attacked]),
                None if position.is_castling(candidate) => CASTLING.feature([0]),
                None => CHECK.feature([kind, (checking >> to & 1) as usize * check_with_room, attacked]),
            };
            features.extend([
                ORIGIN.feature([kind, seen_by(from, mover)]),
                escape,
                DESTINATION.feature([kind, seen_by(to, mover)]),
                EXCHANGE.feature([kind, victim, enemy.min_attacker(to), defenders]),
                AIM.feature([kind, offset(to, enemy_king)]),
                detail,
            ]);
        }
    }
}
