//! Positions to encode.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use vibria_rules::{Cescacs, Game, History};

pub fn random_positions<G: Game>(games: u64) -> Vec<G> {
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

pub fn conformance_positions() -> impl Iterator<Item = &'static str> {
    let lines = include_str!("../../../../tests/data/cescacs.moves").lines();
    lines.filter(|line| line.starts_with('/')).map(|line| line.split(" ;").next().unwrap())
}

pub fn cescacs(text: &str) -> Cescacs {
    *History::parse(text).unwrap().position()
}

/// Conformance positions, each with its image when the board is reflected and the colours exchanged.
pub fn reflected_pairs() -> Vec<(Cescacs, Cescacs)> {
    let swap_case = |text: &str| -> String {
        text.chars()
            .map(|c| if c.is_uppercase() { c.to_ascii_lowercase() } else { c.to_ascii_uppercase() })
            .collect()
    };
    let mut pairs = Vec::new();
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
        pairs.push((cescacs(text), cescacs(&reflected)));
    }
    assert!(pairs.len() > 100);
    pairs
}
