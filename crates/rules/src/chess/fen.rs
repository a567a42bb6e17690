//! FEN, and the positions of EPD lines.

use cozy_chess::{BoardBuilder, BoardBuilderError, File, Piece};

use super::{Chess, Kind, colour, square};
use crate::error::misread;
use crate::rows::{read_row, write_row};
use crate::{BySide, Game, Side};

pub(super) fn write(position: &Chess) -> String {
    let symbol = |at: u8| {
        position
            .piece_at(at)
            .map(|(side, kind)| BySide([kind.letter(), kind.letter().to_ascii_lowercase()])[side])
    };
    let rank = |rank: u8| write_row(&(8 * rank..8 * rank + 8).map(symbol).collect::<Vec<_>>());
    let rights = Side::BOTH.into_iter().flat_map(|side| position.castling_rights(side)).zip("KQkq".chars());
    let rights: String = rights.filter(|&(is_kept, _)| is_kept).map(|(_, letter)| letter).collect();
    format!(
        "{} {} {} {} {} {}",
        (0..8).rev().map(rank).collect::<Vec<_>>().join("/"),
        BySide(['w', 'b'])[position.side_to_move()],
        if rights.is_empty() { "-" } else { &rights },
        position.en_passant_square().map_or("-".into(), |target| square(target).to_string()),
        position.halfmove_clock,
        position.move_number(),
    )
}

pub(super) fn read(text: &str) -> Result<Chess, String> {
    let (head, later_operations) = text.split_once(';').unwrap_or((text, ""));
    let fields: Vec<&str> = head.split_whitespace().collect();
    let &[pieces, mover, rights, en_passant, ref rest @ ..] = fields.as_slice() else {
        return Err(format!("a FEN has 6 fields, or 4 in EPD, and this has {}", fields.len()));
    };
    let mut builder = BoardBuilder::empty();
    read_pieces(&mut builder, pieces)?;
    builder.side_to_move = colour(Side::from_letter(mover)?);
    read_rights(&mut builder, rights)?;
    if en_passant != "-" {
        let target = en_passant.to_lowercase().parse();
        builder.en_passant =
            Some(target.map_err(|_| misread("en passant square", en_passant, "like e3, or -"))?);
    }
    let [halfmove_clock, number] = read_counters(rest, later_operations)?;
    builder.halfmove_clock = halfmove_clock.min(100) as u8;
    builder.fullmove_number = number.max(1);
    if builder.build().is_err_and(|error| matches!(error, BoardBuilderError::InvalidEnPassant)) {
        builder.en_passant = None;
    }
    let position = Chess { board: builder.build().map_err(|_| explain(&builder))?, halfmove_clock };
    validate_kings(&position)?;
    // An operation ends with a semicolon, so this is no c4 of EPD.
    let first_word = rest.iter().find(|field| field.starts_with(char::is_alphabetic));
    if !text.contains([';', '"']) && first_word.is_some_and(|word| position.read_move(word).is_ok()) {
        return Err("to give moves after a position, write 'moves' before them".into());
    }
    Ok(position)
}

/// Editors often leave a right whose king or rook has moved. Like other programs, we drop it.
fn read_rights(builder: &mut BoardBuilder, field: &str) -> Result<(), String> {
    for letter in field.chars().filter(|&letter| letter != '-') {
        let side = Side::BOTH[usize::from(letter.is_lowercase())];
        let file = match letter.to_ascii_uppercase() {
            'K' | 'H' => File::H,
            'Q' | 'A' => File::A,
            _ => return Err(misread("castling field", field, "like KQkq, Kq or -")),
        };
        let is_home = |file: File, piece| {
            builder.board[56 * side as usize + file as usize] == Some((piece, colour(side)))
        };
        if is_home(File::E, Piece::King) && is_home(file, Piece::Rook) {
            let kept = builder.castle_rights_mut(colour(side));
            *if file == File::H { &mut kept.short } else { &mut kept.long } = Some(file);
        }
    }
    Ok(())
}

fn read_pieces(builder: &mut BoardBuilder, field: &str) -> Result<(), String> {
    let rows = field.trim_matches('/').split('/');
    if rows.clone().count() != 8 {
        return Err(format!("the board has 8 ranks and the text has {}", rows.count()));
    }
    for (rank, row) in (1..=8).rev().zip(rows) {
        let (symbols, covered) = read_row(row);
        if covered != 8 {
            return Err(format!("rank {rank} has 8 squares and the text covers {covered}"));
        }
        for (file, symbol) in symbols {
            let kind =
                Kind::of_letter(symbol).ok_or_else(|| format!("'{symbol}' on rank {rank} is not a piece"))?;
            let side = Side::BOTH[usize::from(symbol.is_lowercase())];
            builder.board[8 * (rank - 1) + file] = Some((Piece::ALL[kind as usize], colour(side)));
        }
    }
    Ok(())
}

/// The halfmove clock and move number: FEN's last fields, or EPD's operations `hmvc` and `fmvn`.
fn read_counters(fields: &[&str], later_operations: &str) -> Result<[u16; 2], String> {
    let numbers = fields.iter().take_while(|field| !field.starts_with(char::is_alphabetic)).count();
    if numbers > 2 {
        return Err("a FEN has 6 fields and this has more".into());
    }
    // Every other piece lies between quotes, where it is only text.
    let operations = format!("{};{later_operations}", fields[numbers..].join(" "));
    let unquoted: String = operations.split('"').step_by(2).collect();
    let operand = |code: &str| unquoted.split(';').find_map(|operation| operation.trim().strip_prefix(code));
    let read = |place: usize, code: &str, name: &str| {
        let Some(text) = fields[..numbers].get(place).copied().or(operand(code)) else { return Ok(0) };
        text.trim().parse().map_err(|_| misread(name, text, "from 0 to 65535"))
    };
    Ok([read(0, "hmvc ", "halfmove clock")?, read(1, "fmvn ", "move number")?])
}

fn explain(builder: &BoardBuilder) -> String {
    for side in Side::BOTH {
        let own = || builder.board.iter().flatten().filter(|piece| piece.1 == colour(side));
        let [kings, pawns] =
            [Piece::King, Piece::Pawn].map(|kind| own().filter(|piece| piece.0 == kind).count());
        if kings != 1 {
            return format!("{} has {kings} kings", Chess::SIDE_NAMES[side]);
        } else if pawns > 8 || own().count() > 16 {
            return format!("{} has more than 8 pawns or 16 pieces", Chess::SIDE_NAMES[side]);
        }
    }
    let mut on_last_ranks = builder.board[..8].iter().chain(&builder.board[56..]).flatten();
    if on_last_ranks.any(|piece| piece.0 == Piece::Pawn) {
        return "a pawn stands on the first or last rank".into();
    }
    "the side that has just moved is in check".into()
}

/// What cozy-chess lets pass.
pub(super) fn validate_kings(position: &Chess) -> Result<(), String> {
    let mover = position.side_to_move();
    let occupied = position.army(mover) | position.army(!mover);
    if position.attackers(position.king(!mover), mover, occupied) != 0 {
        return Err("the side that has just moved is in check".into());
    }
    Ok(())
}
