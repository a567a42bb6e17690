use cozy_chess::{BitBoard, Board, BoardBuilder, Piece};

use super::{Chess, Kind, Move, chessmen, fen, san, square};
use crate::chessmen::{Chessmen, Placement};
use crate::{BySide, Diagram, DiagramCell, Ending, Game, History, RecordStyle, Side, Tiling, mix};

impl Game for Chess {
    type Move = Move;

    const NAME: &'static str = "chess";
    const TITLE: &'static str = "Chess";
    const RECORD_STYLE: RecordStyle = RecordStyle::StandardPgn;
    const SIDE_NAMES: BySide<&'static str> = BySide(["White", "Black"]);

    fn start() -> Self {
        Self { board: Board::startpos(), halfmove_clock: 0 }
    }

    #[inline(always)]
    fn side_to_move(&self) -> Side {
        Side::BOTH[self.board.side_to_move() as usize]
    }

    fn add_legal_moves(&self, moves: &mut Vec<Move>) {
        self.add_moves(BitBoard::FULL, moves);
    }

    fn count_legal_moves(&self, _scratch: &mut Vec<Move>) -> usize {
        let mut count = 0;
        self.board.generate_moves(|moves| {
            count += moves.len();
            false
        });
        count
    }

    #[inline]
    fn play(&mut self, legal_move: Move) {
        let Move { origin, mut destination, promotion } = legal_move;
        if self.is_castling(legal_move) {
            destination = if destination > origin { origin + 3 } else { origin - 4 };
        }
        let promotion = promotion.map(|kind| Piece::ALL[kind as usize]);
        self.board.play_unchecked(cozy_chess::Move {
            from: square(origin),
            to: square(destination),
            promotion,
        });
        self.halfmove_clock =
            if self.board.halfmove_clock() == 0 { 0 } else { self.halfmove_clock.saturating_add(1) };
    }

    fn ending(&self) -> Option<Ending> {
        if !self.board.generate_moves(|_| true) {
            Some(if self.in_check() { Ending::loss("checkmate") } else { Ending::draw("stalemate") })
        } else if self.has_dead_material() {
            Some(Ending::draw("dead material"))
        } else {
            if self.halfmove_clock >= 100 { Some(Ending::draw("fifty moves")) } else { None }
        }
    }

    #[inline]
    fn key(&self) -> u64 {
        self.board.hash_without_ep() ^ self.en_passant_square().map_or(0, |target| mix(target.into()))
    }

    #[inline]
    fn move_code(game_move: Move) -> u32 {
        let promotion = game_move.promotion.map_or(0, |kind| kind as u32);
        promotion << 12 | u32::from(game_move.origin) << 6 | u32::from(game_move.destination)
    }

    fn move_text(game_move: Move) -> String {
        let mut text = format!("{}{}", square(game_move.origin), square(game_move.destination));
        text.extend(game_move.promotion.map(|kind| kind.letter().to_ascii_lowercase()));
        text
    }

    fn diagram(&self) -> Diagram {
        let describe = |at: u8| {
            let piece = self.piece_at(at).map(|(side, kind)| (side, kind.letter()));
            DiagramCell::square((at % 8).into(), (at / 8).into(), square(at).to_string(), piece)
        };
        let legend = Kind::ALL.iter().rev().map(|kind| (kind.letter(), kind.name())).collect();
        Diagram {
            legend,
            has_armies: true,
            ..Diagram::new(Tiling::Squares, (0..64).map(describe).collect(), "abcdefgh")
        }
    }

    #[inline]
    fn reversible_plies(&self) -> usize {
        self.halfmove_clock()
    }

