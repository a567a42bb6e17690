//! Legal move generation. Checks and pins narrow each piece's targets; only rare moves are made and tested.

use std::ops::ControlFlow::{self, Break, Continue};

use super::geometry::{between, jumps, orthogonal_steps, ray_through, repeated};
use super::{Cell, CellSet, Kind, Move, Piece, Position, Variant};
use crate::Game;

/// Receives legal moves, a piece's plain ones all at once. `Break` ends the generation.
pub(super) trait Sink {
    fn one(&mut self, legal_move: Move) -> ControlFlow<()>;

    #[inline(always)]
    fn plain(&mut self, from: Cell, targets: CellSet) -> ControlFlow<()> {
        targets.into_iter().try_for_each(|to| self.one(Move::new(from, to, None)))
    }
}

impl Sink for Vec<Move> {
    #[inline(always)]
    fn one(&mut self, legal_move: Move) -> ControlFlow<()> {
        self.push(legal_move);
        Continue(())
    }
}

struct Counter(usize);

impl Sink for Counter {
    #[inline(always)]
    fn one(&mut self, _: Move) -> ControlFlow<()> {
        self.0 += 1;
        Continue(())
    }

    #[inline(always)]
    fn plain(&mut self, _: Cell, targets: CellSet) -> ControlFlow<()> {
        self.0 += targets.len();
        Continue(())
    }
}

pub(super) struct StopAtFirst;

impl Sink for StopAtFirst {
    #[inline(always)]
    fn one(&mut self, _: Move) -> ControlFlow<()> {
        Break(())
    }
}

/// Where pieces other than the king may go without leaving it attacked.
pub(super) struct Targets {
    king: Cell,
    pinned: CellSet,
    allowed: CellSet,
}

impl Targets {
    #[inline(always)]
    pub fn of(&self, from: Cell) -> CellSet {
        if self.pinned.contains(from) { self.allowed & ray_through(self.king, from) } else { self.allowed }
    }
}

impl<V: Variant> Position<V> {
    /// Appends the legal captures and promotions, and any castling.
    pub fn add_forcing_moves(&self, moves: &mut Vec<Move>) {
        let _ = self.generate(self.army(!self.mover), moves);
    }

    #[inline]
    pub(super) fn add_all_moves(&self, moves: &mut Vec<Move>) {
        let _ = self.generate(V::RULES.board, moves);
    }

    #[inline]
    pub(super) fn count_moves(&self) -> usize {
        let mut counter = Counter(0);
        let _ = self.generate(V::RULES.board, &mut counter);
        counter.0
    }

    #[inline]
    pub(super) fn has_legal_move(&self) -> bool {
        self.generate(V::RULES.board, &mut StopAtFirst).is_break()
    }

    /// Whether a move that the piece can make leaves its king safe.
    pub(super) fn is_safe(&self, candidate: Move) -> bool {
        let after = self.after(candidate);
        !after.is_attacked(after.king(self.mover), !self.mover)
    }

    /// Gives `sink` the plain moves that end in `wanted`, and every other kind of move.
    fn generate(&self, wanted: CellSet, sink: &mut impl Sink) -> ControlFlow<()> {
        let king = self.king(self.mover);
        let threats = self.king_threats();
        let in_check = !threats.checkers.is_empty();
        if !in_check && self.must_promote_in_place() {
            return self.promotions_in_place(sink);
        }
        let answers = match threats.checkers.first() {
            None => V::RULES.board,
            Some(checker) if threats.checkers == CellSet::single(checker) => {
                between(king, checker).with(checker)
            }
            Some(_) => CellSet::EMPTY,
        };
        let targets = Targets { king, pinned: threats.pinned, allowed: answers & !self.army(self.mover) };
        self.pawn_moves(&targets, wanted, sink)?;
        self.exposed.map_or(Continue(()), |exposed| self.special_captures(exposed, sink))?;
        self.officer_moves(&targets, wanted, sink)?;
        self.king_moves(in_check, wanted, sink)?;
        if in_check { Continue(()) } else { self.castlings(&targets, sink) }
    }

    #[inline(always)]
    fn officer_moves(&self, targets: &Targets, wanted: CellSet, sink: &mut impl Sink) -> ControlFlow<()> {
        let side = self.mover;
        for &kind in V::KINDS.iter().filter(|&&kind| kind != Kind::Pawn && kind != Kind::King) {
            for from in self.pieces(side, kind) {
                let attacks = self.attacks(Piece { side, kind }, from);
                let reach = match kind {
                    Kind::Knight if V::RULES.knights_ride => {
                        attacks | self.doubled(from, jumps(from), wanted)
                    }
                    Kind::Almogaver => {
                        attacks & self.army(!side) | self.doubled(from, orthogonal_steps(from), wanted)
                    }
                    // Such a step onto a crossed hex always captures, so it is one of the special moves.
                    Kind::Elephant => attacks & !(self.en_passant_steps(kind, from, side) & self.crossed()),
                    _ => attacks,
                };
                sink.plain(from, reach & targets.of(from) & wanted)?;
            }
        }
        Continue(())
    }

    /// Where one of `steps` leads if it is made twice, both times onto an empty hex.
    #[inline(always)]
    fn doubled(&self, from: Cell, steps: CellSet, wanted: CellSet) -> CellSet {
        let empty = !self.occupied();
        if (wanted & empty).is_empty() {
            return CellSet::EMPTY;
        }
        let landings = (steps & empty).into_iter().filter_map(|via| repeated(from, via));
        landings.fold(CellSet::EMPTY, CellSet::with) & empty
    }

    #[inline(always)]
    fn king_moves(&self, in_check: bool, wanted: CellSet, sink: &mut impl Sink) -> ControlFlow<()> {
        let side = self.mover;
        let king = self.king(self.mover);
        let leaps = if in_check { CellSet::EMPTY } else { self.leaps(side) };
        // The king cannot hide behind the hex it is leaving.
        let blockers = self.occupied() ^ CellSet::single(king);
        for to in (self.king_zone(side) | leaps) & wanted & !self.army(side) {
            if !self.is_attacked_through(to, !side, blockers) {
                sink.one(Move::new(king, to, None))?;
            }
        }
        Continue(())
    }
}
