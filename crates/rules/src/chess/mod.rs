//! Orthodox chess. The crate cozy-chess generates the moves, and none of its types shows here.
//!
//! A square is a number, from 0 (`a1`) along the ranks to 63 (`h8`). A set of squares has a bit for each.

mod chessmen;
mod fen;
mod game;
mod san;

use cozy_chess::{BitBoard, Board, Color, Piece, Square};

use crate::{Game, Side};

/// A position of orthodox chess.
#[derive(Clone, Debug)]
pub struct Chess {
    board: Board,
    /// The board's own clock stops at 100, and recorded games go further.
    halfmove_clock: u16,
}

/// How a piece moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Pawn,
    Knight,
    Bishop,
    Rook,
    Queen,
    King,
}

impl Kind {
    /// In the order of their discriminants.
    pub const ALL: [Self; 6] = [Self::Pawn, Self::Knight, Self::Bishop, Self::Rook, Self::Queen, Self::King];

    /// In lower case.
    pub fn name(self) -> &'static str {
        ["pawn", "knight", "bishop", "rook", "queen", "king"][self as usize]
    }

    fn letter(self) -> char {
        b"PNBRQK"[self as usize].into()
    }

    fn of_letter(letter: char) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.letter() == letter.to_ascii_uppercase())
    }
}

/// A move. A castling is its king's move of two squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(4))]
pub struct Move {
    /// Where the piece stands.
    pub origin: u8,
    /// Where it lands.
    pub destination: u8,
    /// What the pawn becomes.
    pub promotion: Option<Kind>,
}

/// The members of a set of squares, lowest first.
#[inline(always)]
pub fn squares(set: u64) -> impl Iterator<Item = u8> {
    BitBoard(set).into_iter().map(|square| square as u8)
}

impl Chess {
    /// The squares that hold a piece of `side`.
    #[inline(always)]
    pub fn army(&self, side: Side) -> u64 {
        self.board.colors(colour(side)).0
    }

    /// The squares that hold a piece of this side and kind.
    #[inline(always)]
    pub fn pieces(&self, side: Side, kind: Kind) -> u64 {
        self.board.colored_pieces(colour(side), Piece::ALL[kind as usize]).0
    }

    /// The kind of the piece on a square.
    #[inline(always)]
    pub fn kind_at(&self, at: u8) -> Option<Kind> {
        self.board.piece_on(square(at)).map(|piece| Kind::ALL[piece as usize])
    }

    /// Where the king of `side` stands.
    #[inline(always)]
    pub fn king(&self, side: Side) -> u8 {
        self.board.king(colour(side)) as u8
    }

    /// The squares on which such a piece could capture if it stood on `from`, pinned or not.
    #[inline(always)]
    pub fn attacks(&self, side: Side, kind: Kind, from: u8) -> u64 {
        Self::attacks_through(side, kind, from, self.board.occupied().0)
    }

    #[inline(always)]
    fn attacks_through(side: Side, kind: Kind, from: u8, occupied: u64) -> u64 {
        use cozy_chess::{
            get_bishop_moves, get_king_moves, get_knight_moves, get_pawn_attacks, get_rook_moves,
        };
        let from = square(from);
        let occupied = BitBoard(occupied);
        let set = match kind {
            Kind::Pawn => get_pawn_attacks(from, colour(side)),
            Kind::Knight => get_knight_moves(from),
            Kind::Bishop => get_bishop_moves(from, occupied),
            Kind::Rook => get_rook_moves(from, occupied),
            Kind::Queen => get_bishop_moves(from, occupied) | get_rook_moves(from, occupied),
            Kind::King => get_king_moves(from),
        };
        set.0
    }

    /// The pieces of `attacker` that could capture on a square if only those of `occupied` held pieces.
    #[inline(always)]
    pub fn attackers(&self, at: u8, attacker: Side, occupied: u64) -> u64 {
        let of_kind =
            |kind| Self::attacks_through(!attacker, kind, at, occupied) & self.pieces(attacker, kind);
        Kind::ALL.into_iter().fold(0, |found, kind| found | of_kind(kind)) & occupied
    }

    /// The position if the side to move could pass; none if it is in check.
    #[inline]
    pub fn passed(&self) -> Option<Self> {
        Some(Self { board: self.board.null_move()?, ..*self })
    }

    /// Whether the side to move is in check.
    #[inline(always)]
    pub fn in_check(&self) -> bool {
        !self.board.checkers().is_empty()
    }

    /// The plies since the last capture or pawn move.
    #[inline(always)]
    pub fn halfmove_clock(&self) -> usize {
        self.halfmove_clock.into()
    }

    /// Whether `side` has kept the right to castle short, and long.
    #[inline(always)]
    pub fn castling_rights(&self, side: Side) -> [bool; 2] {
        let rights = self.board.castle_rights(colour(side));
        [rights.short.is_some(), rights.long.is_some()]
    }

    /// What a legal move captures, en passant included.
    #[inline]
    pub fn victim(&self, legal_move: Move) -> Option<Kind> {
        let Move { origin, destination, .. } = legal_move;
        let is_pawn_capture =
            origin % 8 != destination % 8 && self.board.pieces(Piece::Pawn).has(square(origin));
        if self.board.occupied().has(square(destination)) {
            self.kind_at(destination)
        } else {
            if is_pawn_capture { Some(Kind::Pawn) } else { None }
        }
    }

    /// Whether a legal move is a castling.
    #[inline(always)]
    pub fn is_castling(&self, legal_move: Move) -> bool {
        legal_move.origin.abs_diff(legal_move.destination) == 2
            && legal_move.origin == self.king(self.side_to_move())
    }

    /// The square on which a pawn can be taken en passant, if such a capture is legal.
    fn en_passant_square(&self) -> Option<u8> {
        let mover = self.side_to_move();
        let target = self.board.en_passant()? as u8 + if mover == Side::White { 40 } else { 16 };
        let is_legal = |from| {
            self.board.is_legal(cozy_chess::Move { from: square(from), to: square(target), promotion: None })
        };
        if squares(self.attacks(!mover, Kind::Pawn, target) & self.pieces(mover, Kind::Pawn)).any(is_legal) {
            Some(target)
        } else {
            None
        }
    }

    fn piece_at(&self, at: u8) -> Option<(Side, Kind)> {
        self.kind_at(at).map(|kind| (Side::BOTH[(self.army(Side::Black) >> at & 1) as usize], kind))
    }
}

/// A double step that cannot be captured leaves no trace in a FEN, and so makes no difference here.
impl PartialEq for Chess {
    fn eq(&self, other: &Self) -> bool {
        let counters = |position: &Self| (position.halfmove_clock, position.move_number());
        // cozy-chess's same_position takes any piece's move to the skipped square for a capture.
        self.key() == other.key() && counters(self) == counters(other)
    }
}

#[inline(always)]
fn colour(side: Side) -> Color {
    Color::ALL[side as usize]
}

#[inline(always)]
fn square(number: u8) -> Square {
    Square::ALL[usize::from(number & 63)]
}
