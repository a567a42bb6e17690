//! The tables in `tests/data`, which were computed by other programs.

use vibria_rules::{
    Cescacs, Chess, Connect4, Game, Glinski, GrandCescacs, History, McCooey, MiniHexchess, TicTacToe,
    UltimateTicTacToe, perft,
};

macro_rules! table {
    ($name:literal) => {
        include_str!(concat!("../../../tests/data/", $name))
    };
}

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    let data = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    data.map(|line| line.split(';').map(str::trim).collect())
}

fn check_perft<G: Game>(position: &str, depth: usize, expected: &str) {
    let count = perft(History::<G>::parse(position).unwrap().position(), depth);
    assert_eq!(count.to_string(), expected, "depth {depth} of {position}");
}

fn check_perft_table<G: Game>(table: &str, row_count: usize) {
    assert_eq!(rows(table).count(), row_count);
    for row in rows(table) {
        check_perft::<G>(row[0], row[1].parse().unwrap(), row[2]);
    }
}

/// Each row is a position and its counts from depth 1 on.
fn check_perft_lists<G: Game>(table: &str, row_count: usize) {
    assert_eq!(rows(table).count(), row_count);
    for row in rows(table) {
        for (index, expected) in row[1].split(' ').enumerate() {
            check_perft::<G>(row[0], index + 1, expected);
        }
    }
}

fn sorted_moves<G: Game>(position: &G) -> Vec<String> {
    let mut moves: Vec<_> = position.legal_moves().into_iter().map(G::move_text).collect();
    moves.sort();
    moves
}

fn check_moves_table<G: Game>(table: &str, row_count: usize) {
    assert_eq!(rows(table).count(), row_count);
    for row in rows(table) {
        let history = History::<G>::parse(row[0]).unwrap();
        let position = history.position();
        let moves = sorted_moves(position);
        assert_eq!(moves.join(" "), row[1], "in {}", row[0]);
        assert_eq!(history.to_string(), row[0]);
        assert_eq!(history.ending().is_some(), moves.is_empty(), "in {}", row[0]);
        // These positions have the rare moves that random games seldom reach.
        for legal in position.legal_moves() {
            assert_eq!(position.read_move(&position.recorded_text(legal)), Ok(legal), "in {}", row[0]);
        }
    }
}

#[test]
fn cescacs() {
    check_moves_table::<Cescacs>(table!("cescacs.moves"), 299);
    check_perft_lists::<Cescacs>(table!("cescacs.perft"), 9);
}

#[test]
fn grand_cescacs() {
    check_moves_table::<GrandCescacs>(table!("grand-cescacs.moves"), 296);
    check_perft_lists::<GrandCescacs>(table!("grand-cescacs.perft"), 8);
}

#[test]
fn glinski() {
    check_perft_table::<Glinski>(table!("glinski.perft"), 43);
}

#[test]
fn mccooey() {
    check_perft_table::<McCooey>(table!("mccooey.perft"), 29);
}

#[test]
fn mini_hexchess() {
    check_perft_table::<MiniHexchess>(table!("mini-hexchess.perft"), 29);
}

#[test]
fn chess() {
    check_perft_table::<Chess>(table!("chess.perft"), 30);
}

#[test]
fn ultimate_tictactoe() {
    check_perft_table::<UltimateTicTacToe>(table!("ultimate-tictactoe.perft"), 31);
}

#[test]
fn connect4() {
    check_perft_table::<Connect4>(table!("connect4.perft"), 27);
}

#[test]
fn tictactoe() {
    check_perft_table::<TicTacToe>(table!("tictactoe.perft"), 23);
}

/// The table's header says how the games are chosen.
#[test]
fn random_chess_games_agree_with_python_chess() {
    assert_eq!(rows(table!("chess.games")).count(), 1000);
    for (game, row) in rows(table!("chess.games")).enumerate() {
        let mut history = History::<Chess>::default();
        let mut state = game as u64;
        let mut checksum = crc32fast::Hasher::new();
        while history.ending().is_none() {
            let position = history.position();
            let legal = sorted_moves(history.position());
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let bits = (state >> 32) as usize;
            let last = history.moves().iter().rev().nth(1).map(|&own| Chess::move_text(own));
            let back = last.map(|text| format!("{}{}", &text[2..4], &text[..2]));
            let back = back.filter(|text| game % 4 == 0 && bits.is_multiple_of(3) && legal.contains(text));
            let played = position.parse_move(back.as_ref().unwrap_or(&legal[bits % legal.len()])).unwrap();
            checksum.update(
                format!("{history} {} {}\n", legal.join(" "), position.recorded_text(played)).as_bytes(),
            );
            history.play(played);
        }
        let plies = history.moves().len().to_string();
        let checksum = format!("{:08x}", checksum.finalize());
        assert_eq!([&plies, history.ending().unwrap().cause, &checksum], row[..], "game {game}");
    }
}
