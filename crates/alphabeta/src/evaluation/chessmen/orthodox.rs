use vibria_rules::chess::{Kind, Move, squares};
use vibria_rules::{Chess, Side};

use super::board::{Board, Set};

const DARK_SQUARES: u64 = 0xaa55_aa55_aa55_aa55;

impl Set for u64 {
    type Cell = u8;

    #[inline(always)]
    fn of(square: u8) -> Self {
        1 << square
    }

    #[inline(always)]
    fn cells(self) -> impl Iterator<Item = u8> {
        squares(self)
    }

    #[inline(always)]
    fn count(self) -> usize {
        self.count_ones() as usize
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self == 0
    }
}

impl Board for Chess {
    type Set = u64;

    const CELLS: u64 = u64::MAX;
    const KING: usize = Kind::King as usize;
    const BISHOP: usize = Kind::Bishop as usize;
    const FILE_STEP: i32 = 2;

    fn kind_name(kind: usize) -> &'static str {
        Kind::ALL[kind].name()
    }

    #[inline(always)]
    fn index(square: u8) -> usize {
        square.into()
    }

    fn coordinates(square: u8) -> (i32, i32) {
        (2 * i32::from(square % 8) - 7, 2 * i32::from(square / 8) - 7)
    }

    #[inline(always)]
    fn distance(a: u8, b: u8) -> usize {
        (a % 8).abs_diff(b % 8).max((a / 8).abs_diff(b / 8)).into()
    }

    #[inline(always)]
    fn ends(game_move: Move) -> (u8, u8) {
        (game_move.origin, game_move.destination)
    }

    #[inline(always)]
    fn promotion_kind(game_move: Move) -> Option<usize> {
        game_move.promotion.map(|kind| kind as usize)
    }

    #[inline(always)]
    fn army_of(&self, side: Side) -> u64 {
        self.army(side)
    }

    #[inline(always)]
    fn men(&self, side: Side, kind: usize) -> u64 {
        self.pieces(side, Kind::ALL[kind])
    }

    #[inline(always)]
    fn king_of(&self, side: Side) -> u8 {
        self.king(side)
    }

    #[inline(always)]
    fn kind_on(&self, square: u8) -> usize {
        self.kind_at(square).map_or(0, |kind| kind as usize)
    }

    #[inline(always)]
    fn reach(&self, side: Side, kind: usize, from: u8) -> u64 {
        self.attacks(side, Kind::ALL[kind], from)
    }

    #[inline(always)]
    fn attackers_of(&self, square: u8, attacker: Side, occupied: u64) -> u64 {
        self.attackers(square, attacker, occupied)
    }

    #[inline(always)]
    fn victim_kind(&self, legal_move: Move) -> Option<usize> {
        self.victim(legal_move).map(|kind| kind as usize)
    }

    #[inline(always)]
    fn king_is_attacked(&self) -> bool {
        self.in_check()
    }

    #[inline(always)]
    fn add_forcing(&self, moves: &mut Vec<Move>) {
        self.add_forcing_moves(moves);
    }

    fn with_turn_passed(&self) -> Option<Self> {
        self.passed()
    }

    /// A bishop and a knight mate only in a corner of the bishop's colour.
    fn cornering(&self, side: Side) -> i32 {
        let (across, along) = Self::coordinates(self.king(side));
        let bishops = self.pieces(!side, Kind::Bishop);
        let outwards = across * across + along * along;
        if self.army(!side).count() == 3 && bishops.count() == 1 && self.pieces(!side, Kind::Knight) != 0 {
            outwards / 4
                + 10 * if bishops.meets(DARK_SQUARES) { across + along } else { across - along }.abs()
        } else {
            outwards
        }
    }
}