    fn has_mating_material(&self, side: Side) -> bool {
        let escort = self.army(side) & !self.pieces(side, Kind::King);
        let theirs = |kinds: &[Kind]| kinds.iter().any(|&kind| self.pieces(!side, kind) != 0);
        // A minor piece mates only a king whose own men block its way.
        if escort == self.pieces(side, Kind::Knight) && escort.count_ones() == 1 {
            return theirs(&[Kind::Pawn, Kind::Knight, Kind::Bishop, Kind::Rook]);
        }
        if escort == self.pieces(side, Kind::Bishop) && is_on_one_colour(self.board.pieces(Piece::Bishop)) {
            return escort != 0 && theirs(&[Kind::Pawn, Kind::Knight]);
        }
        escort != 0
    }

    fn symmetry_count(&self) -> usize {
        if Side::BOTH.map(|side| self.castling_rights(side)) == [[false; 2]; 2] { 2 } else { 1 }
    }

    fn transformed(&self, symmetry: usize) -> Self {
        if symmetry == 0 {
            return self.clone();
        }
        let mut image = BoardBuilder::from_board(&self.board);
        for rank in image.board.chunks_mut(8) {
            rank.reverse();
        }
        image.en_passant = image.en_passant.map(|target| target.flip_file());
        Self { board: image.build().expect("a legal position has a legal mirror image"), ..*self }
    }

    #[inline]
    fn transformed_move(game_move: Move, symmetry: usize) -> Move {
        let flip = 7 * symmetry as u8;
        Move { origin: game_move.origin ^ flip, destination: game_move.destination ^ flip, ..game_move }
    }

    fn read_position(text: &str) -> Result<History<Self>, String> {
        fen::read(text).map(History::new)
    }

    fn write_position(history: &History<Self>) -> String {
        fen::write(history.position())
    }

    fn move_number(&self) -> usize {
        self.board.fullmove_number().into()
    }

    fn recorded_text(&self, legal_move: Move) -> String {
        san::write(self, legal_move)
    }

    fn moves_recorded_as(&self, text: &str) -> Vec<Move> {
        san::read(self, text)
    }

    fn chessmen() -> Option<Chessmen> {
        Some(chessmen::describe())
    }

    #[inline]
    fn placement(&self) -> Option<Placement> {
        chessmen::placement(self)
    }

    fn with_placement(placement: &Placement) -> Option<Self> {
        chessmen::position(placement)
    }
}

impl Chess {
    /// Appends the legal captures and promotions, and perhaps some other moves.
    pub fn add_forcing_moves(&self, moves: &mut Vec<Move>) {
        const LAST_RANKS: u64 = 0xff00_0000_0000_00ff;
        let en_passant = self.en_passant_square().map_or(0, |target| 1 << target);
        self.add_moves(BitBoard(self.army(!self.side_to_move()) | LAST_RANKS | en_passant), moves);
    }

    #[inline(always)]
    fn add_moves(&self, wanted: BitBoard, moves: &mut Vec<Move>) {
        let own = self.board.colors(self.board.side_to_move());
        self.board.generate_moves(|mut of_piece| {
            of_piece.to &= wanted;
            moves.extend(of_piece.into_iter().map(|found| {
                let origin = found.from as u8;
                let target = found.to as u8;
                // cozy-chess has the king take its own rook.
                let castled = if target > origin { origin + 2 } else { origin.wrapping_sub(2) };
                let destination = if own.has(found.to) { castled } else { target };
                Move {
                    origin,
                    destination,
                    promotion: found.promotion.map(|piece| Kind::ALL[piece as usize]),
                }
            }));
            false
        });
    }

    /// One knight at most, or else only bishops on squares of one colour.
    fn has_dead_material(&self) -> bool {
        let escorts = self.board.occupied() ^ self.board.pieces(Piece::King);
        escorts == self.board.pieces(Piece::Bishop) && is_on_one_colour(escorts)
            || escorts == self.board.pieces(Piece::Knight) && escorts.len() == 1
    }
}

fn is_on_one_colour(squares: BitBoard) -> bool {
    squares.is_subset(BitBoard::DARK_SQUARES) || squares.is_subset(BitBoard::LIGHT_SQUARES)
}
