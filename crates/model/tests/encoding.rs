//! The encodings, on the positions of seeded random games.

mod positions;

use std::collections::{BTreeMap, BTreeSet};

use vibria_model::Encode;
use vibria_rules::{History, mix};

use self::positions::{
    cescacs, conformance_positions, for_every_game, random_positions, reflected_chess_pairs, reflected_pairs,
};

/// The position's features and each move's, by its text. Their order means nothing, so they are sorted.
fn features<G: Encode>(position: &G) -> (Vec<u16>, BTreeMap<String, Vec<u16>>) {
    let moves = position.legal_moves();
    let mut of_position = Vec::new();
    let mut of_moves = Vec::new();
    position.encode(&moves, &mut of_position, &mut of_moves);
    assert_eq!(of_moves.len(), moves.len() * G::INPUT.features_per_move);
    assert!(of_position.iter().all(|&feature| usize::from(feature) < G::INPUT.position_features));
    assert!(of_moves.iter().all(|&feature| usize::from(feature) < G::INPUT.move_features));
    of_position.sort();
    let chunks = of_moves.chunks_mut(G::INPUT.features_per_move).map(|chunk| {
        chunk.sort();
        chunk.to_vec()
    });
    (of_position, moves.into_iter().map(G::move_text).zip(chunks).collect())
}

fn check_moves_differ<G: Encode>(positions: impl IntoIterator<Item = G>) {
    for position in positions {
        let moves = features(&position).1;
        assert_eq!(moves.values().collect::<BTreeSet<_>>().len(), moves.len(), "{}", History::new(position));
    }
}

#[test]
fn no_two_legal_moves_have_the_same_features() {
    fn check<G: Encode>(games: u64) {
        check_moves_differ(random_positions::<G>(games));
    }
    check_moves_differ(conformance_positions().map(cescacs));
    for_every_game!(check);
}

#[test]
fn black_sees_what_white_would_on_the_reflected_board() {
    fn check<G: Encode>((position, image): (G, G)) {
        let [own, image] = [&position, &image].map(features);
        assert_eq!(own.0, image.0, "{}", History::new(position));
        assert_eq!(own.1.values().collect::<BTreeSet<_>>(), image.1.values().collect());
    }
    reflected_pairs().into_iter().for_each(check);
    reflected_chess_pairs().into_iter().for_each(check);
}

#[test]
fn a_move_and_a_symmetry_give_the_same_features_in_either_order() {
    fn check<G: Encode>(games: u64) {
        for position in random_positions::<G>(games) {
            let played = *position.legal_moves().last().unwrap();
            for symmetry in
                (1..position.symmetry_count()).filter(|_| position.after(played).ending().is_none())
            {
                let image = position.transformed(symmetry).after(G::transformed_move(played, symmetry));
                assert_eq!(features(&image), features(&position.after(played).transformed(symmetry)));
            }
        }
    }
    for_every_game!(check);
}

fn digest<G: Encode>(games: u64) -> u64 {
    let all = random_positions::<G>(games).into_iter().flat_map(|position| {
        let (of_position, of_moves) = features(&position);
        of_position.into_iter().chain(of_moves.into_values().flatten())
    });
    all.fold(0, |digest, feature| mix(digest ^ u64::from(feature)))
}

/// If this fails, stored nets would misread their inputs. Add a new version of the encoding instead.
#[test]
fn version_1_of_each_encoding_is_unchanged() {
    assert_eq!(
        for_every_game!(digest),
        [
            11879327451874214439,
            2092543590890994934,
            1554661941203134884,
            15905450165154938426,
            2151201601949251583,
            3157674649450533961,
            5704774781272001352,
            5900970227014275313,
            16883005162365002259
        ]
    );
}
