//! A position and its moves, described so that the page need not know any rule.

use serde::Serialize;
use vibria_players::GameHandle;
use vibria_rules::{AnyHistory, Diagram, Side, Tiling};

use crate::request::start_text;

/// Sides are 0 and 1, and cells go by their place in `cells`.
#[derive(Serialize)]
pub(crate) struct View {
    start: String,
    moves: Vec<String>,
    /// The same moves as records spell them.
    recorded: Vec<String>,
    first_move_number: usize,
    first_mover: u8,
    /// All that follows is of the position after this many plies.
    ply: usize,
    position: String,
    mover: u8,
    /// How the game has ended, in a sentence.
    ending: Option<String>,
    legal: Vec<Gesture>,
    /// The cells that the last move changed, and that of a king in check.
    changed: Vec<usize>,
    check: Option<usize>,
    #[serde(flatten)]
    board: Board,
}

#[derive(Serialize)]
struct Board {
    is_hexagonal: bool,
    has_armies: bool,
    cells: Vec<Cell>,
    columns: Vec<char>,
    block: Option<usize>,
    block_owners: Vec<Option<u8>>,
    /// The names of the game's pieces.
    kinds: Vec<&'static str>,
}

#[derive(Serialize)]
struct Cell {
    column: usize,
    row: usize,
    name: String,
    shade: usize,
    piece: Option<Piece>,
}

#[derive(Serialize)]
struct Piece {
    side: u8,
    kind: &'static str,
}

/// A legal move as a hand makes it. Moves with the same ends differ in what arrives.
#[derive(Serialize)]
struct Gesture {
    text: String,
    recorded: String,
    from: Option<usize>,
    to: usize,
    arrivals: Vec<(usize, Piece)>,
}

pub(crate) fn view(game: GameHandle, whole: &AnyHistory, ply: Option<usize>) -> View {
    let played = whole.moves();
    let mut history = whole.beginning();
    let first_move_number = history.move_number();
    let first_mover = history.side_to_move() as u8;
    let mut recorded = Vec::new();
    for &next in &played {
        recorded.push(history.recorded_text(next));
        history.play(next);
    }
    let ply = ply.unwrap_or(usize::MAX).min(played.len());
    history.truncate(ply.saturating_sub(1));
    let before = history.diagram();
    if ply > 0 {
        history.play(played[ply - 1]);
    }

    let diagram = history.diagram();
    let mover = history.side_to_move();
    let ending = history.announcement();
    let mut legal = Vec::new();
    if ending.is_none() {
        for next in history.legal_moves() {
            let after = history.position_after(next).diagram();
            legal.push(gesture(&diagram, &after, history.move_text(next), history.recorded_text(next)));
        }
    }
    let king = diagram.cells.iter().position(|cell| cell.piece == Some((mover, Diagram::KING)));
    View {
        start: start_text(whole),
        moves: whole.move_texts(),
        recorded,
        first_move_number,
        first_mover,
        ply,
        position: history.to_string(),
        mover: mover as u8,
        ending,
        legal,
        changed: before.changes(&diagram).collect(),
        check: if game.is_in_check(&history) { king } else { None },
        board: board(&diagram),
    }
}

fn piece(diagram: &Diagram, (side, letter): (Side, char)) -> Piece {
    let kind = diagram.legend.iter().find(|entry| entry.0 == letter).map_or("mark", |entry| entry.1);
    Piece { side: side as u8, kind }
}

fn gesture(before: &Diagram, after: &Diagram, text: String, recorded: String) -> Gesture {
    let (from, to) = before.ends_of_move(after);
    let arrival = |place: usize| Some((place, piece(after, after.cells[place].piece?)));
    Gesture { text, recorded, from, to, arrivals: before.changes(after).filter_map(arrival).collect() }
}

fn board(diagram: &Diagram) -> Board {
    let cells = diagram.cells.iter().map(|cell| Cell {
        column: cell.column,
        row: cell.row,
        name: cell.name.clone(),
        shade: cell.shade,
        piece: cell.piece.map(|placed| piece(diagram, placed)),
    });
    Board {
        is_hexagonal: diagram.tiling == Tiling::Hexes,
        has_armies: diagram.has_armies,
        cells: cells.collect(),
        columns: diagram.columns.clone(),
        block: diagram.block,
        block_owners: diagram.block_owners.iter().map(|owner| owner.map(|side| side as u8)).collect(),
        kinds: diagram.legend.iter().map(|entry| entry.1).collect(),
    }
}
