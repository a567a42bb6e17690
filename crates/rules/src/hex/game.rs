use super::variant::{Family, cell_name, letter};
use super::{Kind, Move, Position, Variant, algebraic, ctl, fen, pdtl};
use crate::chessmen::{Chessmen, Placement};
use crate::{BySide, Diagram, DiagramCell, Ending, Game, History, RecordStyle, Side, Tiling};

impl<V: Variant> Game for Position<V> {
    type Move = Move;

    const NAME: &'static str = V::RULES.name;
    const TITLE: &'static str = V::RULES.title;
    const RECORD_STYLE: RecordStyle = match V::RULES.family {
        Family::Cescacs => RecordStyle::Ctl,
        Family::Orthodox => RecordStyle::Pgn,
    };
    const SIDE_NAMES: BySide<&'static str> = BySide(["White", "Black"]);

    fn start() -> Self {
        Self::read(V::RULES.start).expect("a variant's initial position is legal")
    }

    #[inline(always)]
    fn side_to_move(&self) -> Side {
        self.mover
    }

    #[inline]
    fn add_legal_moves(&self, moves: &mut Vec<Move>) {
        self.add_all_moves(moves);
    }

    #[inline]
    fn count_legal_moves(&self, _scratch: &mut Vec<Move>) -> usize {
        self.count_moves()
    }

    #[inline]
    fn play(&mut self, legal_move: Move) {
        self.make(legal_move);
    }

    fn ending(&self) -> Option<Ending> {
        if !self.has_legal_move() {
            let stalemate = Ending { cause: "stalemate", value: V::RULES.stalemate };
            Some(if self.in_check() { Ending::loss("checkmate") } else { stalemate })
        } else if self.cannot_win(Side::White) && self.cannot_win(Side::Black) {
            Some(Ending::draw("dead material"))
        } else {
            if self.halfmove_clock >= 100 { Some(Ending::draw("fifty moves")) } else { None }
        }
    }

    #[inline]
    fn key(&self) -> u64 {
        self.hash()
    }

    #[inline]
    fn move_code(game_move: Move) -> u32 {
        game_move.code::<V>()
    }

    fn move_text(game_move: Move) -> String {
        game_move.text::<V>()
    }

    fn diagram(&self) -> Diagram {
        let board = V::RULES.board.into_iter();
        let margin = V::RULES.board.first().map_or(0, |cell| cell.column());
        let cells = board.map(|cell| DiagramCell {
            column: (cell.column() - margin) as usize,
            row: (cell.line() - 2 * margin) as usize,
            name: cell_name::<V>(cell),
            shade: [0, 2, 1][cell.colour()],
            piece: self.piece_at(cell).map(|piece| (piece.side, letter::<V>(piece.kind))),
        });
        let legend = V::KINDS.iter().rev().map(|&kind| (letter::<V>(kind), kind.name())).collect();
        Diagram {
            legend,
            has_armies: true,
            ..Diagram::new(Tiling::Hexes, cells.collect(), &V::RULES.columns.to_lowercase())
        }
    }

    #[inline]
    fn reversible_plies(&self) -> usize {
        self.halfmove_clock()
    }

    fn has_mating_material(&self, side: Side) -> bool {
        self.army(side).len() > 1
    }

    fn symmetry_count(&self) -> usize {
        if self.may_leap(Side::White) || self.may_leap(Side::Black) { 1 } else { 2 }
    }

    fn transformed(&self, symmetry: usize) -> Self {
        if symmetry == 0 { *self } else { self.mirrored() }
    }

    #[inline]
    fn transformed_move(game_move: Move, symmetry: usize) -> Move {
        if symmetry == 0 { game_move } else { game_move.mirrored() }
    }

    fn read_position(text: &str) -> Result<History<Self>, String> {
        Self::read(text).map(History::new)
    }

    fn write_position(history: &History<Self>) -> String {
        match V::RULES.family {
            Family::Cescacs => pdtl::write(history.position()),
            Family::Orthodox => fen::write(history.position()),
        }
    }

    fn move_number(&self) -> usize {
        self.move_number.into()
    }

    fn recorded_text(&self, legal_move: Move) -> String {
        match V::RULES.family {
            Family::Cescacs => ctl::write(self, legal_move),
            Family::Orthodox => legal_move.text::<V>(),
        }
    }

    fn moves_recorded_as(&self, text: &str) -> Vec<Move> {
        let meanings = ctl::read(self, text);
        if meanings.is_empty() && V::RULES.family == Family::Orthodox {
            algebraic::read(self, text)
        } else {
            meanings
        }
    }

    fn chessmen() -> Option<Chessmen> {
        Some(Self::describe_men())
    }

    #[inline]
    fn placement(&self) -> Option<Placement> {
        self.few_men()
    }

    fn with_placement(placement: &Placement) -> Option<Self> {
        Self::with_men(placement)
    }
}

impl<V: Variant> Position<V> {
    fn read(text: &str) -> Result<Self, String> {
        match V::RULES.family {
            Family::Cescacs => pdtl::read(text),
            Family::Orthodox => fen::read(text),
        }
    }

    #[inline]
    fn cannot_win(&self, side: Side) -> bool {
        let escort = self.army(side) & !self.of_kind(Kind::King);
        V::RULES.harmless.is_some_and(|kinds| {
            escort.is_empty()
                || escort.len() == 1 && kinds.iter().any(|&kind| self.pieces(side, kind) == escort)
        })
    }
}
