//! The tables in `tests/data`, which were computed by other programs.

use vibria_rules::{Cescacs, Connect4, Game, History, TicTacToe, perft};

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

#[test]
fn cescacs_moves_and_pdtl() {
    let table = include_str!("../../../tests/data/cescacs.moves");
    assert_eq!(rows(table).count(), 299);
    for row in rows(table) {
        let history = History::<Cescacs>::parse(row[0]).unwrap();
        let mut moves: Vec<_> =
            history.position().legal_moves().into_iter().map(Cescacs::move_text).collect();
        moves.sort();
        assert_eq!(moves.join(" "), row[1], "in {}", row[0]);
        assert_eq!(history.to_string(), row[0]);
        assert_eq!(history.ending().is_some(), moves.is_empty(), "in {}", row[0]);
    }
}

#[test]
fn cescacs_perft() {
    let table = include_str!("../../../tests/data/cescacs.perft");
    assert_eq!(rows(table).count(), 9);
    for row in rows(table) {
        for (index, expected) in row[1].split(' ').enumerate() {
            check_perft::<Cescacs>(row[0], index + 1, expected);
        }
    }
}

#[test]
fn connect4_perft() {
    check_perft_table::<Connect4>(include_str!("../../../tests/data/connect4.perft"), 27);
}

#[test]
fn tictactoe_perft() {
    check_perft_table::<TicTacToe>(include_str!("../../../tests/data/tictactoe.perft"), 23);
}
