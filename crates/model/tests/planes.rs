//! The planes that residual nets read.

mod positions;

use std::collections::HashSet;

use vibria_model::{GridBatch, MoveAddress, Planes};
use vibria_rules::hex::Cell;
use vibria_rules::{Cescacs, Connect4, Game, History, TicTacToe, mix};

use self::positions::{cescacs, conformance_positions, random_positions, reflected_pairs};

fn encode<G: Planes>(position: &G) -> (Vec<u8>, Vec<MoveAddress>) {
    let mut moves = position.legal_moves();
    moves.sort_by_key(|&legal| G::move_code(legal));
    let mut batch = GridBatch::default();
    let (planes, addresses) = batch.push(position, &moves);
    (planes.to_vec(), addresses.to_vec())
}

fn check_addresses<G: Planes>(positions: impl IntoIterator<Item = G>) {
    for position in positions {
        let (planes, addresses) = encode(&position);
        assert_eq!(
            addresses.iter().collect::<HashSet<_>>().len(),
            addresses.len(),
            "{}",
            History::new(position)
        );
        for MoveAddress { origin, destination, kind } in addresses {
            assert!(
                [origin, destination]
                    .map(usize::from)
                    .iter()
                    .all(|&cell| cell < G::GRID.cell_count() && G::GRID.is_on_board(cell))
            );
            assert!(usize::from(kind) < G::GRID.move_kinds);
        }
        for (cell, bytes) in planes.chunks(G::GRID.planes / 8).enumerate() {
            assert_eq!(bytes.iter().any(|&byte| byte != 0), G::GRID.is_on_board(cell));
        }
    }
}

#[test]
fn legal_moves_have_distinct_addresses_and_only_the_board_is_marked() {
    check_addresses(conformance_positions().map(cescacs).chain(random_positions(4)));
    check_addresses(random_positions::<Connect4>(50));
    check_addresses(random_positions::<TicTacToe>(50));
    assert_eq!(
        (0..Cescacs::GRID.cell_count()).filter(|&cell| Cescacs::GRID.is_on_board(cell)).count(),
        Cell::COUNT
    );
}

#[test]
fn the_hexagonal_kernel_is_a_hex_and_its_six_neighbours() {
    let mut offsets = HashSet::new();
    for position in random_positions::<Cescacs>(2) {
        for legal in position.legal_moves() {
            let MoveAddress { origin, destination, .. } = position.address(legal);
            let [from, to] = [origin, destination].map(|cell| (i32::from(cell) / 15, i32::from(cell) % 15));
            let (rows, columns) = (to.0 - from.0, to.1 - from.1);
            let is_in_kernel = rows.abs() <= 1 && columns.abs() <= 1 && (rows + columns).abs() < 2;
            assert_eq!(is_in_kernel, legal.origin().distance(legal.destination()) <= 1);
            offsets.extend((is_in_kernel && from != to).then_some((rows, columns)));
        }
    }
    assert_eq!(offsets.len() + 1, Cescacs::GRID.kernel_size());
}

#[test]
fn black_sees_what_white_would_on_the_reflected_board() {
    for (position, image) in reflected_pairs() {
        let [own, image] = [position, image].map(|position| encode(&position));
        assert_eq!(own.0, image.0);
        assert_eq!(own.1.iter().collect::<HashSet<_>>(), image.1.iter().collect());
    }
}

/// The cells at both ends of a move must hold what those of its image do.
fn check_symmetries<G: Planes>(games: u64) {
    let describe = |position: &G, legal: G::Move| {
        let (planes, MoveAddress { origin, destination, kind }) =
            (encode(position).0, position.address(legal));
        let cell = |cell: u16| planes.chunks(G::GRID.planes / 8).nth(cell.into()).unwrap().to_vec();
        (cell(origin), cell(destination), kind)
    };
    for position in random_positions::<G>(games) {
        for symmetry in 1..position.symmetry_count() {
            for legal in position.legal_moves() {
                let image = describe(&position.transformed(symmetry), G::transformed_move(legal, symmetry));
                assert_eq!(describe(&position, legal), image);
            }
        }
    }
}

#[test]
fn planes_and_addresses_commute_with_every_symmetry() {
    check_symmetries::<Cescacs>(1);
    check_symmetries::<Connect4>(10);
    check_symmetries::<TicTacToe>(10);
}

#[test]
fn one_board_with_two_clocks_is_two_inputs() {
    let [early, late] = [0, 98].map(|clock| cescacs(&format!("/28:k/13:R7/1:1K/ w - - {clock} 80")));
    assert_eq!(early.key(), late.key());
    assert_ne!(encode(&early), encode(&late));
}

fn digest<G: Planes>(games: u64) -> u64 {
    let all = random_positions::<G>(games).into_iter().flat_map(|position| {
        let (planes, addresses) = encode(&position);
        let moves =
            addresses.into_iter().flat_map(|address| [address.origin, address.destination, address.kind]);
        planes.into_iter().map(u16::from).chain(moves)
    });
    all.fold(0, |digest, number| mix(digest ^ u64::from(number)))
}

/// If this fails, stored nets would misread their inputs. Add a new version of the planes instead.
#[test]
fn version_1_of_each_game_s_planes_is_unchanged() {
    assert_eq!(
        [digest::<Cescacs>(4), digest::<Connect4>(50), digest::<TicTacToe>(50)],
        [7231542836976288325, 16266262594565914323, 17478243961641789825]
    );
}
