//! The planes that residual nets read.

mod positions;

use std::collections::HashSet;

use vibria_model::{GridBatch, MoveAddress, PlaneEncoder, Planes};
use vibria_rules::hex::Cell;
use vibria_rules::{Cescacs, Game, History, mix};

use self::positions::{
    cescacs, conformance_positions, for_every_game, random_positions, reflected_chess_pairs, reflected_pairs,
};

fn encode<G: Planes>(position: &G) -> (Vec<u8>, Vec<MoveAddress>) {
    let mut moves = position.legal_moves();
    moves.sort_by_key(|&legal| G::move_code(legal));
    let mut batch = GridBatch::default();
    batch.push(PlaneEncoder::NEWEST, position, &moves);
    let (planes, addresses) = batch.last();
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
    fn check<G: Planes>(games: u64) {
        check_addresses(random_positions::<G>(games));
    }
    check_addresses(conformance_positions().map(cescacs));
    for_every_game!(check);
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
            let rows = to.0 - from.0;
            let columns = to.1 - from.1;
            let is_in_kernel = rows.abs() <= 1 && columns.abs() <= 1 && (rows + columns).abs() < 2;
            assert_eq!(is_in_kernel, legal.origin().distance(legal.destination()) <= 1);
            if is_in_kernel && from != to {
                offsets.insert((rows, columns));
            }
        }
    }
    assert_eq!(offsets.len() + 1, Cescacs::GRID.kernel_size());
}

#[test]
fn black_sees_what_white_would_on_the_reflected_board() {
    fn check<G: Planes>((position, image): (G, G)) {
        let [own, image] = [&position, &image].map(encode);
        assert_eq!(own.0, image.0);
        assert_eq!(own.1.iter().collect::<HashSet<_>>(), image.1.iter().collect());
    }
    reflected_pairs().into_iter().for_each(check);
    reflected_chess_pairs().into_iter().for_each(check);
}

/// The cells at both ends of a move must hold what those of its image do.
fn check_symmetries<G: Planes>(games: u64) {
    let describe = |position: &G, planes: &[u8], legal: G::Move| {
        let MoveAddress { origin, destination, kind } = position.address(legal);
        let cell = |cell: u16| planes.chunks(G::GRID.planes / 8).nth(cell.into()).unwrap().to_vec();
        (cell(origin), cell(destination), kind)
    };
    for position in random_positions::<G>(games) {
        for symmetry in 1..position.symmetry_count() {
            let image = position.transformed(symmetry);
            let planes = encode(&position).0;
            let image_planes = encode(&image).0;
            for legal in position.legal_moves() {
                assert_eq!(
                    describe(&position, &planes, legal),
                    describe(&image, &image_planes, G::transformed_move(legal, symmetry))
                );
            }
        }
    }
}

#[test]
fn planes_and_addresses_commute_with_every_symmetry() {
    for_every_game!(check_symmetries);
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
        for_every_game!(digest),
        [
            7231542836976288325,
            16197796508772764700,
            5545202644797478463,
            4201192238645073357,
            2862554016803802255,
            12884054796556651463,
            15064942112606106000,
            16266262594565914323,
            17478243961641789825
        ]
    );
}

/// A code's remainder is the move's destination on the real board, whoever sees it.
fn check_opponents_view<G: Planes>(cells: u32) {
    let mut position = G::start();
    let mut recaptures = 0;
    for ply in 0..60 {
        let moves = position.legal_moves();
        for &first in &moves {
            let next = position.after(first);
            for reply in next.legal_moves() {
                if G::move_code(reply) % cells == G::move_code(first) % cells {
                    let turned = G::GRID.in_opponents_view(position.address(first).destination.into());
                    assert_eq!(turned, usize::from(next.address(reply).destination));
                    recaptures += 1;
                }
            }
        }
        let Some(&played) = moves.get(7 * ply % moves.len().max(1)) else { break };
        position.play(played);
    }
    assert!(recaptures > 10, "{}", G::NAME);
}

#[test]
fn a_cell_is_found_in_the_opponents_view() {
    check_opponents_view::<vibria_rules::Cescacs>(169);
    check_opponents_view::<vibria_rules::Glinski>(169);
    check_opponents_view::<vibria_rules::Chess>(64);
}
