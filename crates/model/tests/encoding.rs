//! The encodings, on the positions of seeded random games.

mod positions;

use std::collections::{BTreeMap, BTreeSet};

use vibria_model::Encode;
use vibria_rules::{Cescacs, Connect4, History, TicTacToe, mix};

use self::positions::{cescacs, conformance_positions, random_positions, reflected_pairs};

/// The position's features and each move's, by its text. Their order means nothing, so they are sorted.
fn features<G: Encode>(position: &G) -> (Vec<u16>, BTreeMap<String, Vec<u16>>) {
    let (moves, mut of_position, mut of_moves) = (position.legal_moves(), Vec::new(), Vec::new());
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
    check_moves_differ(conformance_positions().map(cescacs).chain(random_positions(4)));
    check_moves_differ(random_positions::<Connect4>(50));
    check_moves_differ(random_positions::<TicTacToe>(50));
}

#[test]
fn black_sees_what_white_would_on_the_reflected_board() {
    for (position, image) in reflected_pairs() {
        let [own, image] = [position, image].map(|position| features(&position));
        assert_eq!(own.0, image.0, "{}", History::new(position));
        assert_eq!(own.1.values().collect::<BTreeSet<_>>(), image.1.values().collect());
    }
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
        [digest::<Cescacs>(4), digest::<Connect4>(50), digest::<TicTacToe>(50)],
        [5386164705265484550, 5900970227014275313, 16883005162365002259]
    );
}
