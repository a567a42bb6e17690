//! The encodings, on the positions of seeded random games.

use std::collections::{BTreeMap, BTreeSet};

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use vibria_model::Encode;
use vibria_rules::{Cescacs, Connect4, Game, History, TicTacToe, mix};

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

fn random_positions<G: Game>(games: u64) -> Vec<G> {
    let mut positions = Vec::new();
    for seed in 0..games {
        let (mut history, mut random) = (History::<G>::default(), Xoshiro256PlusPlus::seed_from_u64(seed));
        while history.ending().is_none() {
            positions.push(*history.position());
            // Sorted, so that the games do not change with the order of move generation.
            let mut moves = history.position().legal_moves();
            moves.sort_by_key(|&legal| G::move_code(legal));
            history.play(*moves.choose(&mut random).unwrap());
        }
    }
    positions
}

fn conformance_positions() -> impl Iterator<Item = &'static str> {
    let lines = include_str!("../../../tests/data/cescacs.moves").lines();
    lines.filter(|line| line.starts_with('/')).map(|line| line.split(" ;").next().unwrap())
}

fn cescacs(text: &str) -> Cescacs {
    *History::parse(text).unwrap().position()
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
    let swap_case = |text: &str| -> String {
        text.chars()
            .map(|c| if c.is_uppercase() { c.to_ascii_lowercase() } else { c.to_ascii_uppercase() })
            .collect()
    };
    let mut compared = 0;
    for text in conformance_positions() {
        let [pieces, mover, rights, "-", clock, _] = text.split(' ').collect::<Vec<_>>()[..] else {
            continue;
        };
        let lines = pieces.split('/').filter_map(|line| line.split_once(':'));
        let pieces: String = lines
            .map(|(line, row)| format!("/{}:{}", 28 - line.parse::<u8>().unwrap(), swap_case(row)))
            .collect();
        let (white, black) = rights.split_at(rights.find(char::is_lowercase).unwrap_or(rights.len()));
        let mover = if mover == "w" { "b" } else { "w" };
        let reflected = format!("{pieces}/ {mover} {}{} - {clock} 1", swap_case(black), swap_case(white));

        let [own, image] = [text, &reflected].map(|text| features(&cescacs(text)));
        assert_eq!(own.0, image.0, "{text}");
        assert_eq!(own.1.values().collect::<BTreeSet<_>>(), image.1.values().collect(), "{text}");
        compared += 1;
    }
    assert!(compared > 100);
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
