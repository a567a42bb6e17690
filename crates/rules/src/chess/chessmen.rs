//! Orthodox chess as [`Chessmen`].

use cozy_chess::{BoardBuilder, Piece, get_between_rays};

use super::{Chess, Kind, colour, fen, square, squares};
use crate::chessmen::{Chessmen, Man, Placement, Role, Route};
use crate::{Game, Side, Value};

pub(super) fn describe() -> Chessmen {
    let images = |mask: u8, transposes: bool| {
        (0..64).map(|at| mask ^ if transposes { at % 8 * 8 + at / 8 } else { at }).collect()
    };
    let symmetries = [0, 7, 56, 63].into_iter().flat_map(|mask| [images(mask, false), images(mask, true)]);
    Chessmen {
        symmetries: symmetries.collect(),
        reflection: images(56, false),
        roles: Kind::ALL.map(role).into(),
        stalemate: Value::DRAW,
    }
}

fn role(kind: Kind) -> Role {
    let (cells, promotions) =
        if kind == Kind::Pawn { (8..56, Kind::Knight as u8..Kind::King as u8) } else { (0..64, 0..0) };
    Role {
        letter: kind.letter(),
        name: kind.name(),
        cells: cells.clone().collect(),
        promotions: promotions.collect(),
        routes: cells.flat_map(|from| routes(kind, from)).collect(),
        // Material is dead here only where no mate exists, which a table finds by itself.
        is_harmless: false,
    }
}

fn routes(kind: Kind, from: u8) -> impl Iterator<Item = Route> {
    let captures = Chess::attacks_through(Side::White, kind, from, 0);
    let quiet = match kind {
        Kind::Pawn if from < 16 => 0x1_0100 << from,
        Kind::Pawn => 0x100 << from,
        _ => captures,
    };
    squares(quiet | captures).map(move |to| Route {
        from,
        via: squares(get_between_rays(square(from), square(to)).0).collect(),
        to,
        is_quiet: quiet >> to & 1 == 1,
        captures: captures >> to & 1 == 1,
    })
}

#[inline]
pub(super) fn placement(position: &Chess) -> Option<Placement> {
    let others = position.board.occupied() ^ position.board.pieces(Piece::King);
    if others.len() > 2 || Side::BOTH.map(|side| position.castling_rights(side)) != [[false; 2]; 2] {
        return None;
    }
    let mut others = squares(others.0)
        .filter_map(|cell| position.piece_at(cell).map(|(side, kind)| Man { side, role: kind as u8, cell }));
    let kings = Side::BOTH.map(|side| position.king(side));
    let mover = position.side_to_move();
    Some(Placement { kings, others: [others.next(), others.next()], mover })
}

pub(super) fn position(placement: &Placement) -> Option<Chess> {
    let mut builder = BoardBuilder::empty();
    builder.side_to_move = colour(placement.mover);
    for man in placement.men(Kind::King as u8) {
        let place = builder.board.get_mut(usize::from(man.cell)).filter(|place| place.is_none())?;
        *place = Some((*Piece::ALL.get(usize::from(man.role))?, colour(man.side)));
    }
    let position = Chess { board: builder.build().ok()?, halfmove_clock: 0 };
    fen::validate_kings(&position).ok().map(|()| position)
}
